"""`count` and `load`."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

from knight_tours.question import make_question
from knight_tours.running.counting import count_questions
from knight_tours.running.settings import make_settings
from knight_tours.store.counts import COLUMNS, Counts, judge_all
from knight_tours.store.files import exact_int
from tour_engine.errors import BadInput

if TYPE_CHECKING:
    import pandas

_DTYPES = {
    "text": "str",
    "integer": "Int64",
    "number": "float64",
    "flag": "bool",
    "time": "datetime64[us, UTC]",
}


def count(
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
    engine: str = "auto",
    jobs: int | None = None,
    memory: str | int | None = None,
    results: str | os.PathLike[str] | None = None,
    recount: bool = False,
    force: bool = False,
    plan: str | os.PathLike[str] | None = None,
    plan_seed: int | None = None,
    dask: str | None = None,
    progress: bool = False,
) -> int:
    """The exact number of tours of a board (`"6x8"`, a mask or its path) or of a graph (edges, or networkx).

    The keywords are the options of `knight-tours count`. Nothing is stored or reused without `results`.
    Raises `Inconsistent` if the count differs from a published value or a stored run, and `Unfinished` if it
    is too large or needs `force`.
    """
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
    settings = make_settings(
        engine=engine,
        jobs=jobs,
        memory=memory,
        results=results,
        recount=recount,
        force=force,
        plan=plan,
        plan_seed=plan_seed,
        dask=dask,
        progress=progress,
    )
    (outcome,) = count_questions([question], settings)
    return outcome.tours()


def load(results: str | os.PathLike[str] = "results", *, runs: bool = False) -> "pandas.DataFrame":
    """The stored counts: each question's latest run, or with `runs` every run.

    `tours` and `expected` hold exact Python ints, and `status` is judged afresh.
    """
    import pandas

    folder = Path(os.path.expanduser(results))
    if not folder.is_dir():
        raise BadInput(f"cannot read {folder}: there is no such folder")
    if folder.name == "counts" and not (folder / "counts").exists():
        folder = folder.parent
    rows = judge_all(Counts(folder).everything())
    if not runs:
        rows = list({row["question"]: row for row in rows}.values())
    columns = {}
    for name, sort in COLUMNS:
        values = [row[name] for row in rows]
        if name in ("tours", "expected"):
            columns[name] = pandas.Series([value and exact_int(value) for value in values], dtype=object)
        else:
            columns[name] = pandas.Series(values, dtype=_DTYPES[sort])
    return pandas.DataFrame(columns)
