"""A table of text, and its forms for terminals, Markdown, LaTeX and HTML. In each, text stays text."""

import html
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from rich.cells import cell_len

from tdtlab.messages import one_line

_LONGEST_TEXT = 4000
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
    "▲": r"$\uparrow$",
    "▼": r"$\downarrow$",
}
_LATEX |= {sign: "\\" + sign for sign in "&%$#_{}"}


class Cell(NamedTuple):
    text: str
    bold: bool = False
    marks: str = ""


@dataclass(frozen=True)
class Table:
    """`sections` are groups of rows. A heading in `groups` spans the neighbouring columns that repeat it."""

    title: str
    header: Sequence[str]
    sections: Sequence[Sequence[Sequence[Cell]]]
    text_columns: int = 1
    """How many columns, from the left, hold words. The rest hold numbers, and are set to the right."""
    groups: Sequence[str] = ()
    legend: Sequence[str] = field(default_factory=list)

    @classmethod
    def of(cls, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]], **more: Any) -> "Table":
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
            [dict(zip(self._flat_header(), (each.text for each in row), strict=True)) for row in self.rows]
        )

    def text(self, *, bold: bool = False, width: int = 100) -> str:
        """Plain text. Words are wrapped to fit `width`, but numbers are never cut. `bold` uses terminal codes."""
        columns = range(len(self.header))
        mark_widths = [max((len(row[column].marks) for row in self.rows), default=0) for column in columns]

        def shown(each: Cell, column: int) -> str:
            return _clipped(each.text) + each.marks.ljust(mark_widths[column] * (column >= self.text_columns))

        header = [shown(Cell(name), column) for column, name in enumerate(self.header)]
        widths = [
            max(cell_len(text) for text in [header[column], *(shown(row[column], column) for row in self.rows)])
            for column in columns
        ]
        for name, first, span in self._spans():
            widths[first] += max(0, cell_len(name) - sum(widths[first : first + span]) - 2 * (span - 1))
        for _ in range(sum(widths) + 2 * len(widths) - 2 - width):
            widest = max(range(self.text_columns), key=widths.__getitem__, default=0)
            widths[widest] -= widths[widest] > 28

        def lines(texts: Sequence[str], strong: Sequence[bool] = ()) -> Iterator[str]:
            wrapped = [
                [text] if cell_len(text) <= size else textwrap.wrap(text, size)
                for text, size in zip(texts, widths, strict=True)
            ]
            for depth in range(max(map(len, wrapped))):
                parts = []
                for column in columns:
                    text = wrapped[column][depth] if depth < len(wrapped[column]) else ""
                    padding = " " * (widths[column] - cell_len(text))
                    text = f"\x1b[1m{text}\x1b[0m" if bold and strong and strong[column] else text
                    parts.append(text + padding if column < self.text_columns else padding + text)
                yield "  ".join(parts).rstrip()

        out = [*textwrap.wrap(_clipped(self.title), width), ""] if self.title else []
        if self.groups:
            sizes = [(name, sum(widths[first : first + span]) + 2 * (span - 1)) for name, first, span in self._spans()]
            out.append(
                "  ".join(
                    f" {name} ".center(size, "-") if name and size > len(name) + 3 else name.center(size)
                    for name, size in sizes
                ).rstrip()
            )
        out += lines(header)
        for section in self.sections:
            out.append("-" * (sum(widths) + 2 * len(widths) - 2))
            for row in section:
                out += lines([shown(each, column) for column, each in enumerate(row)], [each.bold for each in row])
        notes = [line for note in self.legend for line in textwrap.wrap(_clipped(note), width, subsequent_indent="  ")]
        return "\n".join([*out, *([""] if notes else []), *notes])

    def markdown(self) -> str:
        def row(texts: Sequence[str]) -> str:
            return "| " + " | ".join(texts) + " |"

        def shown(each: Cell) -> str:
            return (f"**{_markdown(each.text)}**" if each.bold else _markdown(each.text)) + each.marks

        rule = ["---" if column < self.text_columns else "---:" for column in range(len(self.header))]
        body = [
            row([_markdown(name) for name in self._flat_header()]),
            row(rule),
            *(row(list(map(shown, each))) for each in self.rows),
        ]
        paragraphs = [_markdown(self.title), "\n".join(body), *map(_markdown, self.legend)]
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def latex(self) -> str:
        """A `table` environment. It needs the booktabs package."""

        def shown(each: Cell, column: int) -> str:
            text = rf"\textbf{{{_latex(each.text)}}}" if each.bold else _latex(each.text)
            marks = rf"\textsuperscript{{{_latex(each.marks)}}}" if each.marks else ""
            return text + marks

        out = [r"\begin{table}", r"\centering", r"\small", rf"\caption{{{_latex(self.title)}}}"]
        out += [
            rf"\begin{{tabular}}{{{'l' * self.text_columns}{'r' * (len(self.header) - self.text_columns)}}}",
            r"\toprule",
        ]
        if self.groups:
            out.append(
                " & ".join(rf"\multicolumn{{{span}}}{{c}}{{{_latex(name)}}}" for name, _, span in self._spans())
                + r" \\"
            )
            out.append(
                " ".join(rf"\cmidrule(lr){{{first + 1}-{first + span}}}" for name, first, span in self._spans() if name)
            )
        out.append(" & ".join(map(_latex, self.header)) + r" \\")
        for section in self.sections:
            out += [
                r"\midrule",
                *(" & ".join(shown(each, column) for column, each in enumerate(row)) + r" \\" for row in section),
            ]
        out += [r"\bottomrule", r"\end{tabular}"]
        if self.legend:
            out += [
                r"\par\smallskip",
                rf"\parbox{{\linewidth}}{{\footnotesize {' '.join(map(_latex, self.legend))}}}",
            ]
        return "\n".join([*out, r"\end{table}", ""])

    def html(self) -> str:
        def cell(tag: str, each: Cell, column: int) -> str:
            text = f"<b>{_html(each.text)}</b>" if each.bold else _html(each.text)
            side = "left" if column < self.text_columns else "right"
            return f'<{tag} style="text-align:{side}">{text}{f"<sup>{each.marks}</sup>" if each.marks else ""}</{tag}>'

        spans = "".join(
            f'<th colspan="{span}" style="text-align:center">{_html(name)}</th>' for name, _, span in self._spans()
        )
        head = (
            (f"<tr>{spans}</tr>" if spans else "")
            + "<tr>"
            + "".join(cell("th", Cell(name), column) for column, name in enumerate(self.header))
            + "</tr>"
        )
        bodies = "".join(
            "<tbody>"
            + "".join(
                "<tr>" + "".join(cell("td", each, column) for column, each in enumerate(row)) + "</tr>"
                for row in section
            )
            + "</tbody>"
            for section in self.sections
        )
        legend = "".join(f"<br><small>{_html(note)}</small>" for note in self.legend)
        # The two classes keep a notebook from typesetting what stands between dollar signs.
        table = f"<table><caption>{_html(self.title)}</caption><thead>{head}</thead>{bodies}</table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{legend}</div>'

    def _spans(self) -> Iterator[tuple[str, int, int]]:
        first = 0
        for name, same in groupby(self.groups):
            span = len(list(same))
            yield name, first, span
            first += span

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


def _clipped(text: str) -> str:
    """One line of bounded length, since wrapping an unbroken word takes quadratic time."""
    return one_line(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + " …")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|$&~]|^[#+]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(text))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text))


def _html(text: str) -> str:
    return html.escape(one_line(text))
