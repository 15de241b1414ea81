import numpy as np
import pytest

from tdtlab.corpus.segmentation import NO_OUTPUT, Segmentation


def test_majority_mapping_on_a_worked_example():
    """The story covers tokens 11 to 20, and records start at 1, 14 and 19."""
    mapping = Segmentation.of(np.array([[11.0, 21], [0, 0]]), np.array([[1.0, 14], [14, 19], [19, 99]]))
    scores, accepted = mapping.decisions(np.array([0.1, 0.9, 0.2]), np.array([False, True, False]))
    assert (scores.tolist(), accepted.tolist()) == (pytest.approx([0.52, NO_OUTPUT]), [True, False])
    every = np.ones(3, bool)
    assert mapping.clusters(np.array([7, 8, 9]), np.zeros(3), every).tolist() == [8, -1]
    assert mapping.clusters(np.array([7, 8, 7]), np.array([0.9, 0.1, 0.9]), every).tolist() == [7, -1]
    assert mapping.clusters(np.array([7, 8, 9]), np.zeros(3), np.array([True, False, True])).tolist() == [-1, -1]
