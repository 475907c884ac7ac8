"""What a user gives as a board: a size, a range of sizes, a mask's file, or a mask itself."""

import logging
import os
import re
from numbers import Integral
from pathlib import Path
from typing import cast

from knight_tours.formats.masks import MAX_MASK_BYTES, parse_mask
from knight_tours.formats.sizes import is_size, parse_sizes
from knight_tours.formats.text import as_name, read_text
from knight_tours.notation import size_name
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Board

log = logging.getLogger(__name__)
"""Says what each mask was read as. The command line shows this; the library stays silent."""

_ONE_LINE_MASK = re.compile(r"(?=.*[#/])[.#]+(/[.#]+)*")


def board_text(value: object) -> str | os.PathLike[str] | None:
    """`8`, `(6, 8)` and `(3, 4, 2)` as sizes, text and paths unchanged, and None for the rest."""
    if isinstance(value, str | os.PathLike):
        return value
    sides = value if isinstance(value, tuple) and len(value) in (2, 3) else (value,)
    if all(isinstance(side, Integral) and not isinstance(side, bool) for side in sides):
        return "x".join(quote(int(side)) for side in cast("tuple[int, ...]", sides))
    return None


def is_drawn(text: str) -> bool:
    """Whether `text` is itself a mask, its rows separated by line ends or by `/`."""
    return "\n" in text.strip() or bool(_ONE_LINE_MASK.fullmatch(text) and not os.path.isfile(text))


def read_boards(source: str | os.PathLike[str], *, free: str | None = None) -> list[tuple[str, Board]]:
    """The plain knight's boards of `source`, with their names. A size wins over a file of that name."""
    if isinstance(source, str) and is_size(source):
        boards = (Board(rows, cols, layers=(*layers, 1)[0]) for rows, cols, *layers in parse_sizes(source))
        return [(size_name(board), board) for board in boards]
    path = os.fspath(source)
    if isinstance(source, str) and is_drawn(source):
        name, origin, text = "mask", "the mask", source
    elif path == "-":
        name, origin, text = "mask", "standard input", read_text(path, limit=MAX_MASK_BYTES)
    elif isinstance(source, str) and not os.path.lexists(path):
        raise BadInput(
            f"{quote(path)} is neither a board size (such as 8, 6x8, 5..7 or 3x4..30) "
            "nor an existing mask or graph file"
        )
    else:
        name, origin, text = _mask_name(path), path, read_text(path, limit=MAX_MASK_BYTES)
    board = parse_mask(text, name=origin, free=free)
    log.info("Read %s as %dx%d with %d squares.", origin, board.rows, board.cols, board.squares)
    return [(name, board)]


def _mask_name(path: str) -> str:
    """The file's stem, made printable, and never the name of a plain rectangle."""
    stem = as_name(Path(path).stem)
    return f"mask-{stem}" if is_size(stem) else stem
