"""Tracking with topics and feedback that last between runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import say, warn
from tdtlab.news.batch import Batch
from tdtlab.news.session import Session, text_digest
from tdtlab.news.state.store import Store
from tdtlab.news.tracking.engine import TopicScores, TrackingEngine
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit
from tdtlab.plugins.driving import analyser_settings
from tdtlab.text.analyser import Analyser

_ANSWER = np.dtype([("topic", "<i4"), ("score", "<f8"), ("accepted", "?")])


class TrackingSession(Session):
    engine_class = TrackingEngine
    engine: TrackingEngine
    explain = False

    def set_topics(
        self, given: Sequence[Seed], batch: Batch | None, retire: Sequence[str], drop: Sequence[str]
    ) -> None:
        """Bring the topics in line with a command's seeds. `batch` has its stories, unless they come by a pipe."""
        topics = self.engine.topics
        if not self.engine.reader.with_columns:
            given = [seed._replace(columns="null") for seed in given]
        seeds = self._located(given, batch)
        new = [seed for seed in seeds if seed.topic not in topics or not topics[seed.topic].knows(seed)]
        self._name_unreadable_keywords(seeds)
        self._name_kept_seeds(seeds, new, drop)
        edit = Edit(new, self._replaced(seeds), self._unnamed(seeds), dropped=drop, retired=retire)
        if any(edit):
            self.change(edit._asdict())
        if still_retired := [seed.topic for seed in seeds if topics[seed.topic].retired and seed.topic not in retire]:
            say(f"Retired, and so not tracked until given a new seed: {some(dict.fromkeys(still_retired))}")
        if not topics:
            raise InputError("there is nothing to track: give --seeds or --keywords")

    def _located(self, seeds: Sequence[Seed], batch: Batch | None) -> list[Seed]:
        """The seeds, with those that are stories of the stream named by their numbers, or else still to come."""
        rows = {story.id: row for row, story in enumerate(batch.corpus.stories)} if batch else {}
        located = []
        for seed in seeds:
            numbers = self.store.numbers(seed.id) if self.store else {}
            coming = batch.whole(rows[seed.id]) if batch and seed.id in rows else None
            if coming and seed.could_be(coming):
                located.append(Seed(seed.topic, seed.id, number=numbers.get(text_digest(coming))))
                continue
            earlier = (number for number in reversed(numbers.values()) if seed.could_be(*self._past([number])))
            number = next(earlier, None)
            located.append(seed if number is None else Seed(seed.topic, seed.id, number=number))
        missing = [seed.id for seed in located if not seed.whole and seed.id not in rows]
        if missing and batch and not self._state:
            example = f", whose ids look like {quoted(next(iter(rows)))}" if rows else ""
            raise InputError(
                f"the seeds {some(map(quoted, dict.fromkeys(missing)))} are not among the stories{example}"
            )
        return list(dict.fromkeys(located))

    def _name_unreadable_keywords(self, seeds: Sequence[Seed]) -> None:
        keywords = [seed for seed in seeds if seed.keywords]
        if not keywords:
            return
        bags = Analyser(**analyser_settings(self.method)).analyse(seed.text for seed in keywords)
        for seed, terms in zip(keywords, np.diff(bags.indptr), strict=True):
            if not terms:
                warn(
                    f"The keywords {quoted(seed.text)} of the topic {quoted(seed.topic)} can match nothing, since "
                    "stop words and punctuation are not read. Add other words, or use --set stopping=false."
                )

    def _name_kept_seeds(self, seeds: Sequence[Seed], new: Sequence[Seed], drop: Sequence[str]) -> None:
        """A seed's new text with no id may have been meant to correct the old."""
        given = {(seed.topic, seed.id) for seed in seeds}
        for name in dict.fromkeys(seed.topic for seed in new if seed.whole and not seed.keywords):
            for old in self.engine.topics[name].outside if name in self.engine.topics else ():
                if not old.keywords and (name, old.id) not in given and old.id not in drop:
                    say(
                        f"The topic {quoted(name)} also keeps its seed {quoted(old.story.full_text)}. "
                        f"--retire-seed {old.id} takes that out."
                    )

    def _replaced(self, seeds: Sequence[Seed]) -> list[tuple[str, str]]:
        """The stored keywords of the topics that are now given others."""
        given = {(seed.topic, seed.id) for seed in seeds}
        replaced = []
        for name in dict.fromkeys(seed.topic for seed in seeds if seed.keywords and seed.topic in self.engine.topics):
            for old in self.engine.topics[name].outside:
                if old.keywords and (name, old.id) not in given:
                    say(f"The topic {quoted(name)} has new keywords, which replace {quoted(old.text)}.")
                    replaced.append((name, old.id))
        return replaced

    def _unnamed(self, seeds: Sequence[Seed]) -> list[tuple[str, str]]:
        """The awaited ids that the topics' seeds no longer name, as when a mistyped one has been corrected."""
        given = {(seed.topic, seed.id) for seed in seeds}
        unnamed = []
        for name in dict.fromkeys(seed.topic for seed in seeds if seed.topic in self.engine.topics):
            if ids := [id for id in self.engine.topics[name].waiting if (name, id) not in given]:
                say(f"The topic {quoted(name)} no longer waits for {some(ids)}, which its seeds do not name now.")
                unnamed += [(name, id) for id in ids]
        return unnamed

    def feedback(self, topic: str, confirm: Sequence[str], reject: Sequence[str]) -> None:
        """An id that has been used for several stories means the latest."""
        assert self.store
        self.engine.topic(topic)
        if both := sorted({*confirm} & {*reject}):
            raise InputError(f"{some(both)} cannot be both confirmed and rejected")
        numbers = {id: max(self.store.numbers(id).values(), default=-1) for id in (*confirm, *reject)}
        if unseen := [id for id, number in numbers.items() if number < 0]:
            raise InputError(f"{self._state} has seen no story with the id {some(map(quoted, unseen))}")
        seeds = [Seed(topic, id, number=numbers[id]) for id in confirm]
        self.change(Edit(seeds, rejected=[(topic, id, numbers[id]) for id in reject])._asdict())
        if reject and not self.engine.method.learns_from_off_topic:
            warn(
                f"{self.method_name} does not learn from off-topic stories, so a rejection only undoes a seed, or "
                "what was learned from a match."
            )
        say(f"{topic}: {len(confirm)} confirmed and {len(reject)} rejected. Later stories are scored accordingly.")
        self.report_waiting()

    def report_waiting(self) -> None:
        for name, topic in self.engine.topics.items():
            if topic.waiting and not topic.retired:
                warn(f"The topic {quoted(name)} is waiting for seeds that have not arrived: {some(topic.waiting)}")

    def _past(self, numbers: list[int]) -> list[Story]:
        return self.store.stories(numbers) if self.store else []

    def _apply(self, engine: TrackingEngine, change: Any) -> None:
        engine.edit(Edit.of(change), self._past)

    def _answer(self, corpus: Corpus) -> list[TopicScores]:
        first = self.engine.reader.stories_read

        def past(numbers: list[int]) -> list[Story]:
            """These stories are not in the log yet."""
            logged = self._past([number for number in numbers if number < first])
            return logged + [corpus.stories[number - first] for number in numbers if number >= first]

        return self.engine.process(corpus, past, self.explain)

    def _replay_stories(self, engine: TrackingEngine, stories: Sequence[Story], answers: Sequence[bytes]) -> None:
        engine.process(Corpus("state", stories), self._past)

    def _log(
        self, store: Store, stories: Sequence[Story], digests: Sequence[bytes], answers: list[TopicScores]
    ) -> list[bytes]:
        """An answer is a JSON line of explanations, then a record for each topic that was being tracked."""
        numbers = {name: number for number, name in enumerate(self.engine.topics)}
        table = np.zeros((len(stories), len(numbers)), _ANSWER)
        topics, scores, accepted = table["topic"], table["score"], table["accepted"]
        topics[:] = -1
        terms: list[dict[str, str]] = [{} for _ in stories]
        for scored in answers:
            cells = slice(scored.first, scored.first + len(scored.scores)), numbers[scored.topic]
            topics[cells], scores[cells], accepted[cells] = cells[1], scored.scores, scored.accepted
            for row, words in scored.terms.items():
                terms[scored.first + row][scored.topic] = words
        stored = [
            orjson.dumps(own) + b"\n" + row[row["topic"] >= 0].tobytes() for own, row in zip(terms, table, strict=True)
        ]
        for story, digest, answer in zip(stories, digests, stored, strict=True):
            store.log_story(story, digest, answer)
        return stored

    def _from_stored(self, answers: Sequence[bytes]) -> list[TopicScores]:
        names = list(self.engine.topics)
        table = np.zeros((len(answers), len(names)), _ANSWER)
        tracked, terms = np.zeros(table.shape, bool), []
        for row, answer in enumerate(answers):
            explained, _, packed = answer.partition(b"\n")
            records = np.frombuffer(packed, _ANSWER)
            table[row, records["topic"]], tracked[row, records["topic"]] = records, True
            terms.append(orjson.loads(explained))
        found = []
        for number, name in enumerate(names):
            edges = np.flatnonzero(np.diff(tracked[:, number], prepend=False, append=False)).tolist()
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                own = {row - start: terms[row][name] for row in range(start, end) if name in terms[row]}
                found.append(
                    TopicScores(
                        name, start, table["score"][start:end, number], table["accepted"][start:end, number], own
                    )
                )
        return found
