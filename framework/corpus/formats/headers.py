"""Finding the header of a table of stories, or that it has none."""

from collections.abc import Callable, Sequence

from tdtlab.corpus.columns import has_text, match_fields, names_fields, position
from tdtlab.corpus.spec import Layout

HEADER_WITHIN_LINES = 50

HeaderTest = Callable[[Sequence[str]], int]
"""How many known columns a row names, or 0 if it cannot be the header."""


def header_test(layout: Layout) -> HeaderTest:
    named = {field: name for field, name in layout.columns.items() if not position(name)}
    by_name = layout.model_copy(update={"columns": named})

    def known_columns(cells: Sequence[str]) -> int:
        if len(named) < len(layout.columns):  # then a row of stories is no header, even if its source is "Tweet"
            is_numbered = len(cells) > 1 and "".join(cells) in {
                "".join(map(str, range(len(cells) - n))) for n in (0, 1)
            }
            is_prose = any(len(cell.split()) > 4 for cell in cells)
            return 0 if is_prose or len(cells) < highest_position(layout) else names_fields(cells) or is_numbered
        fields = match_fields(dict.fromkeys(cells), by_name)
        # "Title, My export" above the header names one column, but its other cell is no column name.
        only_a_label = fields.keys() == {"title"} and any(len(cell.split()) > 2 for cell in cells)
        is_a_story = any(len(cell.split()) > 8 for cell in cells) and len(fields) == 1 and not named
        return 0 if only_a_label or is_a_story or not has_text(fields, layout) else len(fields)

    return known_columns


def highest_position(layout: Layout) -> int:
    """Return the highest of the numbers that name columns, or 0."""
    return max(map(position, layout.columns.values()), default=0)


def story_header(rows: Sequence[Sequence[str]], layout: Layout) -> tuple[list[str], int] | None:
    """Return the names of a table's columns, and how many of its first rows come before the stories.

    Where columns are named by number, the table may have no header, and then its names are empty.
    """
    test = header_test(layout)
    for number, row in enumerate(rows, 1):
        if test(row):
            return list(row), number
    if not (needed := highest_position(layout)):
        return None
    time = position(layout.columns.get("time", ""))
    for number, row in enumerate(rows):
        # A title above the table fills one cell, and a header in another language has no digit in the time's column.
        is_title = len(row) > 1 and sum(map(bool, row)) < 2
        if len(row) >= needed and any(row) and not is_title:
            if time and row[time - 1] and not any(map(str.isdigit, row[time - 1])):
                return list(row), number + 1
            return [""] * len(row), number
    return None
