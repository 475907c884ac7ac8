"""Numbers, times and users' words, as messages and files show them."""

import difflib
import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TypeVar

from tour_engine.errors import BadInput

_Word = TypeVar("_Word", bound=str)
_NOT_SAFE = re.compile(r"\s*[=+@]|\s*-(?![0-9]{1,15}$)|[\t\r]|[0-9]{16,}$|[0-9]+[eE][0-9]+$")


def decimal_text(number: int) -> str:
    """`str(number)`, which Python refuses past 4,300 digits."""
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))


def exact_int(text: str) -> int:
    """The inverse of `decimal_text`."""
    if not isinstance(text, str) or not (text.isascii() and text.removeprefix("-").isdigit()):
        raise ValueError("not a whole number in decimal")
    return int(text) if len(text) < 600 else int(Decimal(text))


def in_time(seconds: float) -> str:
    for unit, length, least in (
        ("years", 31_557_600, 2),
        ("days", 86_400, 2),
        ("h", 3600, 2),
        ("min", 60, 2),
    ):
        if seconds >= least * length:
            return f"{_three_digits(seconds / length)} {unit}"
    return f"{seconds:.2f} s" if seconds < 1 else f"{_three_digits(seconds)} s"


def _three_digits(value: float) -> str:
    return f"{value:.1f}" if value < 10 else f"{value:.0f}" if value < 1e6 else f"{value:.1e}"


def in_bytes(size: float) -> str:
    for power, unit in enumerate(("bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")):
        if size < 1024 ** (power + 1):
            return f"{size / 1024**power:.{int(power > 2)}f} {unit}"
    return f"{size:.1e} bytes"


def quote(value: object) -> str:
    """A user's value as a message shows it: in quotes, on one line, and short."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print very long integers.
        return "a very long number"
    return text if len(text) <= 80 else f"{text[:60]}...{text[-15:]}"


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else all of them."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(word)[:100].lower(), choices, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"the choices are {', '.join(choices)}"


def choose(option: str, value: object, choices: tuple[_Word, ...]) -> _Word:
    """The one of an option's words that `value` is, in any case."""
    for choice in choices:
        if isinstance(value, str) and value.strip().lower() == choice:
            return choice
    raise BadInput(f"unknown {option} {quote(value)}: {suggest(value, choices)}")


def printable(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]


def node_text(name: str) -> str:
    """A graph's node in a line of nodes: in JSON's double quotes, unless it is a plain word or number."""
    return name if re.fullmatch(r"[\w.]+", name) else json.dumps(name, ensure_ascii=not name.isprintable())


def spreadsheet_cell(value: object) -> object:
    """An apostrophe keeps as text what a spreadsheet would round, or run as a formula."""
    if isinstance(value, list | tuple | dict):
        flat = not isinstance(value, dict) and all(" " not in str(each) for each in value)
        value = " ".join(map(str, value)) if flat else json.dumps(value)
    if isinstance(value, int) and abs(value) >= 10**15:
        value = decimal_text(value)
    return f"'{value}" if isinstance(value, str) and _NOT_SAFE.match(value) else value


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
