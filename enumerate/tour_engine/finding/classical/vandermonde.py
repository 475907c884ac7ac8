"""Vandermonde's method (1771): find a quarter of the tour, and let the board's symmetry supply the rest.

The two mirrors of the board group its squares into sets of four. A path that takes one square of each set,
and ends a move from the half-turn image of its start, makes a circuit together with its own half-turn image.
The mirror image of that circuit covers the other half of the board, and the two are joined.
"""

from collections.abc import Sequence

from tour_engine.errors import BadInput, Unfinished
from tour_engine.finding.classical.circuits import looped, merge
from tour_engine.finding.effort import Effort
from tour_engine.finding.goal import Goal
from tour_engine.finding.solver import attempt
from tour_engine.finding.task import Task
from tour_engine.model.board import Board

_ATTEMPTS = 200
_FRACTIONS_TOLD = 32
_IMAGES = ("", "left-right mirror", "top-bottom mirror", "half-turn")


def vandermonde(goal: Goal, effort: Effort) -> list[int]:
    board = goal.space
    if not isinstance(board, Board) or board.is_box or board.rows % 2 or board.cols % 2:
        raise BadInput(
            "Vandermonde's method needs a flat board with even sides, to group its squares in fours"
        )
    if not goal.takes_any_cycle:
        raise BadInput(
            "Vandermonde's method makes a closed tour, so it cannot be unclosable or aim at an end"
        )
    neighbours = goal.neighbours
    images = _images(board)
    sets = sorted({min(four) for four in images})
    number = {v: index for index, first in enumerate(sets) for v in images[first]}
    quotient = Task([sorted({number[u] for u in neighbours[v]} - {number[v]}) for v in sets])
    fractions = {v: f"{col + 1}/{board.rows - row}" for v, (row, col) in enumerate(board.cells)}
    effort.say("Write each square as a fraction x/y: its column over its row.", labels=fractions)
    effort.say(
        f"One mirror turns x into {board.cols + 1} - x, and the other y into {board.rows + 1} - y. "
        f"They group the squares into {len(sets)} sets of four, "
        f"such as {', '.join(fractions[v] for v in images[0])}.",
        labels={v: str(index + 1) for v, index in number.items()},
        chosen=images[0],
    )

    def tell(caption: str, *lines: Sequence[int], new: Sequence[int]) -> None:
        listed = ", ".join(fractions[v] for v in new[:_FRACTIONS_TOLD])
        listed += ", ..." if len(new) > _FRACTIONS_TOLD else "."
        labels = {v: fractions[v] for line in lines for v in line}
        effort.say(f"{caption}: {listed}", labels=labels, lines=lines, chosen=new)

    for tries in range(_ATTEMPTS):
        path = [sets[0]]
        for index in (attempt(quotient, effort) or [0])[1:]:
            path.append(effort.random.choice([u for u in neighbours[path[-1]] if number[u] == index]))
        # A half turn keeps a square's colour, so after an odd number of moves only a mirror image can do.
        usable = (3,) if len(sets) % 2 == 0 and tries < _ATTEMPTS // 2 else (3, 2, 1)
        turn = next((k for k in usable if images[path[0]][k] in neighbours[path[-1]]), None)
        if len(path) < len(sets) or turn is None:
            continue
        circuit = path + [images[v][turn] for v in path]
        other = 2 if turn == 1 else 1
        twin = [images[v][other] for v in circuit]
        if merge(goal, [circuit, twin], Effort()):
            tell(
                f"Take one square of each set, ending beside the start's {_IMAGES[turn]} image",
                path,
                new=path,
            )
            half = f"Its {_IMAGES[turn]} image completes a circuit of half the board"
            tell(half, looped(circuit), new=circuit[len(path) :])
            rest = f"The circuit's {_IMAGES[other]} image covers the other half"
            tell(rest, looped(circuit), looped(twin), new=twin)
            return goal.numbered(merge(goal, [circuit, twin], effort) or [])
    raise Unfinished(
        f"gave up: {_ATTEMPTS} searches for a quarter of Vandermonde's tour failed; "
        "the board may have no closed tour of that form"
    )


def _images(board: Board) -> list[tuple[int, ...]]:
    """By vertex: itself, and its images in the order of `_IMAGES`."""
    bottom, right = board.rows - 1, board.cols - 1
    try:
        return [
            tuple(board.vertex[r, c] for r in (row, bottom - row) for c in (col, right - col))
            for row, col in board.cells
        ]
    except KeyError:
        raise BadInput("Vandermonde's method needs a board that both mirrors leave unchanged") from None
