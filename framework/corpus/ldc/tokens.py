"""Token streams and the boundary tables that cut them into stories."""

import re
from pathlib import Path
from typing import NamedTuple

from tdtlab.corpus.files import read_bytes
from tdtlab.corpus.formats.sgml import tagged_lines, unescaped
from tdtlab.corpus.model import SourceSpan
from tdtlab.errors import InputError, quoted

# A token may itself be ">", so the tag ends at the first one. Pauses (<X>) have no token and no number.
_TOKEN = re.compile(r"^[ \t]*<W\b[^>\n]*?\brecid=[\"']?(\d+)[^>\n]*>[ \t]*([^\r\n]*)", re.MULTILINE | re.IGNORECASE)


class Unit(NamedTuple):
    id: str
    kind: str
    span: SourceSpan


def ldc_text(path: Path, encoding: str = "utf-8") -> str:
    """Line noise on the newswires left bytes that are in no encoding. They become U+FFFD."""
    try:
        return read_bytes(path).decode(encoding, "replace")
    except LookupError:
        raise InputError(f"cannot read {path}: {quoted(encoding)} is no text encoding. Try gb18030 or utf-8") from None


class Tokens:
    def __init__(self, path: Path, text: str) -> None:
        found = _TOKEN.findall(text)
        self.path = path
        self._words = [word for _, word in found]
        if found and int(found[-1][0]) != len(found):
            gap = next(place for place, (number, _) in enumerate(found, 1) if int(number) != place)
            raise InputError(
                f"{path}: token {gap} has recid {found[gap - 1][0]}, but recids should run from 1 with no gaps"
            )

    def __len__(self) -> int:
        return len(self._words)

    def text(self, unit: Unit) -> str:
        if unit.span.last > len(self._words):
            raise InputError(
                f"{self.path} has {len(self._words):,} tokens, but {unit.id} ends at token {unit.span.last:,}. "
                "The file is cut short, or the boundary table is that of another version"
            )
        return unescaped(" ".join(self._words[max(unit.span.first - 1, 0) : unit.span.last]))


def read_boundaries(path: Path, source_file: str) -> list[Unit]:
    units = []
    for line, given in tagged_lines(ldc_text(path), "BOUNDARY"):
        try:
            first, last = (max(int(given.get(key) or 0), 0) for key in ("brecid", "erecid"))
            start, end = (float(given[key]) if given.get(key) else None for key in ("bsec", "esec"))
            place = SourceSpan(source_file, *((first, last) if 0 < first <= last else (0, 0)), start, end)
            units.append(Unit(given["docno"], given.get("doctype", "NEWS").upper(), place))
        except (KeyError, ValueError):
            raise InputError(
                f"{path}, line {line}: found {quoted(given, 200)}, but expected a docno and numbers"
            ) from None
    return units
