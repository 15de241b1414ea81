"""The pairs of stories that link detection judges. The sampling is that of TDT3eval's index builder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tdtlab.arrays import Ints
from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.model import Split, sha256
from tdtlab.errors import InputError, quoted, some
from tdtlab.scoring.output_tables import read_output_table
from tdtlab.tasks.topic_splits import scorable

_LINK_KEY = re.compile(r"\s*#\s*LINK_DETECTION")
_CANDIDATES = 200
"""How many candidate pairs are tried for each non-target that is wanted."""


class Pair(NamedTuple):
    topic: str
    earlier: int
    later: int
    linked: bool


def sampled_pairs(split: Split, targets: int, non_targets: int, seed: int) -> Iterator[Pair]:
    """Each topic has its own draws, so its pairs do not depend on which other topics are scored."""
    stream, members = split.stream, defaultdict(list)
    for row, story in enumerate(stream.stories):
        if story.news and not story.brief and len(story.cluster_topics) == 1:
            members[story.cluster_topics[0]].append(row)
    days = np.zeros(len(stream)) if stream.days is None else stream.days
    for topic, listed in members.items():
        if len(listed) < 2 or (split.clustered_topics is not None and topic not in split.clustered_topics):
            continue
        rows, random = np.array(listed), np.random.default_rng([seed, int(sha256(topic), 16)])
        first, second = _candidates(rows, rows, 4 * targets, random)
        for pair in np.flatnonzero(first < second)[:targets]:
            yield Pair(topic, first[pair], second[pair], True)
        others = np.setdiff1d(np.flatnonzero(scorable(stream, topic)), stream.topic_rows[topic])
        own, other = _candidates(rows, others, _CANDIDATES * non_targets, random)
        # Without this, time alone would tell most pairs apart.
        kept = random.random(len(own)) < (1 + 0.7 * np.abs(days[own] - days[other])) ** -0.96
        for pair in np.flatnonzero(kept)[:non_targets]:
            yield Pair(topic, min(own[pair], other[pair]), max(own[pair], other[pair]), False)


def listed_pairs(given: Any, split: Split) -> tuple[list[Pair], list[str]]:
    """The given pairs that belong to the split, and notes on the rest. With no column of topics, they count as one."""
    table = read_output_table(
        _nist_key(given) or given, ("story1", "story2", "truth"), optional=["topic"], name="pairs"
    )
    stream, scored, values = split.stream, split.clustered_topics, table.values
    if scored is not None and "topic" not in values:
        raise InputError(f"{table.source.name} needs a column `topic`, since the splits go by topic")
    position = {story.id: row for row, story in enumerate(stream.stories)}
    pairs, absent = [], []
    for row, ids in enumerate(zip(values["story1"], values["story2"], strict=True)):
        topic = values["topic"][row] if "topic" in values else "all pairs"
        if ids[0] == ids[1]:
            raise InputError(f"{table.where(row)}: the story {quoted(ids[0])} is paired with itself")
        if lacking := [id for id in ids if id not in position]:
            absent.append(lacking[0])
        elif scored is None or topic in scored:
            earlier, later = sorted(position[id] for id in ids)
            pairs.append(Pair(topic, earlier, later, values["truth"][row]))
    if not absent:
        return pairs, []
    examples = some(map(quoted, dict.fromkeys(absent)), 3)
    problem = f"{len(absent):,} of the {len(table.numbers):,} pairs have a story that this split lacks ({examples})"
    if not pairs:
        raise InputError(f"{table.source.name}: {problem}. Its ids look like {quoted(stream.stories[0].id)}")
    return pairs, [f"{problem}, and are not scored"]


def _candidates(ones: Ints, others: Ints, most: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Distinct pairs of a story from each list, in random order."""
    drawn = random.choice(len(ones) * len(others), min(most, len(ones) * len(others)), replace=False)
    return ones[drawn % len(ones)], others[drawn // len(ones)]


def _nist_key(source: Any) -> list[dict[str, str]] | None:
    """The pairs of NIST's link key, whose lines are `FILE:STORY FILE:STORY TARGET|NONTARGET|OTHER TOPIC`."""
    if not isinstance(source, Path) or not _LINK_KEY.match(text := read_text(source)):
        return None
    pairs = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.partition("#")[0].split()
        if fields and (len(fields) != 4 or fields[2].upper() not in {"TARGET", "NONTARGET", "OTHER"}):
            raise InputError(
                f"{source}, line {number}: found {quoted(line)}, but expected two stories, TARGET, NONTARGET or "
                "OTHER, and a topic. An index has no answers: give the key"
            )
        if fields and fields[2].upper() != "OTHER":
            first, second = (field.rpartition(":")[2] for field in fields[:2])
            pairs.append({"story1": first, "story2": second, "truth": fields[2], "topic": fields[3]})
    return pairs
