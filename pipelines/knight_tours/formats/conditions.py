"""The squares, moves and symmetry that a question names, checked against its board or graph."""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress

from knight_tours.formats.squares import read_square
from knight_tours.question import CLOSED_ONLY, SYMMETRIES, Move, Question, motion_of
from knight_tours.text import choose, quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Cell

_DASH = re.compile("[-\u2010-\u2015\u2212]")
_BETWEEN_MOVES = re.compile(r"[\s;]+|,\s*(?=[a-zA-Z])")


def named_cell(question: Question, option: str, value: object) -> Cell:
    """A square of the board, or a node of the graph, which may be given as text."""
    if (board := question.board) is not None:
        cell = read_square(value, board)
        if cell in board.holes:
            raise BadInput(f"the {option} square {question.square_name(cell)} is a hole of {question.name}")
        return cell
    if isinstance(value, Hashable) and value in question.labels:
        return 0, question.labels.index(value)
    names = list(map(str, question.labels))
    if isinstance(value, str) and names.count(value.strip()) == 1:
        return 0, names.index(value.strip())
    raise BadInput(f"the {option} {quote(value)} is not a node of the graph")


def named_moves(question: Question, option: str, value: object) -> tuple[Move, ...]:
    """One move or several, each as `a1-c2` or as a pair of squares."""
    if value is None:
        return ()
    moves = {(min(a, b), max(a, b)) for a, b in _pairs(question, option, value)}
    for a, b in sorted(moves):
        if not question.has_move(a, b):
            mover = f"the {question.row.piece} on " if question.board else ""
            raise BadInput(f"--{option} {question.move_name((a, b))} is not a move of {mover}{question.name}")
    return tuple(sorted(moves))


def _pairs(question: Question, option: str, value: object) -> list[Move]:
    if isinstance(value, str):
        return _written_moves(question, option, value.strip())
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise BadInput(f"--{option} needs a move such as a1-c2, not {quote(value)}")
    items = list(value)
    if len(items) == 2 and _is_square(question, items[0]):
        return [(named_cell(question, option, items[0]), named_cell(question, option, items[1]))]
    return [move for item in items for move in _pairs(question, option, item)]


def _is_square(question: Question, value: object) -> bool:
    with suppress(BadInput):
        return bool(named_cell(question, "", value))
    return False


def _written_moves(question: Question, option: str, text: str) -> list[Move]:
    """A square's name may have a dash of its own, as `top-left` has."""
    halves = [(text[: dash.start()], text[dash.end() :]) for dash in _DASH.finditer(text[:200])]
    fitting = [pair for pair in halves if all(_is_square(question, half) for half in pair)]
    if len(fitting) == 1 or len(halves) == 1:
        a, b = (fitting or halves)[0]
        return [(named_cell(question, option, a), named_cell(question, option, b))]
    words = list(filter(None, _BETWEEN_MOVES.split(text)))
    if fitting or not halves or len(words) < 2:
        raise BadInput(f"--{option} needs a move such as a1-c2, not {quote(text)}")
    return [move for word in words for move in _written_moves(question, option, word)]


def named_symmetry(value: object) -> str | None:
    spelt = re.sub("[ _]", "-", value.strip()) if isinstance(value, str) else value
    return None if value is None else choose("symmetry", spelt, SYMMETRIES)


def named_lengths(value: object) -> str:
    text = re.sub(r"\s", "", str(value)).lower()
    numbers = re.fullmatch(r"([0-9]{1,9})(?:\.\.([0-9]{1,9}))?", text)
    if text != "any" and not (numbers and 1 <= int(numbers[1]) <= int(numbers[2] or numbers[1])):
        raise BadInput(
            f"--length must be any, a number such as 12, or a range such as 4..12, not {quote(value)}"
        )
    return text


def check_conditions(question: Question) -> None:
    """Refuse what cannot go together."""
    if question.start is not None and question.start == question.end:
        remedy = "for tours that return to their start, use --kind closed without --end"
        raise BadInput(
            f"--start and --end are the same square of {question.name}, but a tour visits each square once; "
            + (remedy if question.squares > 2 else "leave that board out, or begin the range after it")
        )
    if both := set(question.through).intersection(question.avoid):
        raise BadInput(f"{question.move_name(min(both))} is given to both --through and --avoid")
    board, symmetry = question.board, question.symmetry
    if question.lengths and (symmetry or question.distinct):
        raise BadInput(
            "--length cannot go with --symmetry or --distinct, which are counted by folding tours that cover "
            "the board. For a small board, use 'list --features' and its column symmetries"
        )
    if board and board.is_box and (symmetry or question.distinct):
        raise BadInput(
            f"--{'symmetry' if symmetry else 'distinct'} is for flat boards, and {question.name} is a box"
        )
    if board is None or symmetry is None:
        return
    if question.start or question.end:
        raise BadInput("--symmetry cannot go with --start or --end: a symmetry would move them")
    if symmetry in CLOSED_ONLY and question.kind != "closed":
        raise BadInput(f"--symmetry {symmetry} is for closed tours: add --kind closed, or ask for half-turn")
    if (motion := motion_of(symmetry)) is None:
        return
    if motion not in board.motions:
        wrap = "" if board.wrap == "none" else f" with wrap {board.wrap}"
        raise BadInput(f"{question.name}{wrap} lacks the symmetry {symmetry}, so no tour of it can have it")
    for option, moves in (("through", question.through), ("avoid", question.avoid)):
        if missing := {question.moved(motion, move) for move in moves}.difference(moves):
            raise BadInput(
                f"the moves of --{option} lack the symmetry {symmetry}, which a tour that has it would give "
                f"them: add --{option} {question.move_name(min(missing))}"
            )
