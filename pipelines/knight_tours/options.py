"""The options that commands, job files and functions share, and the checks of any option's value.

A function takes a group as `**options: Unpack[Group]`, a command as flags, and a job file as keys. All three
hand the values as they came to `formats.questions` and `settings`, which check them. None means "not given".
"""

import inspect
import math
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import wraps
from numbers import Real
from pathlib import Path
from textwrap import fill
from typing import Annotated, NamedTuple, ParamSpec, SupportsIndex, TypedDict, TypeVar, get_args

from knight_tours import disk
from knight_tours.text import quote
from tour_engine.errors import BadInput

FilePath = str | os.PathLike[str]
Moves = str | Iterable[object] | None
"""One move or several, each as `"a1-c2"` or as a pair of squares."""
Words = str | Iterable[str] | None
Options = Mapping[str, object]

_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


class Option(NamedTuple):
    """`type` is what a command makes of the word: `bool` for a switch, `list` for text that may repeat."""

    metavar: str
    help: str
    type: type = str


def switch(help: str) -> Option:
    return Option("", help, bool)


class BoardOptions(TypedDict, total=False):
    piece: Annotated[
        str,
        Option(
            "PIECE",
            "knight (default), camel, zebra, giraffe, wazir, king, rook, bishop, queen, nightrider, "
            "a leaper (1,4) or a compound (1,2+0,1).",
        ),
    ]
    wrap: Annotated[
        str | None, Option("WRAP", "Join opposite sides: columns, rows, both (a torus), mobius or klein.")
    ]
    free: Annotated[str | None, Option("CHARS", "The characters that mark a square in a mask.")]


class PatternOptions(BoardOptions, total=False):
    """What a tour's diagram must be like."""

    symmetry: Annotated[
        str | None,
        Option(
            "SYMMETRY",
            "Only tours that have it: half-turn, quarter-turn, left-right, top-bottom, diagonal, "
            "antidiagonal, eulerian, bergholtian, any or none.",
        ),
    ]
    through: Annotated[Moves, Option("MOVE", "Only tours with this move: a1-c2. Repeatable.", list)]
    avoid: Annotated[Moves, Option("MOVE", "Only tours without this move. Repeatable.", list)]


class TourOptions(PatternOptions, total=False):
    """What one tour must be like."""

    kind: Annotated[str | Iterable[str] | None, Option("KIND", "closed, open (default) or unclosable.")]
    start: Annotated[Hashable, Option("SQUARE", "First square: a1 (bottom left), or row,column from 1,1.")]
    end: Annotated[Hashable, Option("SQUARE", "Last square.")]


class LengthOptions(TypedDict, total=False):
    length: Annotated[str | int | None, Option("N", "Visit so many squares, not all: 12, 4..12 or any.")]
    one_way: Annotated[bool, switch("A graph's edges run from their first node to their second.")]


class WhereOptions(LengthOptions, total=False):
    where: Annotated[
        Words, Option("CONDITION", "Only tours whose feature is so: 'angle_180 == 0'. Repeatable.", list)
    ]


class ByOptions(TypedDict, total=False):
    by: Annotated[Words, Option("F[,F...]", "Take a census by these features, such as crossings,turns.")]


class QuestionOptions(TourOptions, WhereOptions, total=False):
    """Also which tours count as the same."""

    directed: Annotated[bool | None, switch("A tour and its reverse are two, as is usual unless closed.")]
    distinct: Annotated[bool, switch("Undirected tours up to rotation and reflection.")]


class WorkerOptions(TypedDict, total=False):
    jobs: Annotated[int | None, Option("N", "Workers. By default, the usable cores.", int)]


class MachineOptions(WorkerOptions, total=False):
    memory: Annotated[str | int | None, Option("SIZE", "The most memory for the whole run, such as 8GiB.")]
    dask: Annotated[str | None, Option("ADDRESS", "Work on this Dask scheduler.")]
    progress: Annotated[bool, switch("Show progress, and on a terminal ask before long work.")]


class RunOptions(MachineOptions, total=False):
    results: Annotated[FilePath | None, Option("DIR", "The results folder.")]
    force: Annotated[bool, switch("Go ahead with long work, without asking.")]


class StoreOptions(RunOptions, total=False):
    recount: Annotated[bool, switch("Count again, whatever is stored.")]
    part: Annotated[str | None, Option("I/N", "Count only part I of N, for 'merge'.")]


class PlanOptions(TypedDict, total=False):
    engine: Annotated[str | None, Option("ENGINE", "prefix, frontier, or by default auto: the faster.")]
    plan: Annotated[FilePath | None, Option("FILE", "A plan saved by 'plan --out'. It says the kind too.")]
    plan_seed: Annotated[int | None, Option("N", "Search for a plan with another cut. Usually 0.", int)]
    effort: Annotated[float | None, Option("X", "Search for the plan X times as long as usual.", float)]


class CountOptions(QuestionOptions, StoreOptions, PlanOptions):
    """All that a count takes."""


class CensusOptions(CountOptions, ByOptions): ...


def options_of(group: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in group.__annotations__.items()}


OPTIONS = options_of(CensusOptions)


def keywords(function: Callable[_Given, _Result]) -> Callable[_Given, _Result]:
    """Refuses a keyword that `**options: Unpack[Group]` lacks, and lists the group's in `help`."""
    *own, rest = inspect.signature(function).parameters.values()
    shared = options_of(*get_args(rest.annotation))

    @wraps(function)
    def checked(*arguments: _Given.args, **given: _Given.kwargs) -> _Result:
        if unknown := given.keys() - shared.keys() - {each.name for each in own}:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {min(unknown)!r}")
        return function(*arguments, **given)

    checked.__doc__ = f"{inspect.getdoc(function)}\n\n{fill('Options: ' + ', '.join(shared) + '.', 100)}"
    return checked


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}" if name[1:] else f"-{name}"


def only_given(options: Options) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def whole_number(option: str, value: object, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex) or not least <= int(value) <= most:
        span = f"from {least}" + f" to {most:,}" * (most < math.inf)
        raise BadInput(f"{option} must be a whole number {span}, not {quote(value)}")
    return int(value)


def positive_number(option: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) > 0:
        raise BadInput(f"{option} must be a number above 0, not {quote(value)}")
    return float(value)


def true_or_false(option: str, value: object) -> bool:
    if not isinstance(value, bool | None):
        raise BadInput(f"{option} must be true or false, not {quote(value)}")
    return bool(value)


def some_text(option: str, value: object, example: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"{option} must be text such as {example}, not {quote(value)}")
    return value


def file_path(option: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fspath(value):
        raise BadInput(f"{option} must be a path, not {quote(value)}")
    return Path(os.path.expanduser(value))


def out_path(value: object) -> Path | None:
    """The file that `out` names, if any. One that cannot be written is refused before the work."""
    if value is None:
        return None
    disk.require_writable(path := file_path("out", value))
    return path
