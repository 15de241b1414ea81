"""The result of an experiment: one object, shown in many ways."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tdtlab import storage
from tdtlab.corpus.destinations import refuse_replacing
from tdtlab.errors import InputError, unknown
from tdtlab.report.row_files import csv_text
from tdtlab.report.table import ShownAsTable, Table, data_frame
from tdtlab.results.details import with_details
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.results.views import records
from tdtlab.results.views.comparison_table import results_table
from tdtlab.results.views.legend import topics_scored

if TYPE_CHECKING:
    import matplotlib.figure

_FIGURE_FORMATS = (".png", ".svg", ".pdf")


class Results(Scoreboard, ShownAsTable):
    """What an experiment found, as plain data that can be pickled. Print it, or show it in a notebook, for the table.

    >>> results = tdtlab.run("demo/tracking")
    >>> round(results.value("Cosine", "miss", nt=1), 2)
    0.57
    >>> results.write("table.tex", "det.svg")
    """

    def table(self, *, intervals: bool = False) -> Table:
        """The systems side by side, perhaps with the interval of each figure."""
        return results_table(self, intervals)

    def to_markdown(self) -> str:
        """The table as Markdown."""
        return self.table().markdown()

    def to_latex(self, caption: str | None = None, label: str | None = None) -> str:
        """The table as LaTeX, which needs the booktabs package. The caption ends with the number of topics scored."""
        table = self.table()
        caption = f"{(caption or table.title).removesuffix('.')}. {topics_scored(self)}"
        return replace(table, title=caption).latex(label or f"tab:{self.name}")

    def to_csv(self) -> str:
        """A row for each figure."""
        return csv_text(records.result_rows(self))

    def to_html(self) -> str:
        """The report page."""
        from tdtlab.results.views.page import report_page

        return report_page(with_details(self))

    def to_frame(self, kind: str = "results") -> Any:
        """A pandas frame in long form: of `results`, `topics`, `statistics`, `tuning` or every one of the `scores`."""
        if kind not in records.ROWS:
            raise InputError(unknown("kind of frame", kind, records.ROWS))
        return data_frame(list(records.ROWS[kind](self)))

    def plot(self) -> matplotlib.figure.Figure:
        """The DET plot, with a panel for each condition."""
        from tdtlab.results.views.det_plot import det_figure

        return det_figure(self)

    def write(self, *paths: str | os.PathLike[str]) -> None:
        """Write the table (.txt, .md, .tex), a sheet (.csv), the plot (.png, .svg, .pdf) or the page (.html)."""
        texts = {
            ".txt": lambda: f"{self}\n",
            ".md": self.to_markdown,
            ".tex": self.to_latex,
            ".csv": self.to_csv,
            ".html": self.to_html,
        }
        figures = []
        for path in map(Path, paths):
            refuse_replacing(path, map(Path, self.provenance.get("inputs", ())), f"writing {path}")
            if path.suffix in texts:
                storage.write_file(path, texts[path.suffix]())
            elif path.suffix in _FIGURE_FORMATS:
                figures.append(path)
            else:
                raise InputError(f"{path}: {unknown('extension', path.suffix, [*texts, *_FIGURE_FORMATS])}")
        if figures:
            from tdtlab.report.figures import save_figure

            save_figure(self.plot(), figures)
