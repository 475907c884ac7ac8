"""`tours` and `sample`. The options that they share with `count` mean the same as there."""

from collections.abc import Iterator
from typing import Annotated, Unpack, overload

from knight_tours.listing.stream import listed, sampled
from knight_tours.options import FilePath, QuestionOptions, RunOptions, WorkerOptions, keywords, switch
from knight_tours.tour import Tour


class _Options(QuestionOptions, total=False):
    features: Annotated[bool, switch("Add each tour's features to the file.")]


class _List(_Options, WorkerOptions, total=False):
    progress: Annotated[bool, switch("Show progress.")]


class _Sample(_Options, RunOptions): ...


@overload
def tours(board: object, *, limit: int | None = None, **options: Unpack[_List]) -> Iterator[Tour]: ...
@overload
def tours(board: object, *, limit: int | None = None, out: FilePath, **options: Unpack[_List]) -> int: ...
@keywords
def tours(
    board: object, *, limit: int | None = None, out: FilePath | None = None, **options: Unpack[_List]
) -> Iterator[Tour] | int:
    """Every tour once, or the first `limit`, found as they are asked for. The order never depends on `jobs`.

    With `out`, they are written to that Parquet file instead, and their number is returned.

    >>> sum(1 for _ in tours("5x5"))
    1728
    """
    stream = listed(board, limit, out=out, **options)
    return stream.save() if stream.out else stream.tours()


@overload
def sample(
    board: object, *, n: int = 1, seed: int | None = None, **options: Unpack[_Sample]
) -> list[Tour]: ...
@overload
def sample(
    board: object, *, n: int = 1, seed: int | None = None, out: FilePath, **options: Unpack[_Sample]
) -> int: ...
@keywords
def sample(
    board: object,
    *,
    n: int = 1,
    seed: int | None = None,
    out: FilePath | None = None,
    **options: Unpack[_Sample],
) -> list[Tour] | int:
    """`n` independent, exactly uniform random tours. The same `seed` and `n` give the same tours.

    `out` is as for `tours`. Raises `NoTour` if there is none.
    """
    stream = sampled(board, n, seed, out=out, **options)
    return stream.save() if stream.out else list(stream.tours())
