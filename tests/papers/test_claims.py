import pytest

from tdtlab.papers.claims import INCONCLUSIVE, NOT_SEEN, SEEN, Claim, judge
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
