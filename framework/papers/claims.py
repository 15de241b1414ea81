"""A paper's claims, tested on our results.

A claim is about the ratio of one figure to another. Its verdict comes from the ratio's 95% bootstrap interval.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tdtlab.results.entries import MARKS, SIMULATED, Entry, setting_in_words
from tdtlab.results.results import Results
from tdtlab.results.views.comparison_table import number
from tdtlab.scoring.cost import ratio
from tdtlab.scoring.measures import measure_named
from tdtlab.scoring.significance import Interval, interval
from tdtlab.settings.describing import as_yaml, has_values
from tdtlab.settings.parameters import Options, Parameter

SEEN, NOT_SEEN, INCONCLUSIVE, MIXED, NO_VERDICT = (
    "seen here",
    "not seen on this data",
    "inconclusive",
    "mixed",
    "no verdict",
)
_LITTLE = 0.1
_USELESS = 0.9
"""A system that costs this share of what rejecting everything costs, or more, is no better than that."""
_FEWEST_TOPICS = 5
_DIGITS = 3
RULES = (
    "A ratio is that of two figures, with its 95% bootstrap interval over topics. What is expected is the paper's "
    "ratio or, where it gives none, a direction. A claim that a figure is lower or higher is seen if the interval is "
    "all on that side of 1 and reaches past half the published effect (its square root, or 1 if none is published); it"
    " is not seen if no part of the interval does; otherwise it is inconclusive.",
    "A claim of little change is seen if the interval lies within 0.9 to 1.1, and not seen if it lies wholly outside. "
    "A count or a tuned value has no interval, and is judged as it stands.",
    "There is no verdict on simulated broadcasts; where both sides cost over 90% of what rejecting everything costs; "
    "where they are scored on different topics, or on fewer than five; or where a sweep zigzags, by turning twice or "
    "more in steps of over half the difference between the two sides.",
    "Overall, a claim is mixed if it is seen on one set and not seen on another. Otherwise it is seen, or not seen, if"
    " at least half the sets that have a verdict say so, and inconclusive if fewer do.",
)


class Claim(Options):
    says: str
    measure: str
    system: str
    where: dict[str, Any] = Parameter({}, "The conditions of the system's row.")
    against: dict[str, Any] = Parameter(..., "How the other row differs: by `system`, or by conditions.")
    expect: Literal["lower", "higher", "similar"]
    published: float | None = Parameter(None, "The ratio in the paper, where it gives one.", above=0)

    @property
    def rows(self) -> str:
        """The two rows whose figures are divided."""
        own = {"system": self.system} | self.where
        return " over ".join(
            ", ".join(value if key == "system" else setting_in_words(key, value) for key, value in keys.items())
            for keys in (own, own | self.against)
        )


class Finding(NamedTuple):
    claim: Claim
    corpus: str
    figure: float | None
    against: float | None
    ratio: float | None
    interval: Interval | None
    verdict: str
    signs: str

    @property
    def figures(self) -> str:
        measure = self.claim.measure
        return f"{measure} {number(self.figure, measure)} against {number(self.against, measure)}"

    @property
    def effect(self) -> str:
        if self.ratio is None:
            return "undefined"
        return f"{self.ratio:.3f}{self.signs}" + (" ({:.3f} to {:.3f})".format(*self.interval) if self.interval else "")


def findings(claim: Claim, results: Results) -> Iterator[Finding]:
    """Test the claim on each corpus that has both of its rows. It is judged on the figures as they are printed."""
    for corpus in dict.fromkeys(entry.condition["corpus"] for entry in results.entries):
        keys = claim.where | {"system": claim.system, "corpus": corpus}
        entry, other = _entry(results, keys), _entry(results, keys | claim.against)
        if entry is None or other is None:
            continue
        top, bottom = (results.measurement(row, claim.measure).value for row in (entry, other))
        tops, bottoms = (results.samples(row, claim.measure) for row in (entry, other))
        value = top / bottom if top is not None and bottom else None
        bounds = None if tops is None or bottoms is None else interval(ratio(tops, bottoms))
        if obstacle := _obstacle(claim, results, keys, entry, other):
            verdict = f"{NO_VERDICT} ({obstacle})"
        elif value is None:
            verdict = INCONCLUSIVE
        else:
            verdict = judge(claim, Interval(*(round(end, _DIGITS) for end in bounds or (value, value))))
        marks = {*entry.marks, *other.marks} - {SIMULATED}
        signs = "".join(sign for mark, (sign, _) in MARKS.items() if mark in marks)
        yield Finding(claim, corpus, top, bottom, value, bounds, verdict, signs)


def _obstacle(claim: Claim, results: Results, keys: dict[str, Any], entry: Entry, other: Entry) -> str:
    """Why two rows cannot test a claim, if they cannot."""
    figures = np.array([results.measurement(row, claim.measure).value for row in (entry, other)], float)
    rejecting = (measure_named(claim.measure).costs or results.costs).of(1, 0)
    if SIMULATED in {*entry.marks, *other.marks}:
        return "simulated"
    if list(entry.outcome.topics) != list(other.outcome.topics):
        return "different topics"
    if entry.outcome.errors(results.costs).defined.sum() < _FEWEST_TOPICS:
        return "too few topics"
    if claim.measure.endswith("cost") and (figures > _USELESS * rejecting).all():
        return "no better than rejecting all"
    swept = (_sweep(results, keys, key, claim.measure) for key in claim.against if key != "system")
    return "zigzag" if any(zigzags(each, abs(figures[0] - figures[1]) / 2) for each in swept) else ""


def _sweep(results: Results, keys: dict[str, Any], key: str, measure: str) -> list[float]:
    """The figure at each value of a condition, the lowest first, if those are numbers."""
    rows = _entries(results, {name: value for name, value in keys.items() if name != key})
    if not all(isinstance(row.condition[key], int | float) for row in rows):
        return []
    figures = (results.measurement(row, measure).value for row in sorted(rows, key=lambda row: row.condition[key]))
    return [figure for figure in figures if figure is not None]


def zigzags(figures: Sequence[float], least_step: float) -> bool:
    steps = np.diff(figures)
    return bool(np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > least_step]))) >= 2)


def judge(claim: Claim, bounds: Interval) -> str:
    """Apply `RULES` to the interval of the claim's ratio."""
    low, high = bounds
    half_effect = (claim.published or 1) ** 0.5
    ruled_out, shown = {
        "lower": (low >= half_effect, high < 1),
        "higher": (high <= half_effect, low > 1),
        "similar": (high < 1 - _LITTLE or low > 1 + _LITTLE, low >= 1 - _LITTLE and high <= 1 + _LITTLE),
    }[claim.expect]
    if ruled_out:
        return NOT_SEEN
    return SEEN if shown else INCONCLUSIVE


def overall(verdicts: Sequence[str]) -> str:
    """One verdict from those on each set."""
    counts = Counter(verdict for verdict in verdicts if not verdict.startswith(NO_VERDICT))
    if not counts:
        return NO_VERDICT
    if counts[SEEN] and counts[NOT_SEEN]:
        return MIXED
    return next((each for each in (SEEN, NOT_SEEN) if 2 * counts[each] >= counts.total()), INCONCLUSIVE)


def _entries(results: Results, keys: dict[str, Any]) -> list[Entry]:
    return [entry for entry in results.entries if has_values(entry.condition | {"system": entry.system}, keys)]


def _entry(results: Results, keys: dict[str, Any]) -> Entry | None:
    if len(matching := _entries(results, keys)) > 1:
        raise ValueError(f"the claim's conditions {as_yaml(keys)} leave {len(matching)} rows")
    return matching[0] if matching else None
