"""Questions from boards and options as users give them, checked to mean something together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from knight_tours.formats.boards import board_text, read_boards
from knight_tours.formats.conditions import (
    check_conditions,
    named_cell,
    named_lengths,
    named_moves,
    named_symmetry,
)
from knight_tours.formats.features import check_features, named_by, named_demands
from knight_tours.formats.graph_files import is_graph_file, read_graph_file
from knight_tours.formats.graphs import read_graph
from knight_tours.formats.pieces import MAX_RIDE, parse_piece
from knight_tours.notation import size_name
from knight_tours.options import Options, only_given, some_text, true_or_false
from knight_tours.question import CLOSED_ONLY, KINDS, WRAPS, Question
from knight_tours.question_row import usually_directed
from knight_tours.text import choose, quote
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import KNIGHT, Board
from tour_engine.model.problem import Kind


def make_questions(board: object, **options: object) -> list[Question]:
    """The question on each board that `board` names: a size, a range, a mask, a graph, their paths, a Board.

    A Board keeps its own piece and wrap unless others are given. An option that is None is not given, and
    those that are no part of a question are left to `make_settings`.
    """
    kind = options.pop("kind", None)
    return questions_on([board], ["open" if kind is None else kind], **options)


def questions_on(boards: Iterable[object], kinds: object, **options: object) -> list[Question]:
    """Every kind on every board. Without a kind, closed and open, if the symmetry suits both."""
    given = {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in only_given(options).items()
    }
    symmetry = named_symmetry(given.get("symmetry"))
    distinct = true_or_false("distinct", given.get("distinct"))
    if kinds is None:
        kinds = ["closed"] if symmetry in CLOSED_ONLY else ["closed", "open"]
    listed = kinds if isinstance(kinds, Iterable) and not isinstance(kinds, str) else [kinds]
    chosen = [choose("kind", kind, KINDS) for kind in listed]
    if not chosen:
        raise BadInput("the list of kinds is empty")
    directions = {kind: _direction(kind, distinct, given) for kind in chosen}
    lengths = named_lengths(given["length"]) if "length" in given else None
    blank = Question("", None, "open", True, distinct, symmetry=symmetry)
    questions = []
    for board in boards:
        placed = [_with_squares(plain, given) for plain in _on_each_board(blank, board, given)]
        questions += [
            replace(each, kind=kind, directed=directions[kind] or _is_one_way(each, given)).with_lengths(
                lengths
            )
            for kind in chosen
            for each in placed
        ]
    for question in questions:
        check_conditions(question)
        check_features(question)
    return questions


def make_question(board: object, **options: object) -> Question:
    """As `make_questions`, where a range makes no sense."""
    questions = make_questions(board, **options)
    if len(questions) > 1:
        raise BadInput(f"{quote(board)} is a range of {len(questions):,} boards, but this takes just one")
    return questions[0]


def _on_each_board(blank: Question, board: object, given: Options) -> list[Question]:
    own = board if isinstance(board, Board) else Board(1, 1)
    leaps = (
        parse_piece(some_text("piece", given["piece"], "'camel' or '1,4'")) if "piece" in given else own.leaps
    )
    wrap = choose("wrap", given.get("wrap", own.wrap), WRAPS)
    free = some_text("free", given["free"], "'X' or '1'") if "free" in given else None
    one_way = true_or_false("one_way", given.get("one_way"))
    if isinstance(board, Board):
        boards = [("mask" if board.holes else size_name(board), board)]
    elif (source := board_text(board)) is not None and not is_graph_file(source):
        boards = read_boards(source, free=free)
    else:
        used = {"piece": leaps != KNIGHT, "wrap": wrap != "none", "free": free}
        for option, value in (used | {"distinct": blank.distinct, "symmetry": blank.symmetry}).items():
            if value:
                raise BadInput(f"{option} needs a board: a graph has only its nodes and edges")
        graphs = (
            [("graph", read_graph(board, one_way))] if source is None else read_graph_file(source, one_way)
        )
        return [
            replace(blank, name=name, bare_graph=g.graph, labels=g.labels, arcs=g.arcs) for name, g in graphs
        ]
    if one_way:
        raise BadInput("--one-way is for a graph's edges: a piece can make each of its moves both ways")
    if any(leap[2:] for leap in leaps) and any(max(each.sides) > MAX_RIDE for _, each in boards):
        raise TooLarge(f"a rider's board may have sides of at most {MAX_RIDE}")
    return [replace(blank, name=name, board=replace(each, leaps=leaps, wrap=wrap)) for name, each in boards]


def _is_one_way(question: Question, given: Options) -> bool:
    if question.arcs is not None and given.get("directed") is False:
        raise BadInput("--undirected cannot go with a one-way graph, whose tours have a direction")
    return question.arcs is not None


def _with_squares(plain: Question, given: Options) -> Question:
    start, end = (
        named_cell(plain, name, given[name]) if name in given else None for name in ("start", "end")
    )
    through, avoid = (named_moves(plain, name, given.get(name)) for name in ("through", "avoid"))
    where, by = (
        named_demands(plain, given.get("where", ())),
        tuple(sorted(named_by(plain, given.get("by", ())))),
    )
    return replace(plain, start=start, end=end, through=through, avoid=avoid, where=where, by=by)


def _direction(kind: Kind, distinct: bool, given: Options) -> bool:
    has_ends = "start" in given or "end" in given
    usual = usually_directed(kind, has_ends) and not distinct
    directed = true_or_false("directed", given.get("directed", usual))
    if has_ends and distinct:
        raise BadInput("--distinct cannot go with --start or --end: turning the board would move them")
    if has_ends and not directed:
        raise BadInput(
            "--undirected cannot go with --start or --end: a first or last square gives a direction"
        )
    if distinct and directed:
        raise BadInput("--directed cannot go with --distinct, which counts undirected tours up to symmetry")
    return directed
