"""What all Matplotlib figures share: their look, their panels, and files that are the same each time."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from tdtlab import storage
from tdtlab.messages import one_line
from tdtlab.report.pages import COLOURS

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.grid": True,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.6,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "tdtlab",
}
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_NO_DATES: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def line_style(index: int) -> dict[str, Any]:
    """The style of the line with this index. Dashes change along with colours, so that lines differ in grey too."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "linewidth": 1.4,
    }


def label(text: str, limit: int = 60) -> str:
    """Shorten text to one line of at most `limit` characters."""
    text = one_line(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


@contextmanager
def panels(count: int, columns: int, size: tuple[float, float], below: float) -> Iterator[tuple[Figure, list[Any]]]:
    """A figure of `count` panels of a size in inches, with room `below` them for a legend."""
    width, height = size
    rows = math.ceil(count / columns)
    with matplotlib.rc_context(_STYLE):
        figure = Figure((max(width * columns, 5), height * rows + below), layout="constrained")
        yield figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def save_figure(figure: Figure, paths: Sequence[Path]) -> None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # laid out once for all formats
        for path in paths:
            kind = path.suffix.removeprefix(".")
            with storage.replacing(path) as file:
                figure.savefig(file, format=kind, dpi=160, metadata=_NO_DATES[kind])
