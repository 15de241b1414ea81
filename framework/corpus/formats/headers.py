"""Finding the header of a table of stories, or that it has none."""

from collections.abc import Callable, Sequence

from tdtlab.corpus.columns import has_text, match_fields, names_fields, position
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.times import looks_like_date

HEADER_WITHIN_LINES = 50

HeaderTest = Callable[[Sequence[str]], int]
"""How many known columns a row names, or 0 if it cannot be the header."""


def header_test(layout: Layout) -> HeaderTest:
    def known_columns(cells: Sequence[str]) -> int:
        fields = match_fields(dict.fromkeys(cells), layout)
        longest = max((len(cell.split()) for cell in cells), default=0)
        # "Title, My export" above the header names one column, and so does a story whose source is "Tweet".
        only_a_label = fields.keys() == {"title"} and longest > 2
        is_a_story = len(fields) == 1 and "text" not in layout.columns and any(map(looks_like_date, cells))
        return 0 if only_a_label or is_a_story or not has_text(fields, layout) else len(fields)

    return known_columns


def highest_position(layout: Layout) -> int:
    """Return the highest of the numbers that name columns, or 0."""
    return max(map(position, layout.columns.values()), default=0)


def story_header(rows: Sequence[Sequence[str]], layout: Layout) -> tuple[list[str], int] | None:
    """Return the names of a table's columns, and how many of its first rows come before the stories.

    Where columns are named by number, the table may have no header, and then its names are empty.
    """
    test, needed = header_test(layout), highest_position(layout)
    for number, row in enumerate(rows):
        cells = [cell.strip() for cell in row]
        if not needed and test(cells):
            return cells, number + 1
        # A title above the table fills one cell.
        is_whole = len(cells) >= needed or names_fields(cells) > 1
        if needed and is_whole and sum(map(bool, cells)) >= min(2, len(cells)):
            return (cells, number + 1) if _is_header(cells, layout) else ([""] * len(cells), number)
    return None


def _is_header(cells: list[str], layout: Layout) -> bool:
    """Judge the first whole row of a table whose columns are named by number. In doubt, it is a story."""
    filled = list(filter(None, cells))
    if len(filled) > 1 and filled == [str(number) for number in range(len(filled))]:  # as pandas numbers columns
        return True
    if any(len(cell.split()) > 4 or cell[:1].isdigit() for cell in cells):
        return False
    has_time = 0 < position(layout.columns.get("time", "")) <= len(cells)
    is_named = any(name in cells for name in layout.columns.values())
    return bool(names_fields(cells)) or is_named or (has_time and not any(map(str.isdigit, "".join(cells))))
