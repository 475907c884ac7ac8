"""`tours`, `sample` and `squares`. The options that they share with `count` mean the same as there."""

import os
import secrets
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from knight_tours.question import make_question
from knight_tours.readers.text import quote
from knight_tours.running.settings import make_settings
from knight_tours.tour import Tour
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    import pandas as pd


def tours(
    board: object,
    *,
    kind: str = "open",
    directed: bool | None = None,
    distinct: bool = False,
    start: Hashable = None,
    end: Hashable = None,
    piece: str = "knight",
    wrap: str | None = None,
    free: str | None = None,
    limit: int | None = None,
    jobs: int | None = None,
) -> Iterator[Tour]:
    """Every tour once, or the first `limit`, found as they are asked for. The order never depends on `jobs`.

    >>> sum(1 for _ in tours("5x5"))
    1728
    """
    from knight_tours.listing.every import Listing
    from knight_tours.listing.formats import as_tours

    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    limit = None if limit is None else _whole("limit", limit)
    return as_tours(question, Listing(question, limit=limit, jobs=make_settings(jobs=jobs).jobs).blocks())


def sample(
    board: object,
    *,
    n: int = 1,
    seed: int | None = None,
    kind: str = "open",
    directed: bool | None = None,
    distinct: bool = False,
    start: Hashable = None,
    end: Hashable = None,
    piece: str = "knight",
    wrap: str | None = None,
    free: str | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    force: bool = False,
    progress: bool = False,
) -> list[Tour]:
    """`n` independent, exactly uniform random tours. The same `seed` and `n` give the same tours.

    Raises `NoTour` if there is none.
    """
    from knight_tours.listing.formats import as_tours
    from knight_tours.listing.sampling import random_tours

    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    settings = make_settings(jobs=jobs, memory=memory, force=force, progress=progress)
    seed = secrets.randbits(64) if seed is None else _whole("seed", seed)
    return list(as_tours(question, random_tours(question, _whole("n", n), seed, settings)))


def squares(
    board: object,
    *,
    moves: bool = False,
    kind: str = "open",
    directed: bool | None = None,
    start: Hashable = None,
    end: Hashable = None,
    piece: str = "knight",
    wrap: str | None = None,
    free: str | None = None,
    jobs: int | None = None,
    memory: str | int | None = None,
    results: str | os.PathLike[str] | None = None,
    recount: bool = False,
    force: bool = False,
    progress: bool = False,
) -> "pd.DataFrame":
    """Counts by square (`start`, `row`, `col`, `tours`), or with `moves` by move (`from`, `to`, `tours`).

    `tours` holds exact Python ints; `row` and `col` count from 0 at the top left. A bare graph's squares are
    its own nodes. Nothing is stored or reused unless `results` names a folder.
    """
    import pandas as pd

    from knight_tours.listing.tabulating import table_of

    question = make_question(
        board, kind=kind, directed=directed, start=start, end=end, piece=piece, wrap=wrap, free=free
    )
    settings = make_settings(
        jobs=jobs, memory=memory, results=results, recount=recount, force=force, progress=progress
    )
    entries = table_of(question, settings)[0].entries(moves=moves)
    columns: dict[str, list[Any]] = {
        name: [entry[name] for entry in entries]
        for name in (("from", "to", "tours") if moves else ("start", "row", "col", "tours"))
    }
    if question.board is None:
        labels, edges = question.labels, question.problem.graph.edges
        ends = {"from": [labels[u] for u, _ in edges], "to": [labels[v] for _, v in edges]}
        columns = (ends if moves else {"start": list(labels)}) | {"tours": columns["tours"]}
    return pd.DataFrame(columns | {"tours": pd.Series(columns["tours"], dtype=object)})


def _whole(option: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < 0:
        raise BadInput(f"{option} must be a whole number from 0, not {quote(value)}")
    return int(value)
