"""`write_nist`: exporting a finished run as NIST system output, in the form that TDT3eval 2.6 reads."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab import storage
from tdtlab.corpus.ldc.indexes import is_number, judged_topic
from tdtlab.corpus.ldc.names import file_id, is_sgml, scorer_name, source_of
from tdtlab.corpus.model import SourceSpan
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.errors import InputError, Unsupported, quoted, some
from tdtlab.exchange.exporting import entries_to_export
from tdtlab.exchange.nist_reader import SIGNATURE
from tdtlab.exchange.nist_reference import FOLDER, NamedTexts, Reference, scorer_command
from tdtlab.messages import say, warn
from tdtlab.report.owned_files import replacing_files
from tdtlab.results.entries import Entry, Indexed
from tdtlab.results.results import Results
from tdtlab.results.run_folder import file_label
from tdtlab.scoring.clustering import Clustering
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.detection import EVERY_DECISION, EVERY_NOVELTY
from tdtlab.tasks.tracking import TEST_START

_DEFERRAL = "1"  # the least that the scorer knows: a detector here does not even read to the end of the file


def write_nist(
    run: str | os.PathLike[str] | Results, out: str | os.PathLike[str], *, systems: Sequence[str] = ()
) -> None:
    """Write a folder of NIST output files for each system and condition of a run on an LDC corpus.

    One that NIST's scorer could not accept is left out with the reason, which is an error if none is left.

    Args:
        run: A run folder, or results.
        out: The folder to write.
        systems: The systems to write, if not all.

    >>> tdtlab.write_nist(tdtlab.run("demo/detection"), "nist")
    Traceback (most recent call last):
    tdtlab.errors.InputError: cannot write ...: NIST output points into LDC's source files, which ... does not have
    """
    results, chosen = entries_to_export(run, Path(out), systems)
    refusals, with_reference, not_kept = [], [], []
    with replacing_files(Path(out)) as staging:
        for folder, entry in chosen.items():
            try:
                writer = _OutputWriter(entry)
                for name, text in writer.files(results.task):
                    storage.write_file(staging / folder / name, text)
            except Unsupported as error:
                refusals.append(f"cannot write {entry}: {error}")
                continue
            if writer.reference:
                with_reference.append(str(Path(out, folder)))
            if entry.stream.indexed is None:
                not_kept += _not_kept(entry, results.task, bool(writer.reference))
        if len(refusals) == len(chosen):
            raise InputError(refusals[0] if refusals else "the run has no results to write")
    for refusal in refusals:
        warn(f"{refusal}. It is left out.")
    if not_kept:
        warn(
            f"This run folder did not keep: {'; '.join(dict.fromkeys(not_kept))}. "
            "If NIST's scorer is to read the output, run the experiment again."
        )
    if with_reference:
        say(
            f"NIST's scorer needs token numbers or times that this corpus lacks, so {FOLDER}/ beside the output stands "
            f"in for the release and its index. Call the scorer from inside {some(with_reference, 2)}:\n"
            f"  {scorer_command(results.task, results.costs)}"
        )
    say(f"Wrote {out}")


def _not_kept(entry: Entry, task: str, with_reference: bool) -> list[str]:
    """List what a run folder with no record of its index lacks. A reference asks only for what the folder has."""
    lacking = [] if with_reference else ["the files that any index lists", "any .ccap or .fdch in the names of files"]
    if task == "first-story" and not with_reference:
        lacking.append("the answers for stories that it did not score")
    if task == "tracking" and any(judged_topic(topic) != topic for topic in entry.outcome.topics):
        lacking.append("results from whole Nt=V training lists")
    return lacking


class _Answer(NamedTuple):
    accepted: bool
    score: float
    cluster: int = 0


_REJECTED = _Answer(False, NO_OUTPUT)


class _OutputWriter:
    """Makes the output files of one result. If the scorer would refuse them, it raises `Unsupported` first."""

    def __init__(self, entry: Entry) -> None:
        stream = entry.stream
        if stream.places is None:
            raise Unsupported(f"NIST output points into LDC's source files, which {stream.name} does not have")
        self._entry, self._ids = entry, stream.ids
        self._index = stream.indexed or Indexed()
        self._spans = [SourceSpan(*span) for span in stream.places]
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, span in enumerate(self._spans):
            self._rows[file_id(span.file)].append(row)
        # SGML has no boundary tables, and the scorer stops at a table without times if the index is of times.
        timed = self._index.pointer_type == "TIME"
        needs_reference = any(is_sgml(span.file) or (timed and span.end_second is None) for span in self._spans)
        self.reference = Reference(self._ids, self._spans, self._rows) if needs_reference else None
        self._pointer_type = "RECID" if needs_reference else self._index.pointer_type

    def files(self, task: str) -> NamedTexts:
        writers: dict[str, Any] = {
            "tracking": self._tracking,
            "detection": self._detection,
            "first-story": self._first_story,
        }
        if task not in writers:
            raise Unsupported(f"NIST output is written for tracking, detection and first-story runs, not for {task}")
        return writers[task](self._entry.outcome)

    def _detection(self, outcome: Clustering) -> NamedTexts:
        pairs = zip(outcome.clusters.tolist(), outcome.novelty.tolist(), strict=True)
        answers = {
            row: _Answer(True, -novelty, cluster + 1) for row, (cluster, novelty) in enumerate(pairs) if cluster >= 0
        }
        files = self._whole_stream()
        yield "detection.out", self._text(_DEFERRAL, self._pointer_type, files, answers, clustered=True)
        if self.reference:
            yield from self.reference.detection(outcome, files)

    def _first_story(self, trials: Trials) -> NamedTexts:
        """Answer every story if the run kept the answers, as the scorer may count topics that the run did not."""
        if EVERY_NOVELTY in trials.facts:
            answers = _answers(np.arange(len(self._spans)), trials.facts[EVERY_DECISION], trials.facts[EVERY_NOVELTY])
        else:
            answers = _answers(trials.stories, trials.accepted, trials.scores)
        files = self._whole_stream()
        yield "first-story.out", self._text(_DEFERRAL, self._pointer_type, files, answers)
        if self.reference:
            yield from self.reference.first_story(trials, files)

    def _tracking(self, trials: Trials) -> NamedTexts:
        nt, medium = self._entry.condition["nt"], self._entry.condition.get("medium", "all")
        if names := [topic for topic in trials.topics if not is_number(topic)]:
            raise Unsupported(f"NIST's scorer takes only topics that are numbers, not {some(map(quoted, names))}")
        if medium != "all" and any(map(self._index.listed, trials.topics)):
            raise Unsupported(
                f"the run kept only the {medium} scores, but NIST's scorer needs every file that the index lists. "
                "Run it with `medium: all`"
            )
        sources = {source_of(id) for id in self._rows}
        if medium != "all":
            sources = {source_of(file_id(self._spans[row].file)) for row in np.unique(trials.stories).tolist()}
        tested = {
            name: files
            for topic, name in enumerate(trials.topics)
            if (files := self._listed_files(name) or self._test_files(trials, topic, sources))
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
        """Return the files that the index lists for a topic, or for "" in detection. The scorer needs just those."""
        listed = self._index.listed(topic)
        if missing := [id for id in listed or () if id not in self._rows]:
            raise Unsupported(
                f"NIST's scorer needs every source file that the index lists, but the run left out {len(missing):,} "
                f"({some(missing, 2)}). Run it with no period, `sources` or `translated: false`, or shorten the index"
            )
        return listed

    def _test_files(self, trials: Trials, topic: int, sources: set[str]) -> list[str]:
        """List the files after the training stories, as NIST's index builder does. Some may hold no trial."""
        if TEST_START in trials.facts:
            start = trials.facts[TEST_START][topic]
        else:
            start = trials.stories[trials.of(topic)].min(initial=len(self._spans))
        return [id for id, rows in self._rows.items() if rows[-1] >= start and source_of(id) in sources]

    def _text(
        self, header: str, pointer_type: str, files: list[str], answers: dict[int, _Answer], *, clustered: bool = False
    ) -> str:
        """Format an output file. A record holds until the next, so a story with no answer gets an explicit NO."""
        system = file_label(self._entry.system) or "system"
        true_boundaries = "NO" if self._entry.condition.get("boundaries") == "automatic" else "YES"
        lines = [SIGNATURE, f"{system} {true_boundaries} {header} {pointer_type}"]
        for id in files:
            name = scorer_name(self._spans[self._rows[id][0]].file)
            records = [
                (pointer, answers.get(row, _REJECTED))
                for row in self._rows[id]
                if (pointer := self._pointer(row, pointer_type))
            ]
            for pointer, (accepted, score, cluster) in records or [("1", _REJECTED)]:
                record = f"{name} {pointer} {'YES' if accepted else 'NO'} {score!r}"
                lines.append(f"{cluster} {record}" if clustered else record)
        return "\n".join([*lines, ""])

    def _pointer(self, row: int, pointer_type: str) -> str | None:
        """Return where a story starts, or None if it takes up no tokens or no time."""
        span = self._spans[row]
        if pointer_type == "DOCNO":
            return self._ids[row]
        if pointer_type == "TIME":
            start = span.start_second or 0
            return str(start) if start < (span.end_second or 0) else None
        return str(span.first) if span.last else None


def _answers(rows: np.ndarray, accepted: np.ndarray, scores: np.ndarray) -> dict[int, _Answer]:
    return dict(zip(rows.tolist(), map(_Answer, accepted.tolist(), scores.tolist(), strict=True), strict=True))
