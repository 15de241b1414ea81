"""`score`: scoring any system's output by NIST's rules."""

import os
from pathlib import Path
from typing import Any

from tdtlab.corpus.loading import read_corpus
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.spec import CorpusSpec
from tdtlab.corpus.tables import path_of
from tdtlab.errors import InputError, unknown
from tdtlab.exchange.labelled_tables import read_scored
from tdtlab.exchange.nist_reader import SystemOutput, named_versions, score_outputs
from tdtlab.exchange.scorecard import Scorecard
from tdtlab.scoring.cost import TDT2, TDT3, Costs
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.stored import read_outcome
from tdtlab.storage import DAMAGED

PathLike = str | os.PathLike[str]
NAMED_COSTS = {"tdt3": TDT3, "tdt2": TDT2._replace(normalised=True)}


def score(
    path: Any,
    costs: str | tuple[float, float, float] = "tdt3",
    *,
    corpus: PathLike | Corpus | None = None,
    index: PathLike | None = None,
) -> Scorecard:
    """Score any system's output by NIST's rules.

    Args:
        path: A table of trials or of clusters with their labels, as a file, a frame or a list; a file of a run
            folder's scores; or a file or folder of NIST system output.
        costs: "tdt3", "tdt2", or (Cmiss, Cfa, Ptarget).
        corpus: The LDC corpus with the labels, which NIST output needs.
        index: An index or control file that NIST output is held to.

    >>> card = tdtlab.score(tdtlab.detect("demo", method="single-link", set={"theta": 0.1}))
    >>> round(card.to_dict()["bcubed_f1"], 2)
    0.95
    """
    if isinstance(costs, str) and costs.lower() not in NAMED_COSTS:
        raise InputError(unknown("costs", costs, NAMED_COSTS))
    chosen = NAMED_COSTS[costs.lower()] if isinstance(costs, str) else Costs(*costs[:3])
    if not (0 < chosen.c_miss < float("inf") and 0 < chosen.c_fa < float("inf") and 0 < chosen.p_target < 1):
        raise InputError(
            f"found the costs {chosen.c_miss, chosen.c_fa, chosen.p_target}, but Cmiss and Cfa should be above 0, "
            "and Ptarget between 0 and 1"
        )
    if not (file := path_of(path)):
        return Scorecard("the output", read_scored(path), chosen)
    if file.suffix != ".npz":
        return Scorecard(file.name, _nist_outcome(file, corpus, index) or read_scored(file), chosen)
    try:
        return Scorecard(file.name, read_outcome(file)[0], chosen)
    except DAMAGED as error:
        raise InputError(f"{file} is not a file of scores from a run folder: {error}") from None


def _nist_outcome(path: Path, corpus: PathLike | Corpus | None, index: PathLike | None) -> Outcome | None:
    """Score a file or folder of NIST system output. Return None for a file of another kind."""
    paths = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    outputs = [output for file in paths if (output := SystemOutput.read(file))]
    if not outputs:
        if corpus or path.is_dir():
            raise InputError(f"{path} holds no NIST system output, whose header is like `demo YES 4 20001 RECID`")
        return None
    if corpus is None:
        raise InputError(f"{path} is NIST system output, which holds no labels. Name the LDC corpus with --corpus")
    if not isinstance(corpus, Corpus):
        spec = CorpusSpec.checked({"path": os.fspath(corpus), "index": os.fspath(index) if index else None})
        corpus = read_corpus(spec, versions=None if index else named_versions(outputs))
    return score_outputs(outputs, corpus)
