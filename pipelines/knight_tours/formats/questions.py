"""Questions from boards and options as users give them, checked to mean something together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from knight_tours.formats.boards import board_text, read_boards
from knight_tours.formats.conditions import check_conditions, named_cell, named_moves, named_symmetry
from knight_tours.formats.graph_files import NamedGraph, is_graph_file, read_graph_file
from knight_tours.formats.graphs import read_graph
from knight_tours.formats.pieces import parse_piece
from knight_tours.notation import size_name
from knight_tours.options import QuestionOptions, options_of
from knight_tours.question import CLOSED_ONLY, KINDS, WRAPS, Question
from knight_tours.text import choose, quote
from tour_engine.board import KNIGHT, Board
from tour_engine.errors import BadInput
from tour_engine.problem import Kind


def make_questions(board: object, **given: Any) -> list[Question]:
    """The question on each board that `board` names: a size, a range, a mask, a graph, their paths, a Board.

    A Board keeps its own piece and wrap unless others are given.
    """
    options: Any = {name: given.get(name) for name in options_of(QuestionOptions)}
    options |= {
        name: usual
        for name, usual in (("kind", "open"), ("piece", "knight"), ("distinct", False))
        if options[name] is None
    }
    start, end, through, avoid = options["start"], options["end"], options["through"], options["avoid"]
    through, avoid = (list(each) if isinstance(each, Iterator) else each for each in (through, avoid))
    chosen, distinct = choose("kind", options["kind"], KINDS), options["distinct"]
    directed = _direction(chosen, options["directed"], distinct, start is not None or end is not None)
    blank = Question("", None, chosen, directed, distinct, symmetry=named_symmetry(options["symmetry"]))
    questions = []
    for plain in _on_each_board(blank, board, options):
        question = replace(
            plain,
            start=None if start is None else named_cell(plain, "start", start),
            end=None if end is None else named_cell(plain, "end", end),
            through=named_moves(plain, "through", through),
            avoid=named_moves(plain, "avoid", avoid),
        )
        check_conditions(question)
        questions.append(question)
    return questions


def _on_each_board(blank: Question, board: object, options: QuestionOptions) -> list[Question]:
    wrap, free = options["wrap"], options["free"]
    leaps = parse_piece(_text("piece", options["piece"], "'camel' or '1,4'"))
    wrapping = "none" if wrap is None else choose("wrap", wrap, WRAPS)
    if isinstance(board, Board):
        leaps, wrapping = board.leaps if leaps == KNIGHT else leaps, board.wrap if wrap is None else wrapping
        boards = [("mask" if board.holes else size_name(board), board)]
    elif (source := board_text(board)) is not None and not is_graph_file(source):
        boards = [*read_boards(source, free=None if free is None else _text("free", free, "'X' or '1'"))]
    else:
        graphs = [NamedGraph("graph", *read_graph(board))] if source is None else read_graph_file(source)
        used = {"piece": leaps != KNIGHT, "wrap": wrapping != "none", "free": free}
        for option, value in (used | {"distinct": blank.distinct, "symmetry": blank.symmetry}).items():
            if value:
                raise BadInput(f"{option} needs a board: a graph has only its nodes and edges")
        return [replace(blank, name=name, bare_graph=graph, labels=labels) for name, graph, labels in graphs]
    return [
        replace(blank, name=name, board=replace(each, leaps=leaps, wrap=wrapping)) for name, each in boards
    ]


def questions_on(
    boards: Iterable[object], kinds: Iterable[str] | str | None, **options: Any
) -> list[Question]:
    """Every kind on every board. Without a kind, closed and open, if the symmetry suits both."""
    usual = ["closed"] if named_symmetry(options.get("symmetry")) in CLOSED_ONLY else ["closed", "open"]
    listed = usual if kinds is None else [kinds] if isinstance(kinds, str) else list(kinds)
    return [
        question
        for board in boards
        for kind in listed
        for question in make_questions(board, **options | {"kind": kind})
    ]


def make_question(board: object, **options: Any) -> Question:
    """As `make_questions`, where a range makes no sense."""
    questions = make_questions(board, **options)
    if len(questions) > 1:
        raise BadInput(f"{quote(board)} is a range of {len(questions):,} boards, but this takes just one")
    return questions[0]


def _direction(kind: Kind, directed: bool | None, distinct: bool, has_ends: bool) -> bool:
    for option, value in (("directed", False if directed is None else directed), ("distinct", distinct)):
        if not isinstance(value, bool):
            raise BadInput(f"{option} must be True or False, not {quote(value)}")
    if has_ends and distinct:
        raise BadInput("--distinct cannot go with --start or --end: turning the board would move them")
    if has_ends and directed is False:
        raise BadInput(
            "--undirected cannot go with --start or --end: a first or last square gives a direction"
        )
    if distinct and directed:
        raise BadInput("--directed cannot go with --distinct, which counts undirected tours up to symmetry")
    if directed is not None:
        return directed
    return has_ends or (kind != "closed" and not distinct)


def _text(option: str, value: object, example: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"{option} must be text such as {example}, not {quote(value)}")
    return value
