import pytest

import tdtlab
from tdtlab.papers.claims import (
    INCONCLUSIVE,
    MIXED,
    NO_VERDICT,
    NOT_SEEN,
    SEEN,
    Claim,
    findings,
    judge,
    overall,
    zigzags,
)
from tdtlab.scoring.significance import Interval


@pytest.mark.parametrize(
    ("expect", "published", "interval", "verdict"),
    [
        ("lower", 0.49, (0.4, 0.9), SEEN),
        ("lower", 0.49, (0.75, 0.9), NOT_SEEN),
        ("lower", 0.49, (0.6, 1.1), INCONCLUSIVE),
        ("lower", None, (0.98, 0.99), SEEN),
        ("lower", None, (1, 1), NOT_SEEN),
        ("higher", 4, (1.5, 1.9), NOT_SEEN),
        ("higher", 4, (1.5, 2.1), SEEN),
        ("similar", None, (0.95, 1.05), SEEN),
        ("similar", None, (0.8, 1.05), INCONCLUSIVE),
        ("similar", None, (1.2, 1.5), NOT_SEEN),
    ],
)
def test_verdicts(expect, published, interval, verdict):
    claim = Claim(says="", measure="cost", system="A", against={}, expect=expect, published=published)
    assert judge(claim, Interval(*interval)) == verdict


@pytest.mark.parametrize(
    ("verdicts", "verdict"),
    [
        ([SEEN, SEEN, SEEN, NOT_SEEN], MIXED),
        ([SEEN, INCONCLUSIVE, f"{NO_VERDICT} (zigzag)"], SEEN),
        ([NOT_SEEN, INCONCLUSIVE], NOT_SEEN),
        ([SEEN, INCONCLUSIVE, INCONCLUSIVE], INCONCLUSIVE),
        ([f"{NO_VERDICT} (simulated)"], NO_VERDICT),
    ],
)
def test_overall_verdicts(verdicts, verdict):
    assert overall(verdicts) == verdict


def test_a_valley_or_a_ripple_is_no_zigzag():
    assert zigzags([0.3, 0.2, 0.35, 0.2], 0.05)
    assert not zigzags([0.4, 0.3, 0.2, 0.3], 0.05)
    assert not zigzags([0.4, 0.3, 0.31, 0.2], 0.05)


def finding(systems, conditions, splits=None, **claim):
    experiment = {"task": "tracking", "corpus": "demo", "systems": systems, "conditions": conditions}
    results = tdtlab.run(experiment | {"splits": splits or {}})
    (found,) = findings(Claim(says="", measure="cost", system="A", expect="lower", **claim), results)
    return found


def test_a_finding_names_its_figures():
    found = finding({"A": "cosine", "B": {"method": "cosine", "threshold": 1}}, {}, against={"system": "B"})
    assert (found.verdict, found.figures) == (SEEN, f"cost {found.figure:.4f} against 1.0000")


def test_two_systems_that_reject_everything_get_no_verdict():
    deaf = {"method": "cosine", "threshold": 1}
    found = finding({"A": deaf, "B": deaf}, {}, against={"system": "B"})
    assert found.verdict == f"{NO_VERDICT} (no better than rejecting all)"


def test_different_topics_get_no_verdict():
    found = finding({"A": "cosine"}, {"candidates": [4, 6]}, where={"candidates": 4}, against={"candidates": 6})
    assert found.verdict == f"{NO_VERDICT} (different topics)"


def test_a_few_topics_get_no_verdict():
    systems = {"A": "cosine", "B": {"method": "cosine", "threshold": 1}}
    found = finding(systems, {}, {"test": {"topics": ["measles", "varn-flood"]}}, against={"system": "B"})
    assert (found.verdict, found.claim.rows) == (f"{NO_VERDICT} (too few topics)", "A over B")
