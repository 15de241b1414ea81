import pytest

from tdtlab.models.inquery import inquery_evidence, inquery_tf
from tdtlab.text.weighting import scaled_idf

from helpers import read


def test_belief_on_a_worked_example():
    """t 3, dl 100, avg_dl 200, C 1000 and df 10."""
    background = ["x " + "y " * 199] * 10 + ["y " * 200] * 990
    story, _ = read(["x x x " + "y " * 97], background)
    found = [story.weights(weighting)[0] for weighting in (inquery_tf, scaled_idf, inquery_evidence)]
    assert found == pytest.approx([0.705882, 0.666643, 0.682343 - 0.4], abs=1e-6)
