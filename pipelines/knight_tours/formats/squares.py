"""The names of squares: `a1` is bottom left, as in chess; `row,column` counts from 1 at the top left.

In a box they are `a1:2` and `row,column,layer`. Names such as `top-left` follow the board's size.
Programs may also give the cell that a `Tour` holds.
"""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import cast

from knight_tours.formats.text import plain_text
from knight_tours.notation import column_index, size_name, square_name
from knight_tours.text import plural, quote, suggest
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Cell

_CHESS = re.compile(r"([a-z]{1,10})\s*([0-9]{1,15})")
_PAIR = re.compile(r"([0-9]{1,15})\s*,\s*([0-9]{1,15})")
_TRIPLE = re.compile(r"([^,]*,[^,]*),\s*([0-9]+)")
_BRACKETED = re.compile(r"[(\[]\s*([0-9]{1,15}(?:\s*,\s*[0-9]{1,15}){1,2})\s*[)\]]")
_PLACES = {  # in halves of the board's height and width
    "top-left": (0, 0),
    "top-right": (0, 2),
    "bottom-left": (2, 0),
    "bottom-right": (2, 2),
    "centre": (1, 1),
    "center": (1, 1),
}


def read_square(value: object, board: Board) -> Cell:
    """The cell that a name or a (row, column) from 0 stands for. It may be a hole."""
    if not isinstance(value, str):
        return _given_cell(value, board)
    name, _, layer = _plain(value).partition(":")
    if match := _BRACKETED.fullmatch(name):
        numbers = list(map(int, match[1].split(",")))
        one, zero = (",".join(str(number + more) for number in numbers) for more in (0, 1))
        raise BadInput(
            f"{quote(value)} could count from 1, as text does, or from 0, as a Python tuple does: "
            f"write {one} for the first, {zero} for the second, or a name such as a1"
        )
    if (place := re.sub("[ _]", "-", name.strip())) in _PLACES:
        return _in_layer(_place(place, board), layer.strip() or _usual_layer(place, board), value, board)
    if place.replace("-", "").isalpha() and len(place) > 3:
        raise BadInput(f"{quote(value)} is not a square: {suggest(place, _PLACES)}")
    if not layer and (match := _TRIPLE.fullmatch(name)):
        name, layer = match.groups()
    return _in_layer(parse_square(name, board.rows, board.cols), layer.strip(), value, board)


def parse_square(text: str, rows: int, cols: int) -> Cell:
    """The cell that `text` names, which must lie within the board's rectangle."""
    plain = _plain(text)
    if match := _CHESS.fullmatch(plain):
        cell = rows - int(match[2]), column_index(match[1])
        corners = f"a1 to {square_name((0, cols - 1), rows)}"
    elif match := _PAIR.fullmatch(plain):
        cell = int(match[1]) - 1, int(match[2]) - 1
        corners = f"1,1 to {rows},{cols}"
    else:
        raise BadInput(
            f"{quote(text)} is not a square: write a1 (bottom left) or row,column (1,1 is top left)"
        )
    if not (0 <= cell[0] < rows and 0 <= cell[1] < cols):
        raise BadInput(f"square {plain} is off the {rows}x{cols} board, which runs from {corners}")
    return cell


def _given_cell(value: object, board: Board) -> Cell:
    parts = list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else []
    if len(parts) != len(board.sides) or not all(
        isinstance(n, Integral) and not isinstance(n, bool) for n in parts
    ):
        forms = "'a1:2', or (row, column, layer)" if board.is_box else "'a1', or (row, column)"
        raise BadInput(f"{quote(value)} is not a square: give a name such as {forms} from 0")
    cell = cast("Cell", tuple(map(int, parts)))
    if not board.within(cell):
        raise BadInput(
            f"square {quote(cell)} is off the {size_name(board)} board, "
            f"which runs from {board.cell_at(0)} to {tuple(side - 1 for side in board.sides)}"
        )
    return cell


def _in_layer(cell: Cell, layer: str, text: str, board: Board) -> Cell:
    if board.is_box and not layer:
        raise BadInput(f"{quote(text)} needs a layer in a box: write a1:2 or row,column,layer")
    if layer and not (re.fullmatch("[0-9]{1,15}", layer) and 1 <= int(layer) <= board.layers):
        has = plural(board.layers, "layer")
        raise BadInput(f"square {quote(text)} is off the {size_name(board)} board, which has {has}")
    return (cell[0], cell[1], int(layer) - 1) if board.is_box else cell


def _usual_layer(place: str, board: Board) -> str:
    """A corner is in the first layer, and the centre in the middle one."""
    if _PLACES[place] != _PLACES["centre"]:
        return "1"
    if board.layers % 2 == 0:
        raise BadInput(f"{size_name(board)} has no {place} square, as its layers are even in number")
    return str(board.layers // 2 + 1)


def _plain(text: str) -> str:
    return " ".join(plain_text(text).lower().split())


def _place(name: str, board: Board) -> Cell:
    top, left, height, width = board.extent
    down, right = _PLACES[name][0] * (height - 1), _PLACES[name][1] * (width - 1)
    if down % 2 or right % 2:
        raise BadInput(f"{height}x{width} has no {name} square, as a side is even; 5..9:2 is only odd sizes")
    return top + down // 2, left + right // 2
