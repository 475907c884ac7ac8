"""From what a user gave, as options or as keywords, to routes, searches and trials."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar, get_args

from knight_tours import disk
from knight_tours.formats.grids import Route
from knight_tours.formats.node_tours import parse_node_lists
from knight_tours.formats.questions import make_question
from knight_tours.formats.tours import parse_routes, read_source
from knight_tours.options import BoardOptions, FilePath, options_of, positive_number
from knight_tours.pictures.stages import Stage, has_pictures
from knight_tours.question import Question
from knight_tours.single.find import Search, clues_of
from knight_tours.single.trials import Row, run_trials, save_rates
from knight_tours.single.verify import returns_home
from knight_tours.text import choose, quote
from knight_tours.tour import Tour
from tour_engine.board import Board
from tour_engine.errors import BadInput
from tour_engine.finding.effort import Listener, Sketch
from tour_engine.finding.methods import Method
from tour_engine.finding.warnsdorff import TieBreak

Written = str | os.PathLike[str] | Iterable[Any]
_Item = TypeVar("_Item")


def puzzle_of(
    board: object,
    complete: Written | None,
    options: Mapping[str, Any],
    *,
    origin: int | None,
    holes: str | None,
) -> tuple[Question, dict[int, int] | None]:
    """The question, and the vertex of each step that is given."""
    if complete is None:
        if board is None:
            raise BadInput("give a board, such as 8x8, or a grid to --complete")
        if holes is not None:
            raise BadInput("--holes goes with --complete; for the marks of a mask, use --free")
        return make_question(board, **options), None
    route = only(routes_of(complete, board, options, origin=origin, holes=holes, to_complete=True))
    question = make_question(route.board, **options)
    if returns_home(route):
        route = route._replace(cells=route.cells[:-1], steps=route.steps[:-1])
    return question, clues_of(question, route)


def search_for(
    question: Question,
    method: str,
    tie_break: str | None,
    passes: int | None,
    seed: int,
    time_limit: float,
    clues: Mapping[int, int] | None = None,
    *,
    semimagic: bool = False,
) -> Search:
    chosen = choose("method", method, get_args(Method))
    ties = "roth" if tie_break is None else choose("tie-break", tie_break, get_args(TieBreak))
    for option, value in (("tie-break", tie_break), ("passes", passes)):
        if value is not None and chosen != "warnsdorff":
            raise BadInput(f"--{option} goes only with --method warnsdorff")
    if semimagic and (chosen != "auto" or clues is not None):
        raise BadInput("--semimagic has a search of its own, so it cannot go with --method or --complete")
    if not isinstance(seed, Integral):
        raise BadInput(f"the seed must be a whole number, not {quote(seed)}")
    passes = None if passes is None else _at_least_one("passes", passes)
    seconds = positive_number("the time limit", time_limit)
    return Search(question, chosen, ties, passes, bool(semimagic), clues, int(seed), seconds)


def trial_rows(
    question: Question,
    trials: int,
    methods: str | Iterable[str],
    tie_breaks: str | Iterable[str] | None,
    passes: int | None,
    seed: int,
    time_limit: float,
    out: FilePath | None,
) -> Iterator[Row]:
    """The rows as they are ready. The heat map is written after the last."""
    chosen = [choose("method", method, get_args(Method)) for method in _several(methods)]
    searches = []
    for method in dict.fromkeys(chosen):
        if method == "warnsdorff":
            for ties in [None] if tie_breaks is None else _several(tie_breaks):
                searches.append(
                    search_for(question, method, ties, 1 if passes is None else passes, seed, time_limit)
                )
        else:  # Warnsdorff's options are refused only if no method takes them.
            ties, most = (
                (None, None)
                if "warnsdorff" in chosen
                else (None if tie_breaks is None else str(tie_breaks), passes)
            )
            searches.append(search_for(question, method, ties, most, seed, time_limit))
    if out is not None:
        from knight_tours.pictures.heatmap import format_of

        if question.board is None:
            raise BadInput("a heat map needs a board, not a bare graph")
        format_of(Path(out))
        disk.require_writable(Path(out))
    rows = []
    for row in run_trials(searches, _at_least_one("trials", trials)):
        rows.append(row)
        yield row
    if out is not None and question.board:
        save_rates(question.board, rows, Path(out))


def routes_of(
    written: Written,
    board: object,
    options: Mapping[str, Any],
    *,
    origin: int | None,
    holes: str | None,
    to_complete: bool = False,
) -> Sequence[Route]:
    """The routes in `written`, on their boards with the piece and wrap given."""

    @cache
    def played(shape: object) -> Board:
        question: Question = make_question(
            shape, **{name: options.get(name) for name in options_of(BoardOptions)}
        )
        if question.board is None:
            raise BadInput("this needs a board: a graph has only its nodes and edges")
        return question.board

    given = None if board is None else played.__wrapped__(board)
    if isinstance(written, Tour):
        own = given or written._on_board("board to be checked on")
        routes = [Route(own, list(written), range(1, len(written) + 1))]
    elif path := parquet_path(written):
        return _stored_routes(path, given, played)
    else:
        routes = parse_routes(
            _text_of(written), given, origin=origin, holes=holes, to_complete=to_complete, played=played
        )
    return [route._replace(board=played(route.board)) for route in routes]


def parquet_path(written: Written) -> Path | None:
    """The file that `written` names, if that is meant as Parquet."""
    if not isinstance(written, str | os.PathLike) or len(os.fspath(written)) >= 4096:
        return None
    return Path(written) if os.fspath(written).lower().endswith((".parquet", ".pq")) else None


def _stored_routes(path: Path, given: Board | None, played: Callable[[Board], Board]) -> Sequence[Route]:
    from knight_tours.store.tours import read_steps

    question, names, rows = read_steps(path)
    shown = question.board if question else None
    if shown and given:  # The file knows the piece and the wrap, unless others are given.
        given = replace(given, leaps=shown.leaps, wrap=shown.wrap)
    whole, *_ = parse_routes(" ".join(names), given or shown)
    if len(whole.cells) != len(names):
        raise BadInput(f"the steps in {path} are not squares; for a graph's nodes, give it with --board")
    board, steps = played(whole.board), range(1, rows.shape[1] + 1)
    return Mapped(lambda row: Route(board, [whole.cells[index] for index in row.tolist()], steps), rows)


def node_lists_of(written: Written, nodes: Collection[str]) -> Sequence[list[str]]:
    """The tours of a graph in `written`, as the names of their nodes."""
    if path := parquet_path(written):
        from knight_tours.store.tours import read_steps

        _, names, rows = read_steps(path)
        return Mapped(lambda row: [names[index] for index in row.tolist()], rows)
    if isinstance(written, str | os.PathLike | bytes) or not isinstance(written, Iterable):
        return parse_node_lists(_text_of(written), nodes)
    items = list(map(str, written))
    return parse_node_lists(items[0], nodes) if len(items) == 1 else [items]


class Mapped(Sequence[_Item]):
    """Each item is made when it is wanted, so that a file of many tours takes little memory."""

    def __init__(self, make: Callable[[Any], _Item], sources: Any) -> None:
        self._make, self._sources = make, sources

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, index: Any) -> Any:
        source = self._sources[index]
        return Mapped(self._make, source) if isinstance(index, slice) else self._make(source)


def printer(board: Board | None, *, silent: bool = False) -> Listener:
    """Tells each stage on standard error, as it happens."""

    def tell(sketch: Sketch) -> None:
        if not silent:
            print(Stage(board if has_pictures(board) else None, sketch), file=sys.stderr)

    return tell


def _several(words: str | Iterable[str]) -> list[str]:
    """A list, or text with commas."""
    listed = words.split(",") if isinstance(words, str) else words if isinstance(words, Iterable) else [words]
    return list(dict.fromkeys(listed)) or [""]


def _at_least_one(option: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise BadInput(f"{option} must be a whole number from 1, not {quote(value)}")
    return int(value)


def only(routes: Sequence[_Item]) -> _Item:
    if len(routes) > 1:
        raise BadInput(f"that holds {len(routes):,} tours, but this takes just one")
    return routes[0]


def _text_of(written: Written) -> str:
    if isinstance(written, str):
        named = written.startswith("example:") or (len(written) < 4096 and os.path.isfile(written))
        return read_source(written) if named else written
    if isinstance(written, os.PathLike):
        return read_source(written)
    if isinstance(written, bytes) or not isinstance(written, Iterable):
        raise BadInput(f"a tour is text, a path, a Tour or a list, not {quote(written)}")
    items = list(written.to_numpy() if hasattr(written, "to_numpy") else written)
    if all(isinstance(item, Iterable) and not isinstance(item, str) for item in items):
        brackets = "({})" if all(isinstance(item, tuple) for item in items) else "[{}]"
        return "[" + ", ".join(brackets.format(", ".join(map(str, item))) for item in items) + "]"
    return "\n".join(map(str, items))
