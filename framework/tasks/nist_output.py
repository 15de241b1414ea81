"""NIST's system output files for tracking, detection and first-story detection: writing and scoring them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdtlab.arrays import Bools, Floats, Ints, offsets
from tdtlab.corpus.files import read_text
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.ldc.release import file_id
from tdtlab.corpus.ldc.streams import on_one_line, token_spans
from tdtlab.corpus.model import Corpus, Place, Split
from tdtlab.corpus.segmentation import NO_OUTPUT, Segmentation
from tdtlab.errors import InputError, quoted, some
from tdtlab.interfaces import Detections
from tdtlab.scoring.files import numbered
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials, join_trials
from tdtlab.tasks.detection import Detection, FirstStory
from tdtlab.tasks.tracking import scorable

_POINTERS = ("RECID", "TIME", "DOCNO")
_BEFORE_FIRST_RECORD = -1e99


def output_files(
    system: str, task: str, nt: int, given_boundaries: bool, places: Sequence[Place], outcome: Outcome
) -> Iterator[tuple[str, str]]:
    """Each file's name and text. There is a record for each scored story, pointing at its first token."""
    header = f"{system} {'YES' if given_boundaries else 'NO'}"
    if not isinstance(outcome, Trials):
        records = {
            row: (f"{max(cluster, -1) + 1} ", cluster >= 0, -novelty)
            for row, (cluster, novelty) in enumerate(
                zip(outcome.clusters.tolist(), outcome.novelty.tolist(), strict=True)
            )
        }
        yield "detection.out", _file_text(f"{header} 1 RECID", places, 0, records, "0 ")
        return
    by_topic = [
        {
            row: ("", yes, score)
            for row, _, yes, score in zip(*(each.tolist() for each in outcome.columns(topic)), strict=True)
        }
        for topic in range(len(outcome.topics))
    ]
    if task == "first-story":
        yield (
            "first-story.out",
            _file_text(
                f"{header} 1 RECID", places, 0, {row: each for records in by_topic for row, each in records.items()}, ""
            ),
        )
        return
    for topic, records in zip(outcome.topics, by_topic, strict=True):
        yield (
            f"{topic}.trk",
            _file_text(f"{header} {nt} {topic} RECID", places, min(records, default=len(places)), records, ""),
        )


def _file_text(
    header: str, places: Sequence[Place], start: int, records: dict[int, tuple[str, bool, float]], blank: str
) -> str:
    lines = ["# Written by tdtlab", header]
    for file, rows in groupby(range(start, len(places)), lambda row: places[row].file):
        own = [(places[row].first, *records[row]) for row in rows if row in records and places[row].last]
        # NIST's scorer stops if a source file has no record at all.
        for first, cluster, yes, score in own or [(1, blank, False, NO_OUTPUT)]:
            lines.append(f"{cluster}{file} {first} {'YES' if yes else 'NO'} {score!r}")
    return "\n".join([*lines, ""])


class _Record(NamedTuple):
    cluster: str
    file: str
    pointer: str
    accepted: bool
    score: float


@dataclass(frozen=True)
class SystemOutput:
    path: Path
    task: str
    topic: str
    pointer_type: str
    records: list[_Record]

    @classmethod
    def read(cls, path: Path) -> SystemOutput | None:
        """None if the file does not start as NIST's do."""
        lines = (
            (number, fields)
            for number, line in enumerate(read_text(path).splitlines(), 1)
            if (fields := line.split()) and fields[0][0] != "#"
        )
        _, header = next(lines, (0, []))
        if len(header) not in {4, 5} or header[-1].upper() not in _POINTERS:
            return None
        pointer_type, rows = header[-1].upper(), list(lines)
        task = "tracking" if len(header) == 5 else "detection" if rows and len(rows[0][1]) == 5 else "first-story"
        records = []
        for number, fields in rows:
            try:
                cluster, file, pointer, decision, score = fields if task == "detection" else ["", *fields]
                if (
                    decision.upper() not in {"YES", "NO"}
                    or not np.isfinite([float(score), 0 if pointer_type == "DOCNO" else float(pointer)]).all()
                ):
                    raise ValueError
            except ValueError:
                expected = f"{'Cluster ' * (task == 'detection')}File Pointer YES|NO Score"
                raise InputError(
                    f"{path}, line {number}: found {quoted(' '.join(fields))}, but expected {expected}"
                ) from None
            records.append(_Record(cluster, file, pointer, decision.upper() == "YES", float(score)))
        return cls(path, task, header[3] if task == "tracking" else "", pointer_type, records)

    @property
    def extensions(self) -> set[str]:
        return {file.rpartition(".")[2] for file in {record.file for record in self.records}}

    def mapped(self, corpus: Corpus) -> tuple[Bools, Segmentation, list[_Record]]:
        """Which stories are in the output's source files, and how its records lie over the stories."""
        files = {file_id(story.place.file): story.place.file for story in corpus.stories if story.place}
        runs = [(file, list(records)) for file, records in groupby(self.records, lambda record: file_id(record.file))]
        if unknown := [file for file, _ in runs if file not in files]:
            raise InputError(f"{self.path} names source files that {corpus.name} lacks: {some(unknown)}")
        numbers = {files[file]: number for number, (file, _) in enumerate(runs)}
        if len(numbers) < len(runs):
            raise InputError(f"{self.path}: the records of each source file should stand together")
        present = np.array([bool(story.place and story.place.file in numbers) for story in corpus.stories])
        if self.pointer_type == "DOCNO":
            position = {record.pointer: place for place, record in enumerate(self.records)}
            found = [position.get(story.id) for story in corpus.stories]
            units = np.array([each for each in found if each is not None], int)
            return (
                present,
                Segmentation(None, offsets([each is not None for each in found]), units, np.ones(len(units))),
                self.records,
            )
        records = []
        edges: list[tuple[float, float]] = []
        for number, (file, own) in enumerate(runs):
            pointers = [float(record.pointer) for record in own]
            if pointers != sorted(set(pointers)):
                raise InputError(f"{self.path}: the pointers in {file} should rise")
            records += [_Record("", file, "", False, _BEFORE_FIRST_RECORD), *own]
            line = [on_one_line(number, pointer) for pointer in (0, *pointers, np.inf)]
            edges += pairwise(line)
        spans = token_spans(corpus.stories, numbers, seconds=self.pointer_type == "TIME")
        return present, Segmentation.of(None, spans, np.array(edges).reshape(-1, 2)), records


def _columns(records: list[_Record]) -> tuple[Ints, Floats, Bools]:
    clusters = numbered([record.cluster for record in records])[1]
    return (
        clusters,
        np.array([record.score for record in records]),
        np.array([record.accepted for record in records], bool),
    )


def score_outputs(outputs: Sequence[SystemOutput], corpus_for: Callable[[set[str]], Corpus]) -> Outcome:
    """Map the records onto the reference stories by majority, and label them."""
    first = outputs[0]
    if len(outputs) > 1 and (
        any(output.task != "tracking" for output in outputs) or len({output.topic for output in outputs}) < len(outputs)
    ):
        raise InputError(
            f"{first.path.parent} should hold one system's output: one file, or one for each tracked topic"
        )
    corpus = corpus_for(set().union(*(output.extensions for output in outputs)))
    if first.task == "tracking":
        return join_trials([_tracked(output, corpus) for output in sorted(outputs, key=lambda output: output.topic)])
    present, segmentation, records = first.mapped(corpus)
    clusters, scores, accepted = _columns(records)
    split = Split(corpus.take(np.flatnonzero(present).tolist()))
    story_scores, story_accepted = segmentation.decisions(scores, accepted)
    story_scores, story_accepted = story_scores[present], story_accepted[present]
    if first.task == "detection":
        return Detection.of(split).outcome(
            Detections(segmentation.clusters(clusters, scores, accepted)[present], story_scores)
        )
    return FirstStory.of(split).outcome(Detections(np.empty(0, int), story_scores), story_accepted)


def _tracked(output: SystemOutput, corpus: Corpus) -> Trials:
    present, segmentation, records = output.mapped(corpus)
    topic = judged_topic(output.topic)
    if topic not in corpus.topic_rows:
        raise InputError(
            f"{output.path} tracks topic {topic}, which is not judged in {corpus.name}: {some(corpus.topic_rows)}"
        )
    if corpus.listed_topics and output.topic in corpus.listed_topics:
        listed = corpus.listed_topics[output.topic].test_files
        if missing := sorted(listed.keys() - {file_id(record.file) for record in output.records}):
            raise InputError(f"{output.path} has no record for source files that the index lists: {some(missing)}")
    rows = np.flatnonzero(present & scorable(corpus, output.topic)).astype(np.int32)
    scores, accepted = segmentation.decisions(*_columns(records)[1:])
    targets = np.isin(rows, corpus.topic_rows[topic])
    return Trials([output.topic], offsets([len(rows)]), rows, targets, scores[rows], accepted[rows], one_sided=True)
