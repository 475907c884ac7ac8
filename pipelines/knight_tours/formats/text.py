"""The one place where a user's file becomes text."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from decimal import Decimal

from tour_engine.errors import BadInput, KnightToursError

MAX_BYTES = 256 << 20

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DECIMAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]*|(\.[0-9]*)?[eE][+-][0-9]{1,2})")


def read_text(path: str | os.PathLike[str], *, limit: int = MAX_BYTES) -> str:
    """The text of a file, or of standard input for `-`, with LF line ends and no byte-order mark."""
    from charset_normalizer import from_bytes

    piped = os.fspath(path) == "-"
    name = "standard input" if piped else os.fspath(path)
    if piped and sys.stdin is None:
        raise BadInput(f"cannot read {name}: it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > limit:
        raise BadInput(f"{name} is too long: the limit for such a file is {limit >> 20} MiB")
    # Masks and grids are no language, so no text is too odd, and the order of the encodings decides.
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    text = str(min(found, key=lambda match: match.encoding == "cp1252")) if found else "\0"
    if "\0" in text:
        raise BadInput(f"{name} is not a text file: save it as plain text, in UTF-8")
    return clean_text(text)


def clean_text(text: str) -> str:
    """Text with LF line ends, without invisible marks, and with a Markdown fence's lines left blank."""
    text = text.replace("\ufeff", "").replace("\u200b", "").rstrip("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(r"(?m)^```\w* *$", "", text) if "```" in text else text


def plain_text(text: str) -> str:
    """NFKC also turns the ellipsis that word processors make of three dots back into them."""
    return unicodedata.normalize("NFKC", clean_text(text))


def as_name(file_name: str) -> str:
    return "".join(mark if mark.isprintable() else "_" for mark in file_name)


def plain_number(word: str) -> str:
    """`7` for `7.0` and `7.0e+00`. Any other word is unchanged."""
    return str(int(value)) if _DECIMAL.fullmatch(word) and (value := Decimal(word)) == int(value) else word


@contextmanager
def errors_begin(start: str) -> Iterator[None]:
    """Says in each error which file it is about."""
    try:
        yield
    except KnightToursError as error:
        raise type(error)(f"{start}: {error}") from None
