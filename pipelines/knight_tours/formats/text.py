"""The one place where a user's file becomes text."""

import codecs
import os
import re
import sys

from tour_engine.errors import BadInput

MAX_BYTES = 256 << 20

_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | os.PathLike[str], *, limit: int = MAX_BYTES) -> str:
    """The text of a file, or of standard input for `-`, with LF line ends and no byte-order mark."""
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else os.fspath(path)
    try:
        if piped:
            data = _read_standard_input(limit + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > limit:
        raise BadInput(f"{name} is too long: the limit for such a file is {limit >> 20} MiB")
    try:
        text = _decode(data)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise BadInput(f"{name} is not a text file: save it as plain text, in UTF-8")
    return clean_text(text)


def clean_text(text: str) -> str:
    """Text with LF line ends, without invisible marks, and with a Markdown fence's lines left blank."""
    text = text.replace("\ufeff", "").replace("\u200b", "").rstrip("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"(?m)^```\w* *$", "", text) if "```" in text else text


def _read_standard_input(size: int) -> bytes:
    if sys.stdin is None:
        raise OSError("it is closed")
    if hasattr(sys.stdin, "buffer"):
        return sys.stdin.buffer.read(size)
    return sys.stdin.read(size).encode()


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if b"\0" in data:
        # UTF-16 without its mark: in mostly ASCII text, every other byte is zero.
        even, odd = data[0::2].count(0), data[1::2].count(0)
        if max(even, odd) > len(data) // 4:
            return data.decode("utf-16-be" if even > odd else "utf-16-le")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252")
