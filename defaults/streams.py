"""Many kinds of stream from a few data sets.

Each is a set with some things changed at random: which topics it has and how large they are, their times, the length
of its stories, their capitals and their boilerplate.
A network that has met them all relies on what they share.
"""

import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from tdtlab.corpus.model import SECONDS_PER_DAY, Corpus, Story
from tdtlab.text.words import stop_words, words_and_breaks

_MOST_STORIES = 2500
_LONG_SPAN_DAYS = 365


def varied(corpus: Corpus, chance: random.Random, *, events: bool) -> Corpus:
    """One stream. A topic may be made to come several times: as separate `events`, or else as one that flares up."""
    spans_years = corpus.days is not None and corpus.days[-1] - corpus.days[0] > _LONG_SPAN_DAYS
    stream = _untagged(_one_language(corpus, chance))
    thinned = _dominated if stream.counts is None and chance.random() < 0.2 else _some_topics
    stream = _shortened(thinned(stream, chance), chance)
    if chance.random() < 0.2:
        stream = _small_topics(stream, chance)
    if chance.random() < (0.2 if spans_years else 0.45):
        stream = _retimed(stream, chance, recurring=chance.random() < (0.6 if events else 0.7), events=events)
    elif chance.random() < 0.4:
        stream = undated(stream, chance)
    stream = _reworded(stream, chance)
    has_text = stream.stories and stream.counts is None
    return with_boilerplate(stream, chance) if has_text and chance.random() < 0.3 else stream


def excerpt(corpus: Corpus, chance: random.Random) -> Corpus:
    """The first few stories of a few topics, which is what a user may try first."""
    stream = _one_language(corpus, chance)
    topics = chance.sample(sorted(stream.topic_rows), min(len(stream.topic_rows), int(between(chance, 3, 30))))
    return stream.take(
        sorted({row for topic in topics for row in stream.topic_rows[topic][: int(between(chance, 1, 20))]})
    )


def stretch(corpus: Corpus, chance: random.Random) -> Corpus:
    """A few hundred stories in a row, as in a file that was cut from a longer stream."""
    size = min(len(corpus), int(between(chance, 60, 600)))
    start = chance.randint(0, len(corpus) - size)
    return corpus.take(range(start, start + size))


def between(chance: random.Random, least: float, most: float) -> float:
    """Evenly on a log scale. As a word's rank, this follows Zipf's law."""
    return float(least * (most / least) ** chance.random())


def _label(story: Story) -> str:
    return story.cluster_topics[0] if story.topics else ""


def _one_language(corpus: Corpus, chance: random.Random) -> Corpus:
    """Shared terms hardly link the languages of a set, so usually only one is kept."""
    languages = [story.language for story in corpus.stories]
    kept = chance.choice(languages)
    if chance.random() < 0.1:
        return corpus
    return corpus.take(row for row, language in enumerate(languages) if language == kept)


def _untagged(corpus: Corpus) -> Corpus:
    """To be read by the English rules, as users' news is that names no language."""
    return replace(corpus, stories=[story._replace(language="") for story in corpus.stories])


def _some_topics(corpus: Corpus, chance: random.Random) -> Corpus:
    """Drop whole topics, or thin out each by its own rate, or neither."""
    topics, kind = sorted(set(map(_label, corpus.stories))), chance.random()
    if kind < 0.35:
        count = min(len(topics), max(3, int(len(topics) * chance.choice([0.15, 0.4, 0.7]))))
        rates = dict.fromkeys(chance.sample(topics, count), 1.0)
    elif kind < 0.7:
        rates = {topic: chance.choice([0.03, 0.1, 0.3, 1]) for topic in topics}
    else:
        return corpus
    rates[""] = 0.3
    return corpus.take(row for row, story in enumerate(corpus.stories) if chance.random() < rates.get(_label(story), 0))


def _dominated(corpus: Corpus, chance: random.Random) -> Corpus:
    """Drop stories until those that lead with some common word are a large share, as in the weeks of a big story."""
    leads = [set(words_and_breaks(story.full_text[:80])) - stop_words() for story in corpus.stories]
    counts = Counter(word for lead in leads for word in sorted(lead) if len(word) > 3)
    if not counts:
        return corpus
    word, count = chance.choice(counts.most_common(8))
    rate = count * chance.uniform(0.6, 4) / len(corpus)
    return corpus.take(row for row, lead in enumerate(leads) if word in lead or chance.random() < rate)


def _shortened(corpus: Corpus, chance: random.Random) -> Corpus:
    if len(corpus) <= _MOST_STORIES:
        return corpus
    if not corpus.dated and chance.random() < 0.5:
        return corpus.take(sorted(chance.sample(range(len(corpus)), _MOST_STORIES)))
    start = chance.randrange(len(corpus) - _MOST_STORIES)
    return corpus.take(range(start, start + _MOST_STORIES))


def _small_topics(corpus: Corpus, chance: random.Random) -> Corpus:
    """Keep each topic's first few stories."""
    left = Counter({topic: 1 + int(chance.expovariate(1 / 4)) for topic in corpus.topic_rows})
    rows = []
    for row, story in enumerate(corpus.stories):
        if left[_label(story)] > 0:
            left[_label(story)] -= 1
            rows.append(row)
    return corpus.take(rows)


def undated(corpus: Corpus, chance: random.Random) -> Corpus:
    rows = list(range(len(corpus)))
    if chance.random() < 0.5:
        chance.shuffle(rows)
    return replace(corpus, stories=[story._replace(time=None) for story in corpus.stories]).take(rows)


def _retimed(corpus: Corpus, chance: random.Random, *, recurring: bool, events: bool) -> Corpus:
    """Give each topic a start and a pace, in a stream that lasts from a month to sixteen years."""
    span = between(chance, 30, 6000)
    usual_pace = min(span / 10, between(chance, 0.3, 30))
    recurring = recurring and span > _LONG_SPAN_DAYS
    occasions = {}
    for topic, rows in corpus.topic_rows.items():
        count = chance.randint(1, max(1, min(8, len(rows) // 3))) if recurring else 1
        starts = [span * (number + chance.uniform(0, 0.7 if count > 1 else 1)) / count for number in range(count)]
        occasions[topic] = [(start, usual_pace * chance.lognormvariate(0, 0.8)) for start in starts]

    stories = []
    for story in corpus.stories:
        day = chance.uniform(0, span)
        topics: tuple[str, ...] = ()
        if topic := _label(story):
            start, pace = chance.choice(occasions[topic])
            day, topics = start + chance.expovariate(1 / pace), (f"{topic} {start}" if events else topic,)
        stories.append(
            story._replace(time=datetime.fromtimestamp(day * SECONDS_PER_DAY, UTC), topics=topics, main_topic="")
        )
    return replace(corpus, stories=stories).take(sorted(range(len(stories)), key=lambda row: stories[row].time or 0))


def _reworded(corpus: Corpus, chance: random.Random) -> Corpus:
    """Cut the stories to headlines or leads, or put them in lower case, or neither."""
    words, lower = chance.choice([None, None, None, 15, 40, 100]), chance.random() < 0.25

    def changed(story: Story) -> Story:
        text = " ".join(story.full_text.split(maxsplit=words)[:words]) if words else story.full_text
        return story._replace(title="", text=text.lower() if lower else text)

    return replace(corpus, stories=list(map(changed, corpus.stories)))


def with_boilerplate(corpus: Corpus, chance: random.Random) -> Corpus:
    """Give many stories one of a few passages that say nothing of their topics, as credits and footers do."""
    longest = max(2, min(60, len(corpus.stories[0].text.split()) // 3))
    passages = []
    share = chance.choice([0.15, 0.3, 0.3, 1])
    for number in range(chance.randint(1, 10 if share < 1 else 3)):
        words = (f"{chance.choice('Bb')}oiler{number}x{word}" for word in range(chance.randint(2, longest)))
        passages.append((" ".join(words), chance.random() < 0.4))

    def changed(story: Story) -> Story:
        passage, opens = chance.choice(passages)
        text = f"{passage} {story.text}" if opens else f"{story.text} {passage}"
        return story._replace(text=text) if chance.random() < share else story

    return replace(corpus, stories=list(map(changed, corpus.stories)))
