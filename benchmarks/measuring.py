"""Time a fresh process and take its peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

_HERE = Path(__file__).parent
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Measured(NamedTuple):
    whole: float
    """Seconds from the start of the process to its end."""
    megabytes: float
    printed: str

    def figure(self, name: str = "seconds") -> float:
        return float(json.loads(self.printed.splitlines()[-1])[name])


class Best(NamedTuple):
    """Of several runs, the least time inside the process, the least of the whole process, and the peak memory."""

    inside: float
    whole: float
    megabytes: float


def best_of(runs: list[Measured]) -> Best:
    inside = min(each.figure() if each.printed.startswith('{"') else each.whole for each in runs)
    return Best(inside, min(each.whole for each in runs), max(each.megabytes for each in runs))


def measure(*arguments: object, status: int = 0) -> Measured:
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as printed,
        tempfile.TemporaryFile("w+", encoding="utf-8") as messages,
    ):
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=printed, stderr=messages)
        _, ending, usage = os.wait4(process.pid, 0)
        whole = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(ending)
        printed.seek(0)
        messages.seek(0)
        if process.returncode != status:
            sys.exit(f"{' '.join(map(str, arguments))} failed:\n{messages.read()}")
        return Measured(whole, usage.ru_maxrss * _RSS_UNIT / 1e6, printed.read())


def job(name: str, **arguments: Any) -> Measured:
    return measure(_HERE / "jobs.py", name, json.dumps(arguments))


def command(*arguments: object, status: int = 0) -> Measured:
    return measure("-m", "tdtlab", *arguments, status=status)


def baseline(task: str, path: str) -> Measured:
    return measure(_HERE / "baseline.py", task, path)
