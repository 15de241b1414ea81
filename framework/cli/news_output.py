"""Where the news commands write their rows, tables and pages."""

import sys
from collections.abc import Generator
from contextlib import closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tdtlab.cli.output import show
from tdtlab.errors import InputError, unknown
from tdtlab.messages import say, warn

if TYPE_CHECKING:
    from tdtlab.news.output import Output

Out = Annotated[Path | None, Option(metavar="FILE", help="Write the rows here, as .jsonl, .csv or .tsv.")]
Format = Annotated[
    str | None,
    Option(
        "--format", metavar="table|jsonl|csv|tsv", help="What to print.", show_default="table on a terminal, else jsonl"
    ),
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write the news page.")]


def check_outputs(
    stories: str,
    other_inputs: list[Any],
    outputs: dict[str, Path | None],
    layout: dict[str, Any],
    top: int | None,
    form: str | None,
) -> None:
    """Before any work, refuse outputs that cannot be written or that would replace an input."""
    from tdtlab.corpus import destinations
    from tdtlab.corpus.spec import Layout
    from tdtlab.report.row_files import ROW_FORMATS, format_of

    piped = stories == "-"
    if form not in {None, "table", *ROW_FORMATS}:
        raise InputError(unknown("--format", form, ["table", *ROW_FORMATS]))
    for option, value in (outputs | {"--top": top, "--format table": form == "table"}).items():
        if piped and value and option != "--out":
            raise InputError(
                f"{option} needs all the stories, but standard input is answered as it arrives. Give a file"
            )
    taken = destinations.paths_among(None if piped else stories, *other_inputs)
    destinations.refuse_redirection(sys.stdout, [*taken, sys.stdin] if piped else taken, "standard output")
    for option, path in outputs.items():
        if not path:
            continue
        if option != "--report":
            format_of(path)
        elif path.suffix.lower() != ".html":
            raise InputError(f"--report {path}: the page's name should end in .html")
        destinations.refuse_replacing(path, taken, f"{option} {path}")
        destinations.refuse_replacing_news(path, Layout.checked(layout), f"{option} {path}")
        taken.append(path)
        if piped:
            destinations.refuse_redirection(sys.stdin, [path], "standard input")


def write_output(output: Output, out: Path | None, report: Path | None, form: str | None) -> None:
    from tdtlab.report.row_files import RowWriter

    for path in filter(None, (out, report)):
        output.write(path)
        say(f"Wrote {path}")
    if form == "table" or (not form and sys.stdout.isatty()):
        show(output.table())
    elif form or not out:
        RowWriter(sys.stdout.buffer, form or "jsonl", output.columns).write(output)
        sys.stdout.buffer.flush()


def stream_rows(rows: Generator[dict[str, Any]], out: Path | None, form: str | None) -> None:
    """Write each row as it comes. The file is opened at the first, so a refused command leaves an old one alone."""
    from tdtlab.report.row_files import RowWriter, format_of

    with closing(rows):
        first, unwritten = list(islice(rows, 1)), 0
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
            writer = RowWriter(file, format_of(out), for_excel=True) if out else RowWriter(file, form or "jsonl")
            for row in chain(first, rows):
                try:
                    writer.write([row])
                except InputError as error:
                    warn(f"Skipped: {error}")
                    unwritten += 1
                file.flush()
    if unwritten:
        raise InputError(f"{unwritten:,} of the rows could not be written")
