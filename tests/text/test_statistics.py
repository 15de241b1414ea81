import pytest

from helpers import read


@pytest.mark.parametrize(
    ("statistics", "df", "sizes"),
    [("fixed", [1, 0, 0], [1, 1]), ("incremental", [2, 1, 2], [2, 3]), ("whole-file", [2, 2, 2], [3, 3])],
)
def test_statistics_are_those_known_on_arrival(statistics, df, sizes):
    stream, _ = read(["a b", "b"], ["a"], statistics)
    assert (stream.df.tolist(), stream.totals[:, 0].tolist()) == (df, sizes)
