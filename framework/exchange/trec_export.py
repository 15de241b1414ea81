"""`write_trec`: exporting a finished run as TREC runs and qrels."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tdtlab import storage
from tdtlab.arrays import offsets
from tdtlab.corpus.segmentation import NO_OUTPUT
from tdtlab.exchange.exporting import entries_to_export
from tdtlab.messages import say
from tdtlab.report.owned_files import replacing_files
from tdtlab.results.results import Results
from tdtlab.scoring.clustering import Clustering, counted_stories, in_cluster
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.ranking import document_names, ranked, trec_name
from tdtlab.scoring.trials import Trials


def write_trec(
    run: str | os.PathLike[str] | Results, out: str | os.PathLike[str], *, systems: Sequence[str] = ()
) -> None:
    """Write three files for each system and condition: NAME.qrels, NAME.run and NAME.accepted.run.

    The first run ranks every trial, and the second has those that the system accepted. For a clustering, both have
    the cluster that each topic is mapped to.

    Args:
        run: A run folder, or results.
        out: The folder to write.
        systems: The systems to write, if not all.

    >>> tdtlab.write_trec(tdtlab.run("demo/tracking"), "trec", systems=["Cosine"])
    >>> sorted(path.suffix for path in Path("trec").glob("*nt-1*"))
    ['.qrels', '.run', '.run']
    """
    results, entries = entries_to_export(run, Path(out), systems)
    with replacing_files(Path(out)) as staging:
        for name, entry in entries.items():
            outcome = entry.outcome
            trials = outcome if isinstance(outcome, Trials) else _as_trials(outcome, results.costs)
            lines = _Lines(trials, entry.stream.ids, trec_name(entry.system))
            _write(staging / f"{name}.qrels", lines.qrels())
            _write(staging / f"{name}.run", lines.run(only_accepted=False))
            _write(staging / f"{name}.accepted.run", lines.run(only_accepted=True))
    say(f"Wrote {out}")


class _Lines:
    def __init__(self, trials: Trials, ids: Sequence[str], tag: str) -> None:
        self._trials, self._tag = trials, tag
        self._names, self._documents = document_names(trials, ids)

    def qrels(self) -> Iterator[str]:
        """A topic with no target is left out, since trec_eval would count it as 0 where we leave it out."""
        for topic, name in enumerate(map(trec_name, self._trials.topics)):
            own = self._trials.of(topic)
            if (targets := self._trials.targets[own]).any():
                for document, target in zip(self._documents[own].tolist(), targets.tolist(), strict=True):
                    yield f"{name} 0 {self._names[document]} {target:d}\n"

    def run(self, *, only_accepted: bool) -> Iterator[str]:
        for topic, name in enumerate(map(trec_name, self._trials.topics)):
            own = ranked(self._trials, topic, self._documents)
            own = own[self._trials.accepted[own]] if only_accepted else own
            listed = zip(self._documents[own].tolist(), self._trials.scores[own].tolist(), strict=True)
            for rank, (document, score) in enumerate(listed, 1):
                yield f"{name} Q0 {self._names[document]} {rank} {score!r} {self._tag}\n"


def _as_trials(found: Clustering, costs: Costs) -> Trials:
    """A trial for each topic and story, which is accepted if the story is in the topic's cluster."""
    rows, topics = np.flatnonzero(counted_stories(found)), found.scored_topics[:, None]
    accepted = in_cluster(found, found.mapping(costs)[topics])[:, rows].ravel()
    indptr, stories = offsets([len(rows)] * len(topics)), np.tile(rows, len(topics))
    targets = (topics == found.labels[rows]).ravel()
    return Trials(found.topics, indptr, stories, targets, np.where(accepted, 1.0, NO_OUTPUT), accepted)


def _write(path: Path, lines: Iterable[str]) -> None:
    with storage.replacing(path) as file:
        file.writelines(map(str.encode, lines))
