"""The table of each topic's best matches."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tdtlab.messages import counted
from tdtlab.news.archive import Archive, iso_date
from tdtlab.news.tracking.findings import best_of_each_topic
from tdtlab.report.table import Cell, Table
from tdtlab.text.key_terms import excerpt

Reason = Callable[[int, int], str]
"""Says why a story matches a topic, given their numbers."""

_HEADLINE = 90  # characters


def match_title(matches: int, topics: int, stories: int) -> str:
    found = f"{counted(matches, 'match', 'matches')} for {counted(topics, 'topic')}"
    return f"{found} in {counted(stories, 'story', 'stories')}"


def match_table(
    title: str, archive: Archive, matches: np.ndarray, names: Mapping[int, str], shown: int, reason: Reason
) -> Table:
    """`names` has the topics in their order, by their numbers."""
    best = best_of_each_topic(matches, shown)
    rows: dict[int, list[dict[str, str]]] = {topic: [] for topic in names}
    with archive.opened():
        for number, topic, score, _ in best[np.argsort(-best["score"], kind="stable")].tolist():
            card = archive.card(number)
            row = {"score": f"{score:.3f}", "date": "" if card.day is None else iso_date(card.day), "id": card.id}
            rows[topic].append(row | {"headline": excerpt(card.headline, _HEADLINE), "terms": reason(number, topic)})
    has_terms = not len(best) or any(row["terms"] for each in rows.values() for row in each)
    header = [
        "topic (matches)",
        "score",
        *["date"] * (archive.days is not None),
        "id",
        "headline",
        *["terms"] * has_terms,
    ]
    counts = np.bincount(matches["topic"], minlength=max(names, default=0) + 1)
    sections = [_section(f"{name} ({counts[topic]:,})", rows[topic], header) for topic, name in names.items()]
    note = "The best of each topic are shown. --top N keeps the best N, and --strictness 1 drops weak ones."
    return Table(title, header, sections, len(header), legend=[note] * (len(matches) > len(best)) + archive.notes)


def _section(label: str, rows: Sequence[dict[str, str]], header: Sequence[str]) -> list[list[Cell]]:
    first, *others = rows or [{"headline": "no match"}]
    return [[Cell(row.get(name, "")) for name in header] for row in (first | {header[0]: label}, *others)]
