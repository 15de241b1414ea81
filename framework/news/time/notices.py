"""What is said about odd stories: once when the first of a kind comes, and once more at the end if others did."""

from collections import Counter
from collections.abc import Sequence

from tdtlab.messages import warn

LATE = "Dated before a story that came earlier, so taken as arriving after it: {}."
_SORTING = " A file is put in order by date, but a pipe is not, so give newest-first news as a file."
AHEAD = "Dated over half a year after the story before: {}. The stream's clock follows only if later stories do."
MISDATED = "Dated days ahead of the stories that followed, so the stream's clock ignores the date: {}."
REUSED_ID = "The id was seen before with other text, so this is a new story, and the id now means it: {}."
_NAMED = 5
_LONGEST_NAME = 100


class Notices:
    def __init__(self, piped: bool) -> None:
        self._piped = piped
        self._named: dict[str, list[str]] = {}
        self._counts: Counter[str] = Counter()
        self._said: dict[str, int] = {}

    def add(self, kind: str, names: Sequence[str]) -> None:
        if not names:
            return
        self._named[kind] = [*self._named.get(kind, ()), *(name[:_LONGEST_NAME] for name in names[:_NAMED])][:_NAMED]
        self._counts[kind] += len(names)
        if kind not in self._said:
            self._say(kind)

    def sum_up(self) -> None:
        for kind, count in self._counts.items():
            if count > self._said[kind]:
                self._say(kind)

    def _say(self, kind: str) -> None:
        count, again = self._counts[kind], kind in self._said
        self._said[kind] = count
        names = ", ".join(self._named[kind]) + (f" and {count - _NAMED:,} more" if count > _NAMED else "")
        advice = _SORTING if kind == LATE and self._piped and not again else ""
        warn(f"{count:,} stories in all. {kind.format(names)}" if again else kind.format(names) + advice)
