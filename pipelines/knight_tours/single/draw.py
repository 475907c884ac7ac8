"""`draw`: a picture of a written tour, or of a path that falls short of one."""

import logging
from typing import Unpack

from knight_tours.options import FilePath, keywords
from knight_tours.pictures.route import Picture, check_picture, draw_route
from knight_tours.single.options import ReadingOptions, Written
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
    numbers: bool = False,
    arrows: bool = False,
    **options: Unpack[ReadingOptions],
) -> Picture | None:
    """Draw a tour or part of one, in any form that `verify` takes. Without `out`, return the picture.

    Of several tours, `nth` chooses one, from 1.
    """
    route = chosen(routes_of(tour, board, options), nth)
    shape, cells, first = route.board, route.cells, route.first
    check_picture(shape, out, numbers=numbers)
    verdict, in_order = judge(route), list(route.steps) == list(range(first, first + len(cells)))
    if not (cells and in_order and all(cell in shape for cell in cells)):
        raise NoPath(f"{verdict}\nNothing was drawn, as the steps do not make one path on the board.")
    if verdict:
        cells = without_return(route).cells
    else:
        log.info("%s", verdict)
    return draw_route(shape, cells, out, closed=verdict.closed, numbers=numbers, arrows=arrows, first=first)
