"""Which stories a topic is trained on and which it is tested on, by our rules or by NIST's."""

from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Ints
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.ldc.names import file_id, is_english
from tdtlab.corpus.model import Corpus, ListedTopic, Story, sha256
from tdtlab.errors import InputError, Unsupported, quoted, some
from tdtlab.text.languages import language_named

TARGETS_NEEDED = 2


class TopicSplit(NamedTuple):
    """Positions in the stream. The stories from `start` on are shown, and all but the `unscored` are scored."""

    name: str
    on_topic: Ints
    off_topic: Ints
    start: int
    targets: Ints
    unscored: Ints


class Seeding(NamedTuple):
    """How many stories a topic is trained on, and from how many candidates."""

    nt: int
    off_topic: int
    candidates: int
    draw: int | None = None
    """Seeds a random choice among the candidates, in place of the last ones."""

    def chosen(self, candidates: list[int], topic: str) -> Ints:
        if self.draw is None:
            return np.array(candidates[-self.nt :])
        order = np.random.default_rng([self.draw, int(sha256(topic), 16)]).permutation(candidates)
        return np.sort(order[: self.nt])


def judged_name(corpus: Corpus, topic: str) -> str:
    """Only an index gives a topic a longer name than its judgements do."""
    return judged_topic(topic) if topic in corpus.listed_topics else topic


def scorable(corpus: Corpus, topic: str) -> Bools:
    """NIST scores only news, not a brief mention of the topic, and under an index only the files that it lists."""
    scored = corpus.news.copy()
    scored[corpus.brief_rows.get(judged_name(corpus, topic), [])] = False
    if topic in corpus.listed_topics:
        files = corpus.listed_topics[topic].test_files
        spans = (story.span for story in corpus.stories)
        scored &= [bool(span and (span.first or np.inf) >= files.get(file_id(span.file), np.nan)) for span in spans]
    return scored


def _from_english_source(story: Story) -> bool:
    return not story.medium.startswith("translated") and (not story.span or is_english(file_id(story.span.file)))


def languages_of(stream: Corpus) -> np.ndarray:
    """Each story's language, by one name however its tag is written. One that we do not know goes by its tag."""
    names = {tag: _language_or_tag(tag) for tag in {story.language for story in stream.stories}}
    return np.array([names[story.language] for story in stream.stories])


def _language_or_tag(tag: str) -> str:
    return tag.strip().casefold() if (language := language_named(tag)) == "other" else language


def in_language(stream: Corpus, tag: str) -> Bools:
    languages = languages_of(stream)
    if not (language := _language_or_tag(tag)) or language not in languages:
        raise Unsupported(
            f"{stream.name} has no story in the language {quoted(tag)}. Its `language` column has "
            f"{some(sorted(set(languages.tolist()) - {''}), 12) or 'none'}"
        )
    return languages == language


def splits_by_language(stream: Corpus, name: str, rule: Seeding, *, across: bool) -> list[TopicSplit]:
    """A topic for each language that has enough of its stories to train on.

    It is scored on the stories in that language or, `across`, on those in the others.
    """
    languages, topics = languages_of(stream), []
    for language in sorted(set(languages[stream.topic_rows[name]].tolist()) - {""}):
        own = languages == language
        if topic := split_after_candidates(stream, name, rule, own):
            skipped = own if across else ~own
            unscored = np.union1d(topic.unscored, topic.start + np.flatnonzero(skipped[topic.start :]))
            if len(targets := topic.targets[~skipped[topic.targets]]) >= TARGETS_NEEDED:
                topics.append(topic._replace(name=f"{name} (from {language})", targets=targets, unscored=unscored))
    return topics


def split_after_candidates(stream: Corpus, name: str, rule: Seeding, among: Bools | None = None) -> TopicSplit | None:
    """Train on some of the candidates, and test from the next story or source file. None if there are too few.

    `among` marks the stories that may be candidates.
    """
    rows, off_topic, candidates = stream.topic_rows[name], rule.off_topic, rule.candidates
    eligible = rows if among is None else rows[among[rows]]
    usable = [row for row in eligible.tolist() if _from_english_source(stream.stories[row])][:candidates]
    if len(usable) < candidates or (len(rows) < candidates + TARGETS_NEEDED and not stream.nist_rules):
        return None
    start, span = usable[-1] + 1, stream.stories[usable[-1]].span
    while span and start < len(stream) and getattr(stream.stories[start].span, "file", None) == span.file:
        start += 1
    others = scorable(stream, name)[:start]
    others[rows[rows < start]] = False
    earlier = np.flatnonzero(others)
    return _topic(stream, name, rule.chosen(usable, name), earlier[max(0, len(earlier) - off_topic) :].copy(), start)


def split_as_listed(stream: Corpus, name: str, listed: ListedTopic, nt: int, off_topic: int) -> TopicSplit | None:
    """Train and test as a NIST index says. None if it lists too few training stories."""
    on_topic = listed.on_topic if listed.variable_nt else listed.on_topic[-nt:]
    if len(on_topic) < (1 if listed.variable_nt else nt):
        return None
    row_of = {story.id: row for row, story in enumerate(stream.stories)}
    if missing := [id for id in listed.on_topic + listed.off_topic if id not in row_of]:
        raise InputError(f"the index of topic {name} lists training stories that {stream.name} lacks: {some(missing)}")
    last_off_topic = listed.off_topic[max(0, len(listed.off_topic) - off_topic) :]
    on, off = (np.array(sorted(row_of[id] for id in ids), int) for ids in (on_topic, last_off_topic))
    in_test = (bool(story.span and file_id(story.span.file) in listed.test_files) for story in stream.stories)
    return _topic(stream, name, on, off, next((row for row, tested in enumerate(in_test) if tested), len(stream)))


def _topic(stream: Corpus, name: str, on_topic: Ints, off_topic: Ints, start: int) -> TopicSplit | None:
    scored = scorable(stream, name)
    if not scored[start:].any():
        return None
    rows = stream.topic_rows.get(judged_name(stream, name), np.empty(0, int))
    unscored = start + np.flatnonzero(~scored[start:])
    return TopicSplit(name, on_topic, off_topic, start, rows[(rows >= start) & scored[rows]], unscored)
