"""Writing NIST's system output files, as TDT3eval 2.6 reads them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tdtlab.corpus.ldc.indexes import is_number, judged_topic
from tdtlab.corpus.ldc.names import file_id, is_sgml, scorer_name, source_of
from tdtlab.corpus.model import SourceSpan
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.errors import Unsupported, quoted, some
from tdtlab.exchange.nist_reference import NamedTexts, Reference
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.detection import EVERY_DECISION, EVERY_NOVELTY
from tdtlab.tasks.tracking import TEST_START

_DEFERRAL = 1  # the least that the scorer knows: a detector here does not even read to the end of the file
SIGNATURE = "# Written by tdtlab"


class _Answer(NamedTuple):
    accepted: bool = False
    score: float = NO_OUTPUT
    cluster: int = 0


class OutputWriter:
    """It raises `Unsupported`, before it gives any file, if the scorer could not accept the output."""

    def __init__(
        self,
        system: str,
        given_boundaries: bool,
        ids: Sequence[str],
        places: Sequence[SourceSpan],
        pointer_type: str,
        listed: Callable[[str], list[str] | None],
    ) -> None:
        """`listed` gives the source files that the index tests for a topic, or for "" if it is a detection index."""
        self._header = f"{system} {'YES' if given_boundaries else 'NO'}"
        self._ids, self._places, self._listed = ids, places, listed
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, place in enumerate(places):
            self._rows[file_id(place.file)].append(row)
        # SGML has no boundary tables, and the scorer stops at a table without times if the index is of times.
        lacking = any(is_sgml(place.file) or (pointer_type == "TIME" and place.end_second is None) for place in places)
        self.reference = Reference(ids, places, self._rows) if lacking else None
        self._pointer_type = "RECID" if lacking else pointer_type

    def detection(self, outcome: Clustering) -> NamedTexts:
        pairs = zip(outcome.clusters.tolist(), outcome.novelty.tolist(), strict=True)
        answers = {
            row: _Answer(True, -novelty, cluster + 1) for row, (cluster, novelty) in enumerate(pairs) if cluster >= 0
        }
        files = self._whole_stream()
        yield "detection.out", self._text(str(_DEFERRAL), self._pointer_type, files, answers, clustered=True)
        if self.reference:
            yield from self.reference.detection(outcome, files)

    def first_story(self, trials: Trials) -> NamedTexts:
        """The scorer may count topics that the run did not, so every story has its own answer if the run kept it."""
        if EVERY_NOVELTY in trials.facts:
            answers = _answers(np.arange(len(self._places)), trials.facts[EVERY_DECISION], trials.facts[EVERY_NOVELTY])
        else:
            answers = _answers(trials.stories, trials.accepted, trials.scores)
        files = self._whole_stream()
        yield "first-story.out", self._text(str(_DEFERRAL), self._pointer_type, files, answers)
        if self.reference:
            yield from self.reference.first_story(trials, files)

    def tracking(self, trials: Trials, nt: int, medium: str) -> NamedTexts:
        if names := [topic for topic in trials.topics if not is_number(topic)]:
            raise Unsupported(f"NIST's scorer takes only topics that are numbers, not {some(map(quoted, names))}")
        if medium != "all" and any(map(self._listed, trials.topics)):
            raise Unsupported(
                f"the run kept only the {medium} scores, but NIST's scorer needs every file that the index lists. "
                "Run it with `medium: all`"
            )
        sources = {source_of(id) for id in self._rows}
        if medium != "all":
            sources = {source_of(file_id(self._places[row].file)) for row in np.unique(trials.stories).tolist()}
        tested = {
            name: files
            for topic, name in enumerate(trials.topics)
            if (
                files := self._listed_files(name)
                or [id for id in self._from_start(trials, topic) if source_of(id) in sources]
            )
        }
        pointer_type = "DOCNO" if self.reference else self._pointer_type
        for topic, name in enumerate(trials.topics):
            rows, _, accepted, scores = trials.columns(topic)
            # The scorer finds a seven-digit topic's index only if the last two digits are given as Nt.
            header = f"{nt if judged_topic(name) == name else int(name[5:])} {name}"
            if name in tested:
                yield f"{name}.trk", self._text(header, pointer_type, tested[name], _answers(rows, accepted, scores))
        if self.reference:
            yield from self.reference.tracking(trials, tested)

    def _whole_stream(self) -> list[str]:
        return self._listed_files("") or list(self._rows)

    def _listed_files(self, topic: str) -> list[str] | None:
        """The scorer stops at a file that is listed and has no record, and at one that has and is not."""
        listed = self._listed(topic)
        if missing := [id for id in listed or () if id not in self._rows]:
            raise Unsupported(
                f"NIST's scorer needs every source file that the index lists, but the run left out {len(missing):,} "
                f"({some(missing, 2)}). Run it with no period, `sources` or `translated: false`, or shorten the index"
            )
        return listed

    def _from_start(self, trials: Trials, topic: int) -> list[str]:
        """The files after the training stories, as NIST's index builder lists them. Some may hold no trial."""
        if TEST_START in trials.facts:
            start = trials.facts[TEST_START][topic]
        else:
            start = trials.stories[trials.of(topic)].min(initial=len(self._places))
        return [id for id, rows in self._rows.items() if rows[-1] >= start]

    def _text(
        self, header: str, pointer_type: str, files: list[str], answers: dict[int, _Answer], *, clustered: bool = False
    ) -> str:
        """A record holds until the next, so a story with no answer gets a NO rather than its neighbour's."""
        lines, rejected = [SIGNATURE, f"{self._header} {header} {pointer_type}"], _Answer()
        for id in files:
            name = scorer_name(self._places[self._rows[id][0]].file)
            records = [
                (pointer, answers.get(row, rejected))
                for row in self._rows[id]
                if (pointer := self._pointer(row, pointer_type))
            ]
            for pointer, (accepted, score, cluster) in records or [("1", rejected)]:
                record = f"{name} {pointer} {'YES' if accepted else 'NO'} {score!r}"
                lines.append(f"{cluster} {record}" if clustered else record)
        return "\n".join([*lines, ""])

    def _pointer(self, row: int, pointer_type: str) -> str | None:
        """None for a story that takes up no tokens or no time."""
        place = self._places[row]
        if pointer_type == "DOCNO":
            return self._ids[row]
        if pointer_type == "TIME":
            start = place.start_second or 0
            return str(start) if start < (place.end_second or 0) else None
        return str(place.first) if place.last else None


def _answers(rows: np.ndarray, accepted: np.ndarray, scores: np.ndarray) -> dict[int, _Answer]:
    return dict(zip(rows.tolist(), map(_Answer, accepted.tolist(), scores.tolist()), strict=True))
