"""`features`."""

from collections.abc import Iterable
from itertools import chain, groupby
from typing import TYPE_CHECKING

from knight_tours.text import quote
from knight_tours.tour import Tour
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    import pandas as pd


def features(tours: Tour | Iterable[Tour], *, closed: bool | None = None) -> "pd.DataFrame":
    """A row for each tour: `closed`, `crossings`, `turns`, `angle_37` ..., `slope_27` ... and `symmetries`.

    A tour whose ends are a move apart is measured as a cycle, unless `closed` is False.
    """
    import numpy as np
    import pandas as pd

    from tour_engine.features import Features

    listed = [tours] if isinstance(tours, Tour | str) or not isinstance(tours, Iterable) else list(tours)
    if strangers := [tour for tour in listed if not isinstance(tour, Tour)]:
        raise BadInput(f"features takes tours from find, tours, sample or verify, not {quote(strangers[0])}")
    frames = []
    for shape, places in groupby(range(len(listed)), lambda place: listed[place]._board):
        measure, index = Features(shape), np.array(list(places))
        board, own = measure.board, [listed[place] for place in index]
        rows = np.fromiter(map(board.vertex.__getitem__, chain(*own)), np.int32).reshape(len(own), -1)
        cycles_at = np.array([_as_cycles(tour.closed, closed) for tour in own])
        for cycles in set(cycles_at.tolist()):
            frames.append(
                pd.DataFrame(measure.of(rows[cycles_at == cycles], cycles), index[cycles_at == cycles])
            )
    return pd.concat(frames).sort_index().reset_index(drop=True) if frames else pd.DataFrame()


def _as_cycles(can_close: bool, closed: bool | None) -> bool:
    if closed and not can_close:
        raise BadInput("closed=True needs closed tours")
    return can_close and closed is not False
