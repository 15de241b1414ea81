"""A paper's claims, tested on our results.

A claim is about the ratio of one figure to another. Its verdict comes from the ratio's 95% bootstrap interval.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from tdtlab.results.entries import MARKS, SIMULATED, Entry
from tdtlab.results.results import Results
from tdtlab.scoring.cost import ratio
from tdtlab.scoring.significance import Interval, interval
from tdtlab.settings.describing import as_yaml, has_values
from tdtlab.settings.parameters import Options, Parameter

SEEN, NOT_SEEN, INCONCLUSIVE, NO_VERDICT = (
    "seen here",
    "not seen on this data",
    "inconclusive",
    "no verdict (simulated)",
)
_LITTLE = 1.1
"""The largest ratio that counts as little change."""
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
    """Test the claim on each corpus that has both of its rows."""
    for corpus in dict.fromkeys(entry.condition["corpus"] for entry in results.entries):
        keys = claim.where | {"system": claim.system, "corpus": corpus}
        entry, other = _entry(results, keys), _entry(results, keys | claim.against)
        if entry is None or other is None:
            continue
        top, bottom = (results.measurement(row, claim.measure).value for row in (entry, other))
        tops, bottoms = (results.samples(row, claim.measure) for row in (entry, other))
        value = top / bottom if top is not None and bottom else None
        bounds = None if tops is None or bottoms is None else interval(ratio(tops, bottoms))
        marks = {*entry.marks, *other.marks}
        if SIMULATED in marks:
            verdict = NO_VERDICT
        else:
            verdict = INCONCLUSIVE if value is None else judge(claim, bounds or Interval(value, value))
        signs = "".join(sign for mark, (sign, _) in MARKS.items() if mark in marks and mark != SIMULATED)
        yield Finding(claim, corpus, value, bounds, verdict, signs)


def judge(claim: Claim, bounds: Interval) -> str:
    """Apply `RULES` to the interval of the claim's ratio."""
    low, high = bounds
    half_effect = (claim.published or 1) ** 0.5
    ruled_out, shown = {
        "lower": (low >= half_effect, high < 1),
        "higher": (high <= half_effect, low > 1),
        "similar": (high < 1 / _LITTLE or low > _LITTLE, low >= 1 / _LITTLE and high <= _LITTLE),
    }[claim.expect]
    if ruled_out:
        return NOT_SEEN
    return SEEN if shown else INCONCLUSIVE


def _entry(results: Results, keys: dict[str, Any]) -> Entry | None:
    matching = [entry for entry in results.entries if has_values(entry.condition | {"system": entry.system}, keys)]
    if len(matching) > 1:
        raise ValueError(f"the claim's conditions {as_yaml(keys)} leave {len(matching)} rows")
    return matching[0] if matching else None
