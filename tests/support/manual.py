"""Follows a page of the manual, which runs from top to bottom in an empty folder.

A fenced block is treated according to its opening line:

    LANGUAGE title=NAME   is written to the file NAME
    python                is executed, and shares its variables with the page's other blocks
    console               its `$ ` lines must exit with 0 and print the lines below them; `...` is skipped
    anything else         is not run
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

FENCED = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
NEEDS_A_SHELL = re.compile(r"[|&;<>*$`\n]")


class Block(NamedTuple):
    language: str
    title: str | None
    text: str


def blocks(page):
    for _, _, opening, text in FENCED.findall(page.read_text(encoding="utf-8")):
        title = re.search(r"title=(\S+)", opening)
        yield Block(opening.partition(" ")[0], title and title[1].strip('"'), textwrap.dedent(text))


def commands(session):
    """Each command of a console block, with the lines that it should print."""
    before, *parts = re.split(r"^\$ ", re.sub(r"(?<!\\)\\\n", "", session), flags=re.MULTILINE)
    assert not before.strip(), "a console block starts with a command"
    for part in parts:
        command, *shown = part.splitlines()
        yield command, [line for line in map(squeezed, shown) if line not in {"", "..."}]


def squeezed(text):
    return " ".join(text.split())


def execute(command, cli):
    if command.startswith("tdtlab ") and not NEEDS_A_SHELL.search(command):
        return cli(*shlex.split(command, comments=True)[1:])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
        timeout=300,
    )
    return done.returncode, done.stdout, done.stderr


def follow(page, cli, changed=()):
    """`changed` are words that mark the printed lines which need no longer be the same."""
    variables = {"__name__": "__main__"}
    for block in blocks(page):
        if block.title:
            Path(block.title).parent.mkdir(parents=True, exist_ok=True)
            Path(block.title).write_text(block.text, encoding="utf-8")
        elif block.language == "python":
            exec(compile(block.text, page.name, "exec"), variables)
        elif block.language == "console":
            for command, shown in commands(block.text):
                code, out, err = execute(command, cli)
                assert code == 0, f"$ {command}\n{out}{err}"
                missing = [line for line in shown if line not in squeezed(out + err)]
                assert all(any(word in line for word in changed) for line in missing), f"$ {command}\n{out}{err}"
