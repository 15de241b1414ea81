"""The names of LDC's source files: an id, and a version such as `as1` or `ccap.tkn`."""

import functools
import re
from datetime import UTC, datetime, timedelta

from tdtlab.errors import InputError

SOURCE_FILE = re.compile(
    r"(?P<id>\d{8}_\d{4}_\d{4}_[a-z0-9]+_[a-z0-9]+)(?:\.(?P<mark>ccap|fdch))?(?:\.(?P<extension>\w+))?", re.IGNORECASE
)
_MANDARIN = ("_MAN", "_CHN")
# Closed captions are the usual text of a programme, and later releases drop their mark.
_SAME_MARKS = {"": ("", "ccap.", "fdch."), "ccap": ("ccap.", ""), "fdch": ("fdch.",)}
_OLDER_EXTENSIONS = {"mttkn": "mtr", "mtasr": "mta"}
# The scorer takes only tkn, as0 to as9 and asr off a name, each with or without mt before it.
_SCORER_EXTENSIONS = {"mtr": "mttkn", "mta": "mtasr", "sgm": "tkn", "src_sgm": "tkn"}


@functools.lru_cache(maxsize=1 << 16)
def _parts(path: str) -> tuple[str, str, str]:
    """Split a file's name into its id, its transcript mark (ccap or fdch) and its extension."""
    name = path.replace("\\", "/").rpartition("/")[2]
    if match := SOURCE_FILE.match(name):
        return match["id"].upper(), (match["mark"] or "").lower(), (match["extension"] or "").lower()
    return name.partition(".")[0], "", ""


def file_id(path: str) -> str:
    """Return a source file's id, without its folder or its version."""
    id, _, _ = _parts(path)
    return id


def version_of(path: str) -> str:
    """Return what follows a source file's id, with a boundary table named as in the later releases."""
    _, mark, extension = _parts(path)
    extension = re.sub(r"^bnd(.+)", r"\1_bnd", extension)
    return f"{mark}.{extension or 'tkn'}" if mark else extension


def spellings(version: str) -> list[str]:
    """List the names under which a release may hold a version, the best first."""
    mark, _, extension = version.rpartition(".")
    extensions = filter(None, (extension, _OLDER_EXTENSIONS.get(extension)))
    return [prefix + ending for ending in extensions for prefix in _SAME_MARKS[mark]]


def file_name(id: str, version: str) -> str:
    return f"{version.rpartition('.')[2]}/{id}.{version}"


def scorer_name(path: str) -> str:
    """The name by which NIST's scorer finds a file. The mark of a transcript is part of it.

    The scorer ignores the folder, so for SGML that keeps the true version, as in `src_sgm/ID.tkn`.
    """
    id, mark, extension = _parts(path)
    known = _SCORER_EXTENSIONS.get(extension, extension.removesuffix("_sgm"))
    return f"{extension if is_sgml(extension) else known}/{id}.{f'{mark}.{known}' if mark else known}"


def true_version(name: str) -> str:
    """Return the version that a `scorer_name` stands for."""
    folder = name.rpartition("/")[0]
    _, mark, _ = _parts(name)
    if not is_sgml(folder):
        return version_of(name)
    return f"{mark}.{folder}" if mark else folder


def is_sgml(version: str) -> bool:
    return version.endswith("sgm")


def is_translation(version: str) -> bool:
    return version.rpartition(".")[2].startswith("mt")


def source_of(id: str) -> str:
    return id.split("_")[3]


def is_english(id: str) -> bool:
    """Whether a file's original language is English, whichever version of it is read."""
    return not id.endswith((*_MANDARIN, "_ARB"))


def usual_encoding(id: str) -> str:
    """Return the encoding of a source file. LDC's Mandarin is in GB before TDT5 (2003)."""
    return "gb18030" if id.endswith(_MANDARIN) and file_time(id).year < 2003 else "utf-8"


def file_time(id: str) -> datetime:
    try:
        day = datetime.strptime(id[:8], "%Y%m%d").replace(tzinfo=UTC)
    except ValueError:
        raise InputError(f"the source file {id} starts with {id[:8]}, but expected a date as YYYYMMDD") from None
    return day + timedelta(hours=int(id[9:11]), minutes=int(id[11:13]))


def in_period(id: str, start: datetime | None, end: datetime | None) -> bool:
    time = file_time(id)
    return (start is None or start <= time) and (end is None or time < end)
