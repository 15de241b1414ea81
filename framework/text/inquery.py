"""The parameters of Inquery's belief and threshold model, which trackers and detectors share."""

from typing import Any, Literal

import numpy as np

from tdtlab.arrays import Floats, read_only
from tdtlab.interfaces import Method, Need
from tdtlab.parameters import Parameter
from tdtlab.text.block import Block, Weighting
from tdtlab.text.weighting import inquery_evidence, inquery_evidence_without_idf

_BETAS = (0, 3e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01)


def Beta(*, decides: bool = False) -> Any:
    return Parameter(
        0.0, "How much a threshold rises with each tick of the clock.", at_least=0, tune=_BETAS, decides=decides
    )


class InqueryModel(Method):
    beta: float = Beta()
    clock: Literal["days", "stories"] = Parameter("days", "What beta counts. Undated streams need stories.")
    idf: bool = Parameter(True, "Weight the terms of stories by idf.")

    @property
    def evidence(self) -> Weighting:
        return inquery_evidence if self.idf else inquery_evidence_without_idf

    def times(self, stories: Block) -> Floats:
        """The clock's reading at each story."""
        if self.clock == "stories":
            return read_only(stories.numbers.astype(float))
        return read_only(np.zeros(len(stories))) if stories.days is None else stories.days

    def needs(self) -> dict[Need, str]:
        timed = self.beta and self.clock == "days"
        own: dict[Need, str] = {"times": "beta (with `clock: stories` it needs no times)"} if timed else {}
        return super().needs() | own
