"""The `tdtlab data` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tdtlab
from tdtlab.cli.options import Columns, Dates, Encoding, Plugins, layout_options
from tdtlab.cli.output import show

app = Typer(help="List, fetch and check data sets.", no_args_is_help=True)


@app.command("list")
def list_sets(plugins: Plugins = None) -> None:
    """Show the named data sets, with their credit, terms and limits."""
    show(tdtlab.data.list())


@app.command()
def get(
    names: Annotated[list[str], Argument(help="Data sets, or all.")],
    source: Annotated[Path | None, Option("--from", metavar="FILE_OR_FOLDER", help="Take a local copy.")] = None,
    plugins: Plugins = None,
) -> None:
    """Download data sets and verify them."""
    tdtlab.data.get(*names, source=source)


@app.command()
def check(
    corpus: Annotated[str, Argument(metavar="NAME_OR_PATH")],
    most: Annotated[int, Option(min=1, help="The most sources, periods and topics to list.")] = 30,
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = None,
    plugins: Plugins = None,
) -> None:
    """Count a corpus's stories by source, period and topic."""
    show(tdtlab.data.check(corpus, most=most, **layout_options(columns, dates, encoding)))
