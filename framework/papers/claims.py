"""A paper's claims, tested on our results.

A claim is about the ratio of one figure to another. Its verdict comes from the ratio's 95% bootstrap interval.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from tdtlab.results.entries import LOOKS_AHEAD, SIMULATED, TUNED_HERE, Entry
from tdtlab.results.results import Results
from tdtlab.scoring import significance
from tdtlab.scoring.cost import ratio
from tdtlab.scoring.significance import Interval
from tdtlab.settings.describing import as_yaml, has_values
from tdtlab.settings.parameters import Options, Parameter

SEEN, NOT_SEEN, INCONCLUSIVE, NO_VERDICT = (
    "seen here",
    "not seen on this data",
    "inconclusive",
    "no verdict (simulated)",
)
LITTLE = 1.1
RULES = (
    "Each figure is a ratio, with its 95% bootstrap interval over topics. A claim that a figure is lower or higher is "
    "seen if the interval is all on that side of 1 and reaches at least half the published effect (its square root); "
    "it is not seen if the interval rules that out; otherwise it is inconclusive.",
    "A claim of little change is seen if the interval lies within 10% of 1, and not seen if it lies wholly outside. "
    "A count or a tuned value has no interval, and is judged as it stands.",
)


class Claim(Options):
    says: str
    measure: str
    system: str
    where: dict[str, Any] = Parameter({}, "The conditions of the system's row.")
    against: dict[str, Any] = Parameter(..., "How the other row differs: by `system`, or by conditions.")
    expect: Literal["lower", "higher", "similar"]
    published: float | None = Parameter(None, "The ratio in the paper, where it gives one.", above=0)


class Finding(NamedTuple):
    claim: Claim
    corpus: str
    ratio: float | None
    interval: Interval | None
    verdict: str
    signs: str

    @property
    def effect(self) -> str:
        if self.ratio is None:
            return "undefined"
        return f"{self.ratio:.2f}{self.signs}" + (" ({:.2f} to {:.2f})".format(*self.interval) if self.interval else "")


def findings(claim: Claim, results: Results) -> Iterator[Finding]:
    """The claim on each corpus that could carry both of its rows."""
    for corpus in dict.fromkeys(entry.condition["corpus"] for entry in results.entries):
        own = claim.where | {"system": claim.system, "corpus": corpus}
        rows = [_row(results, keys) for keys in (own, own | claim.against)]
        if rows[0] is None or rows[1] is None:
            continue
        entries = rows[0], rows[1]
        top, bottom = (results.measurement(entry, claim.measure) for entry in entries)
        samples = [results.samples(entry, claim.measure) for entry in entries]
        value = top.value / bottom.value if top.value is not None and bottom.value else None
        interval = (
            None if samples[0] is None or samples[1] is None else significance.interval(np.asarray(ratio(*samples)))
        )
        marks = {mark for entry in entries for mark in entry.marks}
        verdict = (
            NO_VERDICT
            if SIMULATED in marks
            else INCONCLUSIVE
            if value is None
            else judge(claim, interval or Interval(value, value))
        )
        yield Finding(
            claim, corpus, value, interval, verdict, "‡" * (TUNED_HERE in marks) + "§" * (LOOKS_AHEAD in marks)
        )


def judge(claim: Claim, interval: Interval) -> str:
    low, high = interval
    if claim.expect == "similar":
        return (
            SEEN
            if low >= 1 / LITTLE and high <= LITTLE
            else NOT_SEEN
            if high < 1 / LITTLE or low > LITTLE
            else INCONCLUSIVE
        )
    half = (claim.published or 1) ** 0.5
    if claim.expect == "lower":
        return NOT_SEEN if low >= half else SEEN if high < 1 else INCONCLUSIVE
    return NOT_SEEN if high <= half else SEEN if low > 1 else INCONCLUSIVE


def _row(results: Results, keys: dict[str, Any]) -> Entry | None:
    found = [entry for entry in results.entries if has_values(entry.condition | {"system": entry.system}, keys)]
    if len(found) > 1:
        raise ValueError(f"the claim's conditions {as_yaml(keys)} leave {len(found)} rows")
    return found[0] if found else None
