"""Tracking with topics and feedback that last between runs."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import orjson

from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import InputError, quoted, some
from tdtlab.live.following import Following, Scored
from tdtlab.live.seeds import Seed
from tdtlab.live.session import Session
from tdtlab.live.store import Logged, Store
from tdtlab.messages import say, warn

_ANSWER = np.dtype([("topic", "<i4"), ("score", "<f8"), ("accepted", "?")])


class TrackingSession(Session):
    engine_class = Following
    engine: Following
    explain = False

    def set_topics(
        self, seeds: Sequence[Seed], coming: Collection[str] | None, retire: Sequence[str], drop: Sequence[str]
    ) -> None:
        """Add the seeds that are new. `coming` has the ids of the batch, if they are known."""
        if coming is not None:
            seeds = [Seed(seed.topic, seed.id) if seed.id in coming else seed for seed in seeds]
            missing = [seed.id for seed in seeds if not seed.whole and seed.id not in coming]
            if missing and not self._state:
                example = f", whose ids look like {quoted(next(iter(coming)))}" if coming else ""
                raise InputError(
                    f"the seeds {some(map(quoted, dict.fromkeys(missing)))} are not among the stories{example}"
                )
        if new := [seed for seed in seeds if not self.engine.knows(seed)]:
            self.change("seeds", new)
        for kind, names in (("drop", drop), ("retire", retire)):
            if names:
                self.change(kind, list(names))
        if still_retired := [
            seed.topic for seed in seeds if self.engine.topics[seed.topic].retired and seed.topic not in retire
        ]:
            say(f"Retired, and so not tracked until given a new seed: {some(dict.fromkeys(still_retired))}")
        if not self.engine.topics:
            raise InputError("there is nothing to track: give --seeds or --keywords")

    def feedback(self, topic: str, confirm: Sequence[str], reject: Sequence[str]) -> None:
        self.engine.topic(topic)
        if both := sorted({*confirm} & {*reject}):
            raise InputError(f"{some(both)} cannot be both confirmed and rejected")
        if unseen := [id for id in (*confirm, *reject) if not self._earlier(id)]:
            raise InputError(f"{self._state} has seen no story with the id {some(map(quoted, unseen))}")
        if confirm:
            self.change("seeds", [Seed(topic, id) for id in confirm])
        if reject:
            self.change("reject", [topic, list(reject)])
            if not self.method.learns_from_off_topic:  # type: ignore[attr-defined]
                warn(f"{self.method_name} does not learn from off-topic stories, so a rejection only undoes a seed.")
        say(f"{topic}: {len(confirm)} confirmed and {len(reject)} rejected. Later stories are scored accordingly.")

    def report_waiting(self) -> None:
        for name, topic in self.engine.topics.items():
            if topic.waiting and not topic.retired:
                warn(f"The topic {quoted(name)} is waiting for seeds that have not arrived: {some(topic.waiting)}")

    def _earlier(self, id: str) -> Story | None:
        """The story, if it has been given to the engine. During a replay the log runs ahead of that."""
        return self.store.story(id, among_first=self.engine.reader.stories_read) if self.store else None

    def _apply(self, kind: str, content: Any) -> None:
        if kind == "seeds":
            self.engine.add_seeds([Seed(*seed) for seed in content], self._earlier)
        elif kind == "reject":
            self.engine.reject(content[0], list(filter(None, map(self._earlier, content[1]))))
        else:
            (self.engine.retire if kind == "retire" else self.engine.drop_seeds)(content)

    def _answer(self, corpus: Corpus) -> list[Scored]:
        return self.engine.process(corpus, self.explain)

    def _replay(self, entries: Sequence[Logged]) -> None:
        self.engine.process(Corpus("state", [entry.content for entry in entries]))

    def _log(self, store: Store, corpus: Corpus, digests: Sequence[bytes], answers: list[Scored]) -> list[bytes]:
        """An answer is a JSON line of explanations, then a record for each topic that was being tracked."""
        numbers = {name: number for number, name in enumerate(self.engine.topics)}
        table = np.zeros((len(corpus), len(numbers)), _ANSWER)
        topics, scores, accepted = table["topic"], table["score"], table["accepted"]
        topics[:] = -1
        terms: list[dict[str, str]] = [{} for _ in corpus.stories]
        for scored in answers:
            cells = slice(scored.first, scored.first + len(scored.scores)), numbers[scored.topic]
            topics[cells], scores[cells], accepted[cells] = cells[1], scored.scores, scored.accepted
            for row, words in scored.terms.items():
                terms[scored.first + row][scored.topic] = words
        stored = [
            orjson.dumps(own) + b"\n" + row[row["topic"] >= 0].tobytes() for own, row in zip(terms, table, strict=True)
        ]
        for story, digest, answer in zip(corpus.stories, digests, stored, strict=True):
            store.log_story(story, digest, answer)
        return stored

    def _from_stored(self, answers: Sequence[bytes]) -> list[Scored]:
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
                    Scored(name, start, table["score"][start:end, number], table["accepted"][start:end, number], own)
                )
        return found
