"""The text of a Word document."""

import zipfile
import zlib
from pathlib import Path

from tdtlab.corpus import files, markup
from tdtlab.errors import InputError

_MAIN_PART = "word/document.xml"
_BREAKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_text(content: bytes, path: Path) -> str:
    """Return a .docx file's text, with an empty line between paragraphs."""
    try:
        with files.zip_archive(content, path).open(_MAIN_PART) as part:
            document = markup.parse_xml(files.read_whole(part, path), path)
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError) as error:
        raise InputError(f"cannot read {path} as a Word document: {error}") from None
    pieces = []
    for element in document.iter("{*}p", "{*}t", *(f"{{*}}{name}" for name in _BREAKS)):
        name = element.tag.rpartition("}")[2]
        pieces.append("\n\n" if name == "p" else _BREAKS.get(name) or element.text or "")
    return "".join(pieces)
