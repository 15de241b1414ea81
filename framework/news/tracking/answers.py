"""The trackers' answers to some stories, and the form in which a state stores them."""

from collections.abc import Sequence
from compression import zstd
from typing import Self

import numpy as np
import orjson

_MANY_TOPICS = 32
_RECORD = np.dtype([("topic", "<i4"), ("score", "<f8"), ("accepted", "?")])


class TopicAnswers:
    """A score and a decision for each topic and story. The score is NaN where the topic was not being tracked."""

    def __init__(self, topics: int, stories: int) -> None:
        self.scores = np.full((topics, stories), np.nan)
        self.accepted = np.zeros((topics, stories), bool)
        self.terms: list[dict[str, str]] = [{} for _ in range(stories)]
        """For each story, the explanations of its matches and exclusions by topic."""

    def stored(self) -> list[bytes]:
        """For each story, a JSON line of explanations, and then a record for each topic that was being tracked.

        With many topics, all their scores and then all their decisions follow the line, and the whole is compressed.
        """
        if len(self.scores) >= _MANY_TOPICS:
            columns = zip(self.terms, self.scores.T.astype("<f8", order="C"), self.accepted.T.copy(), strict=True)
            return [zstd.compress(b"".join([orjson.dumps(terms), b"\n", *rest]), 1) for terms, *rest in columns]
        table = np.empty(self.scores.T.shape, _RECORD)
        table["topic"] = np.arange(len(self.scores))
        table["score"], table["accepted"] = self.scores.T, self.accepted.T
        return [
            orjson.dumps(terms) + b"\n" + records[~np.isnan(records["score"])].tobytes()
            for terms, records in zip(self.terms, table, strict=True)
        ]

    @classmethod
    def from_stored(cls, topics: int, stored: Sequence[bytes]) -> Self:
        answers = cls(topics, len(stored))
        for row, answer in enumerate(stored):
            if answer.startswith(b"{"):
                terms, _, packed = answer.partition(b"\n")
                records = np.frombuffer(packed, _RECORD)
                answers.scores[records["topic"], row] = records["score"]
                answers.accepted[records["topic"], row] = records["accepted"]
            else:
                terms, _, packed = zstd.decompress(answer).partition(b"\n")
                count = len(packed) // 9
                answers.scores[:count, row] = np.frombuffer(packed, "<f8", count)
                answers.accepted[:count, row] = np.frombuffer(packed, bool, offset=8 * count)
            answers.terms[row] = orjson.loads(terms)
        return answers
