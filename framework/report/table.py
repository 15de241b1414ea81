"""A table of text, and its forms for terminals, Markdown, LaTeX and HTML. In each, text stays text."""

import html
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest
from typing import Any, NamedTuple

from rich.cells import cell_len

from tdtlab.messages import one_line

_LONGEST_TEXT = 4000
_NARROWEST_WRAPPED = 28  # characters; rather than wrap a column any narrower, a table overflows
_GAP = "  "
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "‡": r"\ddag{}",
    "†": r"\dag{}",
    "§": r"\S{}",
    "¶": r"\P{}",
    "±": r"$\pm$",
    "▲": r"$\uparrow$",
    "▼": r"$\downarrow$",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}


class Cell(NamedTuple):
    text: str
    bold: bool = False
    marks: str = ""


class _Span(NamedTuple):
    """A heading over the columns from `first` up to `end`."""

    name: str
    first: int
    end: int


@dataclass(frozen=True)
class Table:
    """Rows of cells, in `sections`. A heading in `groups` spans the neighbouring columns that repeat it."""

    title: str
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[Cell]]]
    text_columns: int = 1
    """How many columns, from the left, hold words. The rest hold numbers, and are set to the right."""
    groups: Sequence[str] = ()
    legend: Sequence[str] = ()

    @classmethod
    def of(cls, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]], **more: Any) -> Table:
        more.setdefault("text_columns", len(header))
        return cls(title, header, [[[Cell(str(value)) for value in row] for row in rows]], **more)

    @property
    def rows(self) -> list[Sequence[Cell]]:
        return [row for section in self.sections for row in section]

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.html()

    def to_frame(self) -> Any:
        return data_frame(
            [dict(zip(self._flat_header(), (cell.text for cell in row), strict=True)) for row in self.rows]
        )

    def text(self, *, bold: bool = False, width: int = 100) -> str:
        """Plain text. Words are wrapped to fit `width`, but numbers are never cut. `bold` uses terminal codes."""
        # Numbers are padded to the longest marks in their column, so that their digits line up.
        mark_widths = [
            max((len(row[column].marks) for row in self.rows), default=0) if column >= self.text_columns else 0
            for column in range(len(self.header))
        ]

        def with_marks(row: Iterable[Cell]) -> list[Cell]:
            return [
                Cell(_clipped(cell.text) + cell.marks.ljust(size), bold and cell.bold)
                for cell, size in zip(row, mark_widths, strict=True)
            ]

        header = with_marks(map(Cell, self.header))
        sections = [list(map(with_marks, section)) for section in self.sections]
        widths = self._column_widths([header, *chain(*sections)], width)
        lines = [*textwrap.wrap(_clipped(self.title), width), ""] if self.title else []
        if self.groups:
            headings = (_ruled(name, _total_width(widths[first:end])) for name, first, end in self._spans())
            lines.append(_GAP.join(headings).rstrip())
        lines += self._lines(header, widths)
        for section in sections:
            lines.append("-" * _total_width(widths))
            for row in section:
                lines += self._lines(row, widths)
        notes = [line for note in self.legend for line in textwrap.wrap(_clipped(note), width, subsequent_indent="  ")]
        return "\n".join([*lines, "", *notes] if notes else lines)

    def markdown(self) -> str:
        rows = [
            [_markdown(name) for name in self._flat_header()],
            ["---" if column < self.text_columns else "---:" for column in range(len(self.header))],
            *([_markdown_cell(cell) for cell in row] for row in self.rows),
        ]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join(filter(None, [_markdown(self.title), body, *map(_markdown, self.legend)])) + "\n"

    def latex(self, label: str = "") -> str:
        """A `table` environment. It needs the booktabs package. With graphicx, one that is too wide is shrunk."""
        return self._render("table.tex", _latex, label=re.sub(r"[^A-Za-z0-9:._-]+", "-", label))

    def html(self) -> str:
        return self._render("table.html", lambda text: html.escape(one_line(text)))

    def _render(self, template: str, escape: Callable[[str], str], **more: str) -> str:
        from tdtlab.report.pages import render  # Jinja is slow to import, and a terminal does not need it

        return render(
            template, table=self, header=map(Cell, self.header), spans=list(self._spans()), escape=escape, **more
        )

    def _column_widths(self, rows: list[list[Cell]], width: int) -> list[int]:
        """Fit each column to its cells and its heading, then narrow the widest text columns until all fit `width`."""
        widths = [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
        for name, first, end in self._spans():
            widths[first] += max(0, cell_len(name) - _total_width(widths[first:end]))
        for _ in range(_total_width(widths) - width):
            widest = max(range(self.text_columns), key=widths.__getitem__, default=0)
            if widths[widest] > _NARROWEST_WRAPPED:
                widths[widest] -= 1
        return widths

    def _lines(self, row: list[Cell], widths: list[int]) -> Iterator[str]:
        """Lay out a row on as many lines as its wrapped cells need."""
        wrapped = [
            [cell.text] if cell_len(cell.text) <= size else textwrap.wrap(cell.text, size)
            for cell, size in zip(row, widths, strict=True)
        ]
        for texts in zip_longest(*wrapped, fillvalue=""):
            parts = []
            for column, text in enumerate(texts):
                padding = " " * (widths[column] - cell_len(text))
                styled = f"\x1b[1m{text}\x1b[0m" if row[column].bold else text
                parts.append(styled + padding if column < self.text_columns else padding + styled)
            yield _GAP.join(parts).rstrip()

    def _spans(self) -> Iterator[_Span]:
        end = 0
        for name, repeats in groupby(self.groups):
            first, end = end, end + len(list(repeats))
            yield _Span(name, first, end)

    def _flat_header(self) -> list[str]:
        return [
            f"{group} {name}".strip()
            for group, name in zip(self.groups or [""] * len(self.header), self.header, strict=True)
        ]


class ShownAsTable(ABC):
    """Printed, or shown in a notebook, as its table."""

    @abstractmethod
    def table(self) -> Table: ...

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def data_frame(rows: Sequence[dict[str, Any]]) -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("to_frame needs pandas: pip install pandas") from None
    return pandas.DataFrame(rows)


def _total_width(column_widths: list[int]) -> int:
    return sum(column_widths) + len(_GAP) * (len(column_widths) - 1)


def _ruled(heading: str, width: int) -> str:
    """Centre a heading, between dashes if there is room for them."""
    return f" {heading} ".center(width, "-") if heading and len(f"- {heading} -") <= width else heading.center(width)


def _clipped(text: str) -> str:
    """Cut text to one line of bounded length, since wrapping an unbroken word takes quadratic time."""
    return one_line(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + " …")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|$&~]|^[#+]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(text))


def _markdown_cell(cell: Cell) -> str:
    return (f"**{_markdown(cell.text)}**" if cell.bold else _markdown(cell.text)) + cell.marks


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text))
