"""Telling what a file seems to be when it is not plain text, so that it is refused and never read as rows."""

import re

from tdtlab.corpus.formats.base import InputFile

_MARKUP = re.compile(r"<(?:[?!]|[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>(?![,;\t|]))")
"""A header such as <id>,<text> is not markup."""
_ELEMENT = re.compile(r"<([A-Za-z][\w:.-]{0,40})")
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|body|div|p|table)\b", re.IGNORECASE)
_WORD = "a Word document, but no export from Nexis"
_BY_MEDIA_TYPE = {
    "application/zip": "a zip archive. Unpack it, and name the folder",
    "application/gzip": "compressed with gzip. Let its name end in .gz",
    "application/x-tar": "a tar archive. Unpack it, and name the folder",
    "application/x-sqlite3": "an SQLite database",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": _WORD,
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "a workbook. Let its name end in .xlsx",
}


def apparent_kind(file: InputFile) -> str:
    """Say what a file seems to be, with advice. Return nothing for plain text, which may be a table."""
    if file.suffix == ".docx":
        return _WORD
    if file.suffix == ".doc":
        return "a Word document of the old kind. If it is from Nexis, save it from Word as .docx"
    if kind := markup_kind(file.start):
        return kind
    if file.start.startswith("%PDF-"):
        return "a PDF. Download the stories again as Word or HTML"
    if "\0" not in file.start:
        return ""
    media_type = file.guess["mime_type"] or ""
    if media_type == "application/octet-stream":
        return "binary data" if "\ufffd" in file.start else ""
    if media_type and not media_type.startswith("text/"):
        return _BY_MEDIA_TYPE.get(media_type, f"of the type {media_type}")
    return ""


def markup_kind(start: str) -> str:
    if start.startswith("{\\rtf"):
        return "RTF. If it is from Nexis, save it from Word as .docx; from Factiva, download HTML or XML"
    if not _MARKUP.match(start[:5000]):
        return ""
    if _WEB_PAGE.search(start[:5000]):
        return "a web page, but no export from Nexis, Factiva or Europresse"
    root = _ELEMENT.search(start)
    return f"XML{f' that starts with <{root[1]}>' if root else ''}, but no feed and no export from Factiva"
