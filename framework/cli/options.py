"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. Repeatable.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", help="Worker processes, or -1 for one on each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")]
Plugins = Annotated[list[Path] | None, Option("--plugin", metavar="FILE", help="A Python file that registers methods.")]


def load_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        from tdtlab.runner.plugins import PluginFile

        PluginFile.read(path.resolve()).load()
