"""The trackers' answers to some stories, and the form in which a state stores them."""

import math
from collections.abc import Sequence
from compression import zstd
from typing import Self

import numpy as np
import orjson

from tdtlab.arrays import Bools, Floats
from tdtlab.news.state.planes import from_planes, planes_of

_MANY_TOPICS = 32
_SCORE, _COUNT_BYTES = np.dtype("<f8"), 4
_RECORD = np.dtype([("topic", "<i4"), ("score", _SCORE), ("accepted", "?")])


class TopicAnswers:
    """A score and a decision for each topic and story. The score is NaN where the topic was not being tracked."""

    def __init__(self, topics: int, stories: int) -> None:
        self.scores = np.full((topics, stories), np.nan)
        self.accepted = np.zeros((topics, stories), bool)
        self.terms: list[dict[str, str]] = [{} for _ in range(stories)]
        """For each story, the explanations of its matches and exclusions by topic."""

    def stored(self) -> list[bytes]:
        """For each story, a JSON line of explanations, and then a record for each topic that was being tracked.

        With many topics the whole is compressed, and the line is followed by `_packed_columns`.
        """
        if len(self.scores) >= _MANY_TOPICS:
            stories = zip(self.terms, self.scores.T, self.accepted.T, strict=True)
            return [zstd.compress(orjson.dumps(terms) + b"\n" + _packed_columns(*rest), 1) for terms, *rest in stories]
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
                scores, accepted = _unpacked_columns(packed)
                answers.scores[: len(scores), row], answers.accepted[: len(scores), row] = scores, accepted
            answers.terms[row] = orjson.loads(terms)
        return answers


def _packed_columns(scores: Floats, accepted: Bools) -> bytes:
    """The number of topics, a bit for each decision, a bit for each score that is not 0, and those scores."""
    is_scored = scores != 0
    bits = np.packbits([accepted, is_scored])
    return len(scores).to_bytes(_COUNT_BYTES) + bits.tobytes() + planes_of(scores[is_scored].astype(_SCORE))


def _unpacked_columns(packed: bytes) -> tuple[Floats, Bools]:
    topics = int.from_bytes(packed[:_COUNT_BYTES])
    bits = np.frombuffer(packed, np.uint8, math.ceil(2 * topics / 8), _COUNT_BYTES)
    accepted, is_scored = np.unpackbits(bits, count=2 * topics).view(bool).reshape(2, topics)
    scores = np.zeros(topics)
    scores[is_scored] = from_planes(packed[_COUNT_BYTES + len(bits) :], _SCORE)
    return scores, accepted
