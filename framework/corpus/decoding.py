"""Turning bytes into text. No other module decodes a user's file."""

import codecs
import functools
import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tdtlab.corpus import files
from tdtlab.errors import InputError, Report, quoted, refuse
from tdtlab.messages import say

HEAD_BYTES = 16 << 20
"""How much of a file its encoding is guessed from."""
_START_BYTES = 1 << 18
"""How much of a file its format is told from. An export may begin with 100 kB of style sheets."""
_NOT_GUESSED = ("hz", "utf-7", "utf-16-be")
"""Plain ASCII with a few odd characters is mistaken for these."""
_BYTE_ORDER_MARK = "\ufeff"
_ADVICE = "Save it as UTF-8, or name its encoding"


class OpenFile:
    """A file that is read once, whole or line by line, after a look at its start. So it may be a named pipe."""

    def __init__(self, path: Path, binary: IO[bytes], encoding: str | None = None, errors: str = "strict") -> None:
        self.path, self._named_encoding, self._errors = path, encoding, errors
        self.head = binary.read(HEAD_BYTES)
        self._binary = binary
        self.is_text = False
        """Whether it has been read as text, and so has an encoding worth telling."""

    @functools.cached_property
    def guess(self) -> Any:
        import chardet

        return chardet.detect(self.head, max_bytes=HEAD_BYTES, exclude_encodings=_NOT_GUESSED)

    @functools.cached_property
    def encoding(self) -> str:
        if self._named_encoding:
            return codec_name(self._named_encoding)
        # JSON Lines is UTF-8 by its standard, and a file whose head is ASCII is taken to go on in UTF-8.
        is_utf8 = self.head.startswith(b'{"') or self.guess["encoding"] in {None, "ascii"}
        return "utf-8" if is_utf8 else codec_name(self.guess["encoding"])

    @property
    def encoding_notice(self) -> str:
        if not self.is_text or self.encoding.startswith("utf-8"):
            return ""
        is_sure = self._named_encoding or self.encoding.startswith("utf-")
        return f"encoding {self.encoding}{'' if is_sure else ' (a guess: if accents are wrong, see --encoding)'}"

    @functools.cached_property
    def start(self) -> str:
        """The beginning of the text, without white space before it."""
        return self.head[:_START_BYTES].decode(self.encoding, "replace").removeprefix(_BYTE_ORDER_MARK).lstrip()

    @functools.cached_property
    def content(self) -> bytes:
        """All the bytes, for a format that is not text."""
        return self.head if len(self.head) < HEAD_BYTES else files.read_whole(self._rewound(), self.path)

    @functools.cached_property
    def text(self) -> str:
        """The whole text."""
        self.is_text = True
        try:
            text = self.content.decode(self.encoding, self._errors)
        except UnicodeDecodeError as error:
            raise _undecodable(error, self.path, 1, self.encoding) from None
        return text.removeprefix(_BYTE_ORDER_MARK)

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending. The whole file is never in memory."""
        self.is_text = True
        return _text_lines(io.TextIOWrapper(self._stream(), self.encoding, self._errors, newline=""), self.path, refuse)

    def utf8_lines(self) -> Iterator[bytes]:
        """Yield each line in UTF-8, which is quicker than `lines` where the file is that already."""
        if self.encoding == "utf-8" and b"\n" in self.head:
            return _within_limit(self._stream(), b"\n", self.path, refuse)
        return map(str.encode, self.lines())

    def _stream(self) -> IO[bytes]:
        # A format that was asked earlier may have read it all.
        return io.BytesIO(self.content) if "content" in vars(self) else self._rewound()

    def _rewound(self) -> IO[bytes]:
        return io.BufferedReader(_Rewound(self.head, self._binary), 1 << 20)


class _Rewound(io.RawIOBase):
    """A stream with the bytes that were taken from its start put back."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto(buffer)


def codec_name(encoding: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except LookupError, ValueError:
        raise InputError(f"{quoted(encoding)} is no text encoding. Try utf-8, cp1252, utf-16 or gb18030") from None


def read_text(path: Path, encoding: str | None = None, errors: str = "strict") -> str:
    """Read a whole file, and say so if its encoding had to be guessed."""
    with files.opened(path) as binary:
        file = OpenFile(path, binary, encoding, errors)
        text = file.text
    if file.encoding_notice and not encoding:
        say(f"Read {path} in the {file.encoding_notice}.")
    return text


def piped_lines(pipe: IO[bytes], name: str, encoding: str | None, report: Report) -> Iterator[str]:
    """Yield a pipe's lines as they arrive. One that cannot be read is reported, and becomes empty."""
    stream = io.TextIOWrapper(pipe, codec_name(encoding or "utf-8"), "surrogateescape", newline="")
    try:
        for number, line in enumerate(_text_lines(stream, name, report), 1):
            try:
                line.encode()  # fails on the stand-ins for bytes that were not decoded
            except UnicodeEncodeError:
                report(InputError(f"{name}, line {number}: cannot read it as {stream.encoding}. See --encoding"))
                line = "\n"
            yield line
    finally:
        if not pipe.closed:
            stream.detach()  # or it would close the caller's file


def _text_lines(stream: io.TextIOWrapper, name: object, report: Report) -> Iterator[str]:
    number = 0
    try:
        for line in _within_limit(stream, "\n", name, report):
            number += 1
            yield line.removeprefix(_BYTE_ORDER_MARK) or "\n"  # on any line, as files may have been concatenated
    except UnicodeDecodeError as error:
        raise _undecodable(error, name, number + 1, stream.encoding) from None


def _within_limit[Line: (bytes, str)](stream: IO[Line], newline: Line, name: object, report: Report) -> Iterator[Line]:
    """Yield a stream's lines. One that is over the limit is reported, and becomes empty."""
    limit = files.MAX_STORY_BYTES
    for number, line in enumerate(iter(functools.partial(stream.readline, limit + 1), newline[:0]), 1):
        if len(line) > limit:
            report(InputError(f"{name}, line {number}: the line is longer than the limit of {limit >> 20} MiB"))
            while line and not line.endswith(newline):
                line = stream.readline(1 << 20)
            line = newline
        yield line


def _undecodable(error: UnicodeDecodeError, name: object, first_line: int, encoding: str) -> InputError:
    """`first_line` is the number of the line on which the error's bytes start."""
    line = first_line + error.object.count(b"\n", 0, error.start)
    near = bytes(error.object[max(0, error.start - 20) : error.end + 20])
    return InputError(f"{name}, line {line}: cannot read {quoted(near, 200)} as {encoding}. {_ADVICE} (--encoding)")
