"""The one way in which the project writes a square, a piece, a mask and a grid, and the way back.

`formats` takes the many other ways in which people write them.
"""

from collections.abc import Mapping, Sequence
from math import prod
from string import digits

from tour_engine.model.board import RIDES, Board, Cell, Leaps

PIECES: dict[str, Leaps] = {
    "knight": ((1, 2),),
    "camel": ((1, 3),),
    "zebra": ((2, 3),),
    "giraffe": ((1, 4),),
    "wazir": ((0, 1),),
    "king": ((0, 1), (1, 1)),
    "rook": ((0, 1, RIDES),),
    "bishop": ((1, 1, RIDES),),
    "queen": ((0, 1, RIDES), (1, 1, RIDES)),
    "nightrider": ((1, 2, RIDES),),
}
_NAMES = {leaps: name for name, leaps in PIECES.items()}


def column_name(col: int) -> str:
    """The letters of a column counted from 0: a, b, ..., z, aa, ab, ..."""
    name = ""
    while col >= 0:
        col, letter = divmod(col, 26)
        name = chr(ord("a") + letter) + name
        col -= 1
    return name


def column_index(letters: str) -> int:
    """The inverse of `column_name`, for lower-case letters."""
    col = 0
    for letter in letters:
        col = col * 26 + ord(letter) - ord("a") + 1
    return col - 1


def square_name(cell: Cell, rows: int) -> str:
    """`a1`, or in a box `a1:2`, with the layer from 1."""
    return f"{column_name(cell[1])}{rows - cell[0]}" + "".join(f":{layer + 1}" for layer in cell[2:])


def named_square(name: str, rows: int) -> Cell:
    name, *layers = name.split(":")
    letters = name.rstrip(digits)
    return rows - int(name[len(letters) :]), column_index(letters), *(int(layer) - 1 for layer in layers)


def size_name(board: Board) -> str:
    return "x".join(map(str, board.sides))


def piece_name(leaps: Leaps) -> str:
    return _NAMES.get(leaps) or "+".join(
        _NAMES[leap,] if leap[2:] else f"{leap[0]},{leap[1]}" for leap in leaps
    )


def piece_noun(name: str) -> str:
    """For a sentence, as in `the knight` or `the 3,4 leaper`."""
    return name if name in PIECES else f"{name} leaper"


def named_piece(name: str) -> Leaps:
    parts = (PIECES.get(part) or [tuple(map(int, part.split(",")))] for part in name.split("+"))
    return tuple(leap for part in parts for leap in part)


def mask_text(board: Board, separator: str = "\n") -> str:
    return separator.join(
        "".join("#" if (row, col) in board.holes else "." for col in range(board.cols))
        for row in range(board.rows)
    )


def mask_holes(text: str) -> frozenset[Cell]:
    """The holes of a mask whose rows are joined by `/`."""
    lines = enumerate(text.split("/"))
    return frozenset((row, col) for row, line in lines for col, mark in enumerate(line) if mark == "#")


def grid_text(grid: Sequence[Sequence[int | None]]) -> str:
    """Right-aligned steps, with `#` for a hole (None) and `.` for a square not visited (0)."""
    width = len(str(max(max(filter(None, row), default=0) for row in grid)))
    marks = {None: "#".rjust(width), 0: ".".rjust(width)}
    return "\n".join(
        " ".join([str(step).rjust(width) if step else marks[step] for step in row]) for row in grid
    )


def in_layers(board: Board, lines: Sequence[str]) -> str:
    """A line for each row, as text. A box's layers come one after another, each under its number."""
    if not board.is_box:
        return "\n".join(lines)
    layers = (lines[at : at + board.rows] for at in range(0, len(lines), board.rows))
    return "\n\n".join("\n".join([f"Layer {number}", *layer]) for number, layer in enumerate(layers, 1))


def laid_out(board: Board, marks: Mapping[Cell, str], indent: str = "") -> str:
    """The marks as the board has them, with `#` for a hole and `.` for a square without one."""
    width = max(map(len, marks.values()), default=1)
    cells = map(board.cell_at, range(prod(board.sides)))
    texts = [marks.get(cell, "#" if cell in board.holes else ".").rjust(width) for cell in cells]
    lines = [indent + " ".join(texts[at : at + board.cols]) for at in range(0, len(texts), board.cols)]
    return in_layers(board, lines)
