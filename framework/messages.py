"""Progress and notices. They go to standard error through the `tdtlab` logger."""

import logging
import re
import sys
from collections.abc import Iterable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with the characters that would steer a terminal spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_json(text: str) -> str:
    """The same for JSON, which keeps its meaning."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(count: int, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because notebooks and progress bars replace sys.stderr.
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


_logger = logging.getLogger("tdtlab")
_logger.addHandler(_StandardError())
_logger.propagate = False
if _logger.level == logging.NOTSET:
    _logger.setLevel(logging.INFO)


def say(message: str) -> None:
    _logger.info(message)


def warn(message: str) -> None:
    _logger.warning(message)


def progress[Step](steps: Iterable[Step], total: int, doing: str) -> Iterable[Step]:
    """Show a bar on a terminal while the steps are taken."""
    if not total or not sys.stderr.isatty() or not _logger.isEnabledFor(logging.INFO):
        return steps
    from rich.console import Console
    from rich.progress import track

    return track(steps, doing, total, console=Console(stderr=True), transient=True)
