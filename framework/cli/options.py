"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tdtlab.errors import InputError

Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. Repeatable.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", help="Worker processes, or -1 for one on each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="FIELD=NAME",
        help="The column that holds id, text, title, time, source, language or topics.",
    ),
]
Dates = Annotated[str | None, Option(metavar="day-first|month-first", help="How to read a date such as 01/02/2024.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The text encoding, if it is guessed wrongly.")]


def layout_options(columns: list[str] | None, dates: str | None, encoding: str | None) -> dict[str, Any]:
    named = {}
    for column in columns or ():
        field, equals, name = column.partition("=")
        if not equals:
            raise InputError(f"--column {column}: write it as FIELD=NAME, such as text=Body")
        named[field.strip().lower()] = name
    return {"columns": named, "dates": dates, "encoding": encoding}


def _load_plugins(paths: list[Path] | None) -> list[Path] | None:
    if paths:
        from tdtlab.plugins import files

        files.load_plugins([files.PluginFile.read(path.resolve()) for path in paths])
    return paths


Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", callback=_load_plugins, help="A Python file that registers plugins."),
]
"""The files are loaded as the option is parsed, so a command need only declare it."""
