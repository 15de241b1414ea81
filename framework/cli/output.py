"""Printing results to standard output."""

import shutil
import sys
from typing import TYPE_CHECKING

import typer

from tdtlab.messages import warn

if TYPE_CHECKING:
    from tdtlab.report.table import Table
    from tdtlab.results.results import Results


def show(table: Table) -> None:
    terminal = sys.stdout.isatty()
    print(table.text(bold=terminal, width=min(shutil.get_terminal_size().columns, 140) if terminal else 110))


def show_results(results: Results) -> None:
    """Print the table, and exit with 1 if a system failed or an expectation was missed."""
    if results.entries:
        show(results.table())
    exit_on([*results.failures, *results.misses])


def exit_on(problems: list[str]) -> None:
    for problem in problems:
        warn(f"error: {problem}")
    if problems:
        raise typer.Exit(1)
