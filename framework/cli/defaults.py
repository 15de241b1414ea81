"""The `tdtlab defaults` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tdtlab
from tdtlab.cli.options import Jobs
from tdtlab.cli.output import show

app = Typer(help="Remake and judge the learned weights of the default methods.", no_args_is_help=True)


@app.command()
def train(
    out: Annotated[Path, Argument(metavar="FILE", help="The file to write, for `--set weights=FILE`.")],
    leave_out: Annotated[list[str] | None, Option(metavar="FAMILY", help="Data not to use. Repeatable.")] = None,
) -> None:
    """Train the default tracker and detector on the named data sets."""
    tdtlab.defaults.train(out, leave_out=leave_out or ())


@app.command()
def judge(
    families: Annotated[list[str] | None, Argument(help="Families of data sets. The default is all.")] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the weights and tables go.")] = Path("runs/defaults"),
    jobs: Jobs = 1,
) -> None:
    """Compare the defaults with other methods on each data set, trained with its family left out."""
    for table in tdtlab.defaults.judge(out, families=families or (), jobs=jobs):
        show(table)
        print()
