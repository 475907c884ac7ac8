"""`draw`: a picture of a written tour, or of a path that falls short of one."""

import logging
from typing import Unpack

from knight_tours.options import FilePath, keywords
from knight_tours.pictures.route import Picture, check_picture, draw_route, look_of
from knight_tours.single.options import DrawOptions, Written
from knight_tours.single.puzzle import worksheet
from knight_tours.single.verdict import judge
from knight_tours.single.written import chosen, routes_of, without_return
from tour_engine.errors import BadInput, NoTour

log = logging.getLogger(__name__)


class NoPath(NoTour, BadInput):
    """What was given could be read, but it is no tour and there is nothing to draw."""


@keywords
def draw(
    tour: Written,
    out: FilePath | None = None,
    *,
    board: object = None,
    nth: int | None = None,
    **options: Unpack[DrawOptions],
) -> Picture | None:
    """Draw a tour or part of one, in any form that `verify` takes. Without `out`, return the picture.

    Of several tours, `nth` chooses one, from 1. With `puzzle` the picture is a worksheet, which is always
    returned, and prints as its grid.
    """
    route, look = chosen(routes_of(tour, board, options), nth), look_of(options)
    if options.get("puzzle") is not None:
        if any(look):
            raise BadInput("--numbers, --arrows and --speed cannot go with --puzzle, which shows no moves")
        return worksheet(route, out, options.get("puzzle"), options.get("seed"))
    if options.get("seed") is not None:
        raise BadInput("--seed chooses the numbers of a --puzzle, and goes only with that")
    shape, cells, first = route.board, route.cells, route.first
    check_picture(shape, out, look)
    verdict, in_order = judge(route), list(route.steps) == list(range(first, first + len(cells)))
    if not (cells and in_order and all(cell in shape for cell in cells)):
        raise NoPath(f"{verdict}\nNothing was drawn, as the steps do not make one path on the board.")
    if verdict:
        cells = without_return(route).cells
    else:
        log.info("%s", verdict)
    return draw_route(shape, cells, out, look, closed=verdict.closed, first=first)
