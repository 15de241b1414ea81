"""Reading NIST's system output files for tracking, detection and first-story detection, and scoring them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby, pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from tdtlab.arrays import Bools, Floats, offsets
from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.ldc.indexes import judged_topic
from tdtlab.corpus.ldc.names import file_id, is_sgml, true_version, version_of
from tdtlab.corpus.ldc.streams import stream_position, token_spans
from tdtlab.corpus.model import Corpus, SourceSpan, Split
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.errors import InputError, quoted, some
from tdtlab.interfaces import Detections
from tdtlab.messages import warn
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.output_tables import numbered
from tdtlab.scoring.trials import Trials, join_trials
from tdtlab.tasks.detection import Detection, FirstStory
from tdtlab.tasks.topic_splits import scorable

SIGNATURE = "# Written by tdtlab"
_POINTERS = ("RECID", "TIME", "DOCNO")
_BEFORE_FIRST_RECORD = -1e99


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
    ours: bool
    """Whether tdtlab wrote it. Only then does a RECID in an SGML file mean a story's position."""

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Read a file, or return None if it does not start with NIST's header."""
        text = read_text(path, "utf-8", "replace")  # its fields are ASCII, and its comments do not count
        lines = (
            (number, fields)
            for number, line in enumerate(text.splitlines(), 1)
            if (fields := line.partition("#")[0].split())
        )
        _, header = next(lines, (0, []))
        if len(header) not in {4, 5} or header[-1].upper() not in _POINTERS:
            return None
        pointer_type, rows = header[-1].upper(), list(lines)
        if len(header) == 5:  # system, boundaries, Nt, topic and pointer type
            task, topic = "tracking", header[3]
        else:  # only a detection record has a fifth field, the cluster
            _, first_record = rows[0] if rows else (0, [])
            task, topic = "detection" if len(first_record) == 5 else "first-story", ""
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
                expected = f"{'Cluster ' if task == 'detection' else ''}File Pointer YES|NO Score"
                raise InputError(
                    f"{path}, line {number}: found {quoted(' '.join(fields))}, but expected {expected}"
                ) from None
            records.append(_Record(cluster, file, pointer, decision.upper() == "YES", float(score)))
        return cls(path, task, topic, pointer_type, records, text.startswith(SIGNATURE))

    @cached_property
    def versions(self) -> dict[str, str]:
        """The version of each source file, by the name that the records give it."""
        names = sorted({record.file for record in self.records})
        return {name: true_version(name) if self.ours else version_of(name) for name in names}

    def mapped(self, corpus: Corpus, listed: Iterable[str]) -> tuple[Bools, Segmentation, list[_Record]]:
        """Find which stories are tested, and how the records overlap them. `listed` are the index's files."""
        if self.pointer_type == "DOCNO":
            return self._by_story(corpus, set(listed))
        files = {file_id(story.span.file): story.span.file for story in corpus.stories if story.span}
        runs = [(file, list(records)) for file, records in groupby(self.records, lambda record: file_id(record.file))]
        if unknown := [file for file, _ in runs if file not in files]:
            raise InputError(f"{self.path} names source files that {corpus.name} lacks: {some(unknown)}")
        if missing := sorted(set(listed) - {file for file, _ in runs}):
            raise InputError(f"{self.path} has no record for source files that the index lists: {some(missing)}")
        numbers = {files[file]: number for number, (file, _) in enumerate(runs)}
        if len(numbers) < len(runs):
            raise InputError(f"{self.path}: the records of each source file should stand together")
        present = np.array([bool(story.span and story.span.file in numbers) for story in corpus.stories])
        self._check_pointers(story.span for story in compress(corpus.stories, present) if story.span)
        records = []
        edges: list[tuple[float, float]] = []
        for number, (file, file_records) in enumerate(runs):
            pointers = [float(record.pointer) for record in file_records]
            if pointers != sorted(set(pointers)):
                raise InputError(f"{self.path}: the pointers in {file} should rise")
            records += [_Record("", file, "", False, _BEFORE_FIRST_RECORD), *file_records]
            edges += pairwise(stream_position(number, pointer) for pointer in (0, *pointers, np.inf))
        spans = token_spans(corpus.stories, numbers, seconds=self.pointer_type == "TIME")
        return present, Segmentation.of(spans, np.array(edges).reshape(-1, 2)), records

    def _check_pointers(self, spans: Iterable[SourceSpan]) -> None:
        timed = self.pointer_type == "TIME"
        by_position = {file_id(name) for name, version in self.versions.items() if self.ours and is_sgml(version)}
        for span in spans:
            if file_id(span.file) in by_position and not is_sgml(span.file):
                raise InputError(
                    f"{self.path} counts each story of an SGML file as one token, but {span.file} is a token stream. "
                    "Score it on the SGML, with no index or one that names the SGML"
                )
            if (is_sgml(span.file) and file_id(span.file) not in by_position) or (timed and span.end_second is None):
                raise InputError(
                    f"{self.path} points at {'times' if timed else 'token numbers'}, but {span.file} has none. "
                    "They are in a release's token streams and boundary tables, and times only in those of broadcasts"
                )

    def _by_story(self, corpus: Corpus, listed: set[str]) -> tuple[Bools, Segmentation, list[_Record]]:
        """Match records to stories by id. As at NIST, file names are ignored, and no record means NO."""
        position = {record.pointer: number for number, record in enumerate(self.records)}
        if unknown := sorted(position.keys() - {story.id for story in corpus.stories}):
            warn(f"{self.path} has records for {len(unknown):,} stories that {corpus.name} lacks: {some(unknown)}")
        files = [file_id(story.span.file) if story.span else "" for story in corpus.stories]
        matched = [position.get(story.id) for story in corpus.stories]
        tested = listed or {file for file, unit in zip(files, matched, strict=True) if unit is not None}
        if not tested:
            raise InputError(f"{self.path} has no record for any story of {corpus.name}")
        units = np.array([unit for unit in matched if unit is not None], int)
        segmentation = Segmentation(offsets([unit is not None for unit in matched]), units, np.ones(len(units)))
        return np.array([file in tested for file in files]), segmentation, self.records


def _answers(records: list[_Record]) -> tuple[Floats, Bools]:
    return np.array([record.score for record in records]), np.array([record.accepted for record in records], bool)


def named_versions(outputs: Sequence[SystemOutput]) -> dict[str, str]:
    """Find the version of each source file that the pointers refer to, as far as the records' names tell."""
    versions: dict[str, str] = {}
    for output in outputs:
        for file, version in output.versions.items() if output.pointer_type != "DOCNO" else ():
            if (earlier := versions.setdefault(file_id(file), version)) != version:
                raise InputError(f"{output.path} names {file}, but other records name the version {quoted(earlier)}")
    if "" in versions.values():
        warn(
            f"{outputs[0].path} names source files with no extension, so its pointers are taken to be in the English "
            "reference text. If they are not, give --index"
        )
    return versions


def score_outputs(outputs: Sequence[SystemOutput], corpus: Corpus) -> Outcome:
    """Map the records onto the reference stories by majority, and label them."""
    first = outputs[0]
    if len(outputs) > 1 and (
        any(output.task != "tracking" for output in outputs) or len({output.topic for output in outputs}) < len(outputs)
    ):
        raise InputError(
            f"{first.path.parent} should hold one system's output: one file, or one for each tracked topic"
        )
    if first.task == "tracking":
        return join_trials([_tracked(output, corpus) for output in sorted(outputs, key=lambda output: output.topic)])
    if corpus.listed_topics:
        raise InputError(f"{first.path} is {first.task} output, but the index is for tracking")
    present, segmentation, records = first.mapped(corpus, corpus.listing.files if corpus.listing else ())
    scores, accepted = _answers(records)
    split = Split(corpus.take(np.flatnonzero(present).tolist()))
    story_scores, story_accepted = segmentation.decisions(scores, accepted)
    if first.task == "first-story":
        return (
            FirstStory().on(split).outcome(Detections(np.empty(0, int), story_scores[present]), story_accepted[present])
        )
    _, clusters = numbered([record.cluster for record in records])
    story_clusters = segmentation.clusters(clusters, scores, accepted)
    return Detection().on(split).outcome(Detections(story_clusters[present], story_scores[present]))


def _tracked(output: SystemOutput, corpus: Corpus) -> Trials:
    topic = output.topic if output.topic in corpus.topic_rows else judged_topic(output.topic)
    if topic not in corpus.topic_rows:
        raise InputError(
            f"{output.path} tracks topic {topic}, which is not judged in {corpus.name}: {some(corpus.topic_rows)}"
        )
    name, listed = topic, corpus.listed_topics
    if listed:
        # NIST's scorer knows an index by the topic's five digits alone.
        names = [name for name in (output.topic, *listed) if name in listed and judged_topic(name) == topic]
        if not names:
            raise InputError(f"{output.path} tracks topic {output.topic}, but the index lists {some(listed)}")
        name = names[0]
    present, segmentation, records = output.mapped(corpus, listed[name].test_files if listed else ())
    rows = np.flatnonzero(present & scorable(corpus, name)).astype(np.int32)
    scores, accepted = segmentation.decisions(*_answers(records))
    targets = np.isin(rows, corpus.topic_rows[topic])
    return Trials([output.topic], offsets([len(rows)]), rows, targets, scores[rows], accepted[rows], one_sided=True)
