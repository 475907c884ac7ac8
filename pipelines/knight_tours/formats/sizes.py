"""Board sizes such as `8`, `6x8`, `3x4x2`, `5..7` and `6x2..40:2`."""

import re
import unicodedata
from itertools import product
from math import prod

from knight_tours.text import quote
from tour_engine.errors import BadInput, TooLarge

MAX_SIDE = 1_000_000_000
MAX_BOARDS = 10_000
"""The most boards in one range."""

_SIDE = r"([0-9]+)(?:\s*\.\.\.?\s*([0-9]+)(?:\s*:\s*([0-9]+))?)?"
_TIMES = "[x*\u00d7\u2715\u2a2f\u0445]"  # with the multiplication signs and the Cyrillic letter
_SIZE = re.compile(rf"{_SIDE}(?:\s*{_TIMES}\s*{_SIDE})?(?:\s*{_TIMES}\s*{_SIDE})?", re.IGNORECASE)


def is_size(text: str) -> bool:
    return _match(text) is not None


def parse_sizes(text: str) -> list[tuple[int, ...]]:
    """The (rows, columns) or (rows, columns, layers) of every board named, the last changing fastest."""
    match = _match(text)
    if match is None:
        raise BadInput(f"{quote(text)} is not a board size such as 8, 6x8, 5..7 or 3x4..30")
    sides = [_side(text, *match.group(at, at + 1, at + 2)) for at in (1, 4, 7) if match[at]]
    if (boards := prod(map(len, sides))) > MAX_BOARDS:
        raise TooLarge(f"{quote(text)} is {boards:,} boards; the limit for a range is {MAX_BOARDS:,}")
    return list(product(*sides)) if sides[1:] else [(side, side) for side in sides[0]]


def _match(text: str) -> re.Match[str] | None:
    return _SIZE.fullmatch(unicodedata.normalize("NFKC", text).strip())


def _side(text: str, first: str, last: str | None, step: str | None) -> range:
    ends = [digits.lstrip("0") or "0" for digits in (first, last or first, step or "1")]
    if any(len(digits) > len(str(MAX_SIDE)) or int(digits) > MAX_SIDE for digits in ends):
        raise TooLarge(f"{quote(text)} is too large: the limit for a side is {MAX_SIDE:,} squares")
    low, high, stride = map(int, ends)
    if stride == 0:
        raise BadInput(
            f"the range in {quote(text)} has a step of 0: write {low}..{high}:2 for every other size"
        )
    if low > high:
        raise BadInput(f"the range in {quote(text)} runs backwards: write {high}..{low}")
    if low == 0:
        raise BadInput(f"{quote(text)} has a side of 0: a board needs at least one row and one column")
    return range(low, high + 1, stride)
