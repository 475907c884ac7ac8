"""`features`."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from knight_tours.options import true_or_false
from knight_tours.text import quote
from knight_tours.tour import Tour
from tour_engine.errors import BadInput
from tour_engine.model.board import Board
from tour_engine.model.features import Features


def features(tours: Tour | Iterable[Tour], *, closed: bool | None = None) -> pd.DataFrame:
    """A row for each tour: `closed`, `crossings`, `turns`, `angle_37` ..., `slope_27` ... and `symmetries`.

    The move back to the start is included if the tour was asked for as closed, or as `closed` says.
    """
    true_or_false("closed", closed)
    listed = [tours] if isinstance(tours, Tour | str) or not isinstance(tours, Iterable) else list(tours)
    alike: dict[tuple[Board | None, bool, int], dict[int, Tour]] = {}
    for place, tour in enumerate(listed):
        if not isinstance(tour, Tour):
            raise BadInput(f"features takes tours from find, tours, sample or verify, not {quote(tour)}")
        if closed and not tour.closed:
            raise BadInput("closed=True needs closed tours")
        alike.setdefault((tour._board, tour.kind == "closed" if closed is None else closed, len(tour)), {})[
            place
        ] = tour
    frames = []
    for (board, cycles, _), own in alike.items():
        measure = Features(board)
        rows = np.fromiter(map(measure.board.vertex.__getitem__, chain(*own.values())), np.int32)
        frames.append(pd.DataFrame(measure.of(rows.reshape(len(own), -1), cycles), list(own)))
    return pd.concat(frames).sort_index().reset_index(drop=True) if frames else pd.DataFrame()
