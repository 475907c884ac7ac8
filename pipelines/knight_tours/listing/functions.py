"""`tours`, `sample` and `squares`. The options that they share with `count` mean the same as there."""

import secrets
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

from knight_tours.formats.questions import make_question
from knight_tours.options import (
    QuestionOptions,
    RunOptions,
    StoreOptions,
    WorkerOptions,
    keywords,
    whole_number,
)
from knight_tours.settings import make_settings
from knight_tours.text import decimal_text
from knight_tours.tour import Tour

if TYPE_CHECKING:
    import pandas as pd


class _ListOptions(QuestionOptions, WorkerOptions): ...


class _SampleOptions(QuestionOptions, RunOptions): ...


class _TableOptions(QuestionOptions, StoreOptions): ...


@keywords
def tours(board: object, *, limit: int | None = None, **options: Unpack[_ListOptions]) -> Iterator[Tour]:
    """Every tour once, or the first `limit`, found as they are asked for. The order never depends on `jobs`.

    >>> sum(1 for _ in tours("5x5"))
    1728
    """
    from knight_tours.listing.delivery import as_tours
    from knight_tours.listing.every import Listing

    question = make_question(board, **options)
    limit = None if limit is None else whole_number("limit", limit)
    return as_tours(question, Listing(question, limit=limit, jobs=make_settings(**options).jobs).blocks())


@keywords
def sample(
    board: object, *, n: int = 1, seed: int | None = None, **options: Unpack[_SampleOptions]
) -> list[Tour]:
    """`n` independent, exactly uniform random tours. The same `seed` and `n` give the same tours.

    Raises `NoTour` if there is none.
    """
    from knight_tours.counting.draws import random_tours
    from knight_tours.listing.delivery import as_tours

    question, settings = make_question(board, **options), make_settings(**options)
    seed = secrets.randbits(64) if seed is None else whole_number("seed", seed)
    return list(as_tours(question, random_tours(question, whole_number("n", n), seed, settings)))


@keywords
def squares(board: object, *, moves: bool = False, **options: Unpack[_TableOptions]) -> "pd.DataFrame":
    """Counts by square (`start`, `row`, `col`, `tours`), or with `moves` by move (`from`, `to`, `tours`).

    `tours` holds exact Python ints; `row` and `col` count from 0 at the top left, as does a box's `layer`.
    A bare graph's squares are its own nodes. Nothing is stored or reused unless `results` names a folder.
    """
    import pandas as pd

    from knight_tours.counting.count import part_done
    from knight_tours.counting.squares import table_of

    question = make_question(board, **options)
    if (table := table_of(question, make_settings(**options))[0]) is None:
        raise part_done(question)
    entries = table.entries(moves=moves)
    names = ("from", "to", "tours") if moves or not entries else entries[0]
    columns: dict[str, list[Any]] = {name: [entry[name] for entry in entries] for name in names}
    if question.board is None:
        labels, edges = question.labels, question.problem.graph.edges
        ends = {"from": [labels[u] for u, _ in edges], "to": [labels[v] for _, v in edges]}
        columns = (ends if moves else {"start": list(labels)}) | {"tours": columns["tours"]}
    frame = pd.DataFrame(columns | {"tours": pd.Series(columns["tours"], dtype=object)})
    frame.attrs = {"question": question.to_json(), "total": decimal_text(table.tours)}  # for `heatmap`
    return frame
