"""Pieces: a name, a leaper such as `1,4`, or a compound of either, such as `1,2+0,1`."""

import re
import unicodedata

from knight_tours.notation import PIECES
from knight_tours.text import quote, suggest
from tour_engine.errors import BadInput
from tour_engine.model.board import RIDES, Leaps

MAX_LEAPS = MAX_RIDE = 32

_LEAP = re.compile(r"\(?\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*\)?")


def parse_piece(text: str) -> Leaps:
    """The piece's leaps, sorted, each with its shorter side first, so that equal pieces compare equal."""
    leaps: set[tuple[int, ...]] = set()
    for part in map(str.strip, unicodedata.normalize("NFKC", text).lower().split("+")):
        if part in PIECES:
            leaps.update(PIECES[part])
        elif match := _LEAP.fullmatch(part):
            short, long = sorted(map(int, match.groups()))
            leaps.add((short, long))
        elif part.isalpha():
            raise BadInput(f"unknown piece {quote(part)}: {suggest(part, PIECES)}")
        else:
            raise BadInput(
                f"{quote(text)} is not a piece: write a name such as camel, a leaper such as 1,4, "
                "or a compound such as 1,2+0,1"
            )
    if (0, 0) in leaps:
        raise BadInput(f"the leap 0,0 in piece {quote(text)} is no move: it stays on its square")
    if len(leaps) > MAX_LEAPS:
        raise BadInput(f"the piece has {len(leaps)} leaps; the limit is {MAX_LEAPS}")
    return tuple(sorted(leap for leap in leaps if (*leap, RIDES) not in leaps))
