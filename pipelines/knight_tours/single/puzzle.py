"""A worksheet: a tour with most of its numbers left out, and only one way to put them back."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from knight_tours.formats.grids import Route
from knight_tours.notation import laid_out, piece_name, size_name
from knight_tours.options import FilePath, whole_number
from knight_tours.pictures.route import Picture, deliver, picture_format
from knight_tours.pictures.style import plain_style
from knight_tours.single.verdict import judge
from knight_tours.text import plural
from tour_engine.errors import NoTour, TooLarge
from tour_engine.finding.conditions import NO_CONDITIONS
from tour_engine.finding.effort import Effort, OutOfTime
from tour_engine.finding.goal import Goal
from tour_engine.finding.methods import every_completion
from tour_engine.model.board import Board, Cell

log = logging.getLogger(__name__)

MAX_SQUARES = 400
_STEPS_A_SEARCH, _STEPS_IN_ALL, _MOST_ORDERS = 20_000, 200_000, 20


@dataclass(frozen=True, repr=False)
class Worksheet(Picture):
    """It prints as its grid, with a dot for each blank."""

    _grid: str

    def __str__(self) -> str:
        return self._grid


class _Steps(Effort):
    """Limits each search by its steps and not by the clock, so that a seed gives one puzzle everywhere."""

    taken = limit = 0

    def check_clock(self) -> None:
        self.taken += 1
        if self.taken > self.limit:
            raise OutOfTime


def worksheet(route: Route, out: FilePath | None, wanted: object, seed: object) -> Worksheet:
    board, ending = route.board, picture_format(out, ("svg", "png", "pdf"))
    size = whole_number("puzzle", wanted, 0, board.squares)
    if board.squares > MAX_SQUARES:
        raise TooLarge(f"{size_name(board)} is past the limit for a puzzle, which is {MAX_SQUARES} squares")
    if not (verdict := judge(route)).tour:
        raise NoTour(f"{verdict}\nA puzzle is made from a whole tour.")
    walk = [board.vertex[cell] for cell in verdict.tour]
    steps = _clues(Goal(board), walk, size, 0 if seed is None else whole_number("seed", seed))
    fewer = " The search found no such puzzle with fewer." * (len(steps) > size)
    log.info("The puzzle gives %s, and has one solution.%s", plural(len(steps), "number"), fewer)
    numbers = {verdict.tour[step]: str(step + 1) for step in steps}
    if out is not None:
        deliver(_drawn(board, numbers, ending), out)
    return Worksheet(_drawn(board, numbers, "svg"), laid_out(board, numbers))


def _clues(goal: Goal, walk: Sequence[int], wanted: int, seed: int) -> list[int]:
    """The steps to give. They are rubbed out in a random order, the ends last, while one solution is left."""
    effort, chance, best = _Steps(seed), Random(seed), list(range(len(walk)))

    def is_unique(steps: Sequence[int]) -> bool:
        effort.limit = effort.taken + _STEPS_A_SEARCH
        found = every_completion(goal, effort, {step: walk[step] for step in steps}, NO_CONDITIONS)
        try:
            return len(list(islice(found, 2))) == 1
        except OutOfTime:
            return False

    for _ in range(_MOST_ORDERS):
        kept = list(range(len(walk)))
        for step in [*chance.sample(kept[1:-1], len(kept[1:-1])), kept[-1], 0]:
            if len(kept) > wanted and is_unique(fewer := [each for each in kept if each != step]):
                kept = fewer
        best = min(best, kept, key=len)
        if len(best) == wanted or effort.taken > _STEPS_IN_ALL:
            break
    return best


@plain_style()
def _drawn(board: Board, numbers: dict[Cell, str], ending: str) -> bytes:
    from knight_tours.pictures.scene import Scene

    across = " Moves may cross the dashed edges." * (board.wrap != "none")
    task = (
        f"Write the numbers from 1 to {board.squares} in the squares, so that each is a "
        f"{piece_name(board.leaps)}'s move from the one before.{across} There is only one way."
    )
    scene = Scene(board, numbered=True, captions=[task])
    scene.add_labels(numbers)
    scene.add_caption(task)
    return scene.to_sheet("Name: " + "_" * 30) if ending == "pdf" else scene.to_bytes(ending)
