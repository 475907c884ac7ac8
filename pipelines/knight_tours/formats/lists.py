"""Tours written as lists: of squares as in chess, of coordinates, or of a graph's nodes."""

import re
from collections.abc import Callable, Hashable, Sequence
from math import prod
from typing import TypeVar

from knight_tours.formats.grids import FORMS, mostly_repeated, overlap
from knight_tours.formats.lazy import Mapped
from knight_tours.notation import column_index
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Board

_Item = TypeVar("_Item", bound=Hashable)
Place = tuple[int, ...]

_GAPS = r"""\s,;:.|/(){}\[\]"'`*+\-<>=\u2010-\u2015\u2018-\u201f\u2190-\u21ff\u2212\u2500-\u27ff"""
_WORD = re.compile(rf"[^{_GAPS}]+(?:(?<=[A-Za-z][0-9]):[0-9]+\b|(?<=[0-9]{{2}}):[0-9]+\b)?")
_SQUARE = re.compile(
    r"(?:(?:Kt|[NKSC\u041a])x?(?=[a-z]))?([a-z]{1,4}|[A-Z]{1,4})([1-9][0-9]{0,8})(?::([0-9]{1,9}))?"
)
_RUN_TOGETHER = re.compile(r"\b(?:[A-Za-z][1-9][0-9]?){3,}\b")
_LOOKALIKES = str.maketrans("\u0430\u0441\u0435\u0410\u0412\u0421\u0415\u041d", "aceABCEH")  # Cyrillic
_NUMBER = r"[0-9]{1,9}(?:\.0+)?"
_COORDINATES = (  # in brackets; as 1,1 2,3; and alone on a line
    re.compile(rf"[(\[{{]\s*{_NUMBER}(?:(?:\s*[,;]\s*|\s+\.\s+|\s+){_NUMBER}){{1,2}}\s*[)\]}}]"),
    re.compile(r"(?<![0-9,])[0-9]{1,9}(?:,[0-9]{1,9}){1,2}(?![0-9.]|,[0-9])"),
    re.compile(rf'(?m)^[ \t",;|]*{_NUMBER}(?:[ \t",;|]+{_NUMBER}){{1,2}}[ \t",;|]*$'),
)


def read_lists(
    text: str, split: Callable[[str], tuple[list[_Item], list[str]]], wanted: str
) -> Sequence[list[_Item]]:
    """A tour to a line if the first two lines overlap, and otherwise one in all; none if no line lists any.

    `split` gives a line's items and its other words. The lines before the first that is mostly items, and
    those after the last, are titles.
    """
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    heading = re.match(r"tour([,\t]|$)", lines[0][1]) if lines else None

    def parts(at: int) -> tuple[list[_Item], list[str]]:
        line = _first_field(lines[at][1], heading[1]) if heading else lines[at][1]
        items, words = split(line)
        label, _, rest = line.partition(":")
        if words and re.search(r"[^\W\d]{3}", label) and len((labelled := split(rest))[0]) > 2:
            return labelled
        return items, words

    def lists(at: int) -> bool:
        items, words = parts(at)
        return len(items) > len(words)

    def tour(span: Sequence[int]) -> list[_Item]:
        found = []
        for at in span:
            items, words = parts(at)
            if words:
                raise BadInput(f"line {lines[at][0]} has {quote(words[0])}, which is not {wanted}")
            found += items
        if len(found) > 3 and len(found) % 2 == 0 and found[1:-1:2] == found[2::2]:
            return found[:1] + found[1::2]  # Each move in full: a1-b3 b3-c5.
        if mostly_repeated(found):
            raise BadInput("the list names most places more than once: name each once, with a tour to a line")
        return found

    first = next(filter(lists, range(len(lines))), None)
    if first is None:
        return []
    span = range(first, next(filter(lists, reversed(range(len(lines))))) + 1)
    if span[1:] and overlap(parts(first)[0], parts(first + 1)[0]):
        return Mapped(lambda at: tour([at]), range(first, len(lines)))
    whole = tour(span)
    for at in (*range(first), *range(span.stop, len(lines))):
        items, words = parts(at)
        if not set(items) <= set(whole) or (
            words and at > first and not re.search(r"[^\W\d]{3}", lines[at][1])
        ):
            raise BadInput(
                f"line {lines[at][0]} could be a title or a step: delete it, or leave only the step"
            )
    return [whole]


def _first_field(line: str, separator: str) -> str:
    """The tour in a line of `list --csv`, or of `list --features`."""
    quoted = re.match(r'"((?:[^"]|"")*)"(,|$)', line) if separator != "\t" else None
    return quoted[1].replace('""', '"') if quoted else line.partition(separator or "\n")[0]


def read_squares(text: str) -> Sequence[list[Place]]:
    """The lists in `text`, if it is of this form. A square is a rank, a column from 0 and perhaps a layer."""
    start = text[:20_000]
    squares = len(re.findall(r"[A-Za-z\u0400-\u04ff][1-9]", start))
    rows = (line for line in start.split("\n") if not re.search(r"[^\W\d]\w", line))
    numbers = sum(len(re.findall("[0-9]+|[.#]", row)) for row in rows)
    if squares <= numbers:
        return []
    return Mapped(_without_piece, read_lists(text, _squares, f"a square such as a1 or Nb3. {FORMS}"))


def _squares(line: str) -> tuple[list[Place], list[str]]:
    line = _RUN_TOGETHER.sub(
        lambda run: re.sub(r"(?<=[0-9])(?=\D)", " ", run[0]), line.translate(_LOOKALIKES)
    )
    squares, words = [], []
    for word in _WORD.findall(line):
        if found := _SQUARE.fullmatch(word):
            squares.append(
                (int(found[2]), column_index(found[1].lower()), *map(int, filter(None, [found[3]])))
            )
        elif not word.isdecimal():  # A number is a step's.
            words.append(word)
    return squares, words


def _without_piece(squares: list[Place]) -> list[Place]:
    """Where every square begins with N, as in `NA1 NB3`, that is the knight and no part of the column."""
    first = column_index("na")
    if all(first <= col < first + 26 for _, col, *_ in squares):
        return [(rank, col - first, *layer) for rank, col, *layer in squares]
    return squares


def read_coordinates(text: str, board: Board | None) -> Sequence[list[Place]]:
    """The lists of pairs or triples in `text`, unless it is a grid of two or three columns."""
    pattern = next((each for each in _COORDINATES if each.search(text)), _COORDINATES[0])
    places = [_numbers(found) for found in pattern.findall(text)]
    if len(set(map(len, places))) != 1 or not _are_coordinates(places, text, board):
        return []
    rest = (line for line in pattern.sub("", text).split("\n") if not re.search(r"[^\W\d]{2}", line))
    if sum(len(re.findall("[0-9]+", line)) for line in rest) > len(places) * (pattern is not _COORDINATES[2]):
        return []  # Beside coordinates there is at most the number of each step.

    def split(line: str) -> tuple[list[Place], list[str]]:
        words = _WORD.findall(re.sub(r"(?<![\w@])[0-9]+[.:)]?(?=\s|$)|^[0-9]+[,;]", "", line))
        return [_numbers(word) for word in words if "@" in word], [word for word in words if "@" not in word]

    joined = pattern.sub(lambda found: f" {'@'.join(map(str, _numbers(found[0])))} ", text)
    if lists := read_lists(joined, split, f"part of a pair such as (1,2). {FORMS}"):
        return lists
    raise BadInput(f"every line has words that are not part of a pair. {FORMS}")


def _numbers(text: str) -> Place:
    return tuple(map(int, re.findall(r"([0-9]{1,9})(?:\.0+)?", text)))


def _are_coordinates(places: list[Place], text: str, board: Board | None) -> bool:
    """A grid's numbers do not repeat, and they run past the sides of its board."""
    numbers = [number for place in places for number in place if number]
    if len(places[0]) == 3:
        if board:
            return board.is_box and max(numbers, default=0) <= max(board.sides) + 1 and "[[[" not in text
        sides = [max(along) + 1 - min(along) for along in zip(*places, strict=True)]
        return min(sides) > 1 and 2 * len(set(places)) > prod(sides)
    repeats = len(places) > 1 and 0 < 4 * len(set(numbers)) <= 3 * len(numbers)
    other_shape = board is not None and board.cols > 2
    return repeats or other_shape or bool(re.search(r"\([0-9\s]+[,;\s][0-9\s.]+\)", text))
