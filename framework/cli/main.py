"""The `tdtlab` command. Bad input exits with 2, and a failed system or a missed expectation with 1."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

import tdtlab
from tdtlab.cli import data, defaults, experiments, news, states
from tdtlab.errors import InputError, PluginError
from tdtlab.messages import warn
from tdtlab.stopping import on_stop, stopping_on_interrupt

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    experiments.demo,
    news.detect,
    news.track,
    states.events,
    states.feedback,
    states.forget,
    experiments.run,
    experiments.compare,
    experiments.reproduce,
    experiments.score,
    experiments.nist,
    experiments.trec,
    experiments.methods,
):
    app.command()(command)
app.add_typer(data.app, name="data")
app.add_typer(defaults.app, name="defaults")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tdtlab {tdtlab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Topic detection and tracking: follow news events, cluster a stream, and compare methods."""


def _show_cursor() -> None:
    """Bring back the cursor, which a progress bar hides."""
    if sys.stderr.isatty():
        os.write(sys.stderr.fileno(), b"\x1b[?25h\n")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(100_000)  # the libraries make many lasting objects as they load
    try:
        with stopping_on_interrupt(), on_stop(_show_cursor):
            app(arguments, prog_name="tdtlab")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, PluginError, OSError) as error:
        warn(f"error: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
