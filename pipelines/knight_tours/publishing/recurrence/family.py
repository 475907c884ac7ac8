"""The questions on the lengths of a strip, as users name them: `A070030`, or `3xN` with options."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from knight_tours.formats.questions import make_question
from knight_tours.options import Options
from knight_tours.published.sequences import find_sequence
from knight_tours.question import Question
from knight_tours.records import fields
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Board

_LONG = 61
"""An index at which a strip is far longer than it is wide, and has every square that its options name."""
_LENGTH = re.compile(r"([1-9][0-9]?)?n")


@dataclass(frozen=True)
class Family:
    """Term n, from `offset` on, answers `question(n)`. `board` is the boards' name, such as `3x2N`."""

    question: Callable[[int], Question]
    offset: int
    board: str
    sequence: str | None = None
    ends: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _samples(self) -> tuple[Question, Question]:
        return self.question(_LONG), self.question(_LONG + 1)

    @cached_property
    def step(self) -> int:
        """The columns that one more term adds."""
        factor = _LENGTH.search(self.board.lower())
        return int(factor[1] or 1) if factor else 1

    @property
    def strip(self) -> Board | None:
        """A board of the family, lying along its columns, if one plan can count all the lengths."""
        one, other = (question.strip for question in self._samples)
        return one if one and other and one.rows == other.rows > 1 else None

    @property
    def bare_strip(self) -> Board | None:
        """The same without the wraps and conditions that stand in the way. A box has none."""
        if strip := self.strip:
            return strip
        question = self._samples[0]
        board = question.board
        if board is None or board.rows * board.cols != question.squares:
            return None
        return replace(board, rows=min(board.rows, board.cols), cols=max(board.rows, board.cols), wrap="none")

    def columns(self) -> dict[str, object]:
        """A question's columns. Those that change with the length are null, or as the user wrote them."""
        one, other = (fields(question.row) for question in self._samples)
        same = {name: value if value == other[name] else self.ends.get(name) for name, value in one.items()}
        return same | {"board": self.board}

    def __str__(self) -> str:
        row = self._samples[0].row
        words = replace(row, start=self.ends.get("start"), end=self.ends.get("end")).in_words(self.board)
        return f"{self.sequence}: {words}" if self.sequence else words


def read_family(name: object, options: Options) -> Family:
    if not isinstance(name, str):
        raise BadInput(f"the strip must be text such as '3xN' or 'A070030', not {quote(name)}")
    if re.fullmatch(r"\s*[ab][0-9]+\s*", name.lower()):
        return _sequence(name, options)
    sides = [side.strip() for side in re.split("[x\u00d7\u0445]", name.lower())]
    fixed = [side for side in sides if re.fullmatch("[0-9]{1,9}", side)]
    if not fixed or len(fixed) + 1 != len(sides) or not any(map(_LENGTH.fullmatch, sides)):
        raise BadInput(
            f"{quote(name)} is not a strip: write N for its length, as in 3xN or 3x2N, "
            "or give an OEIS number such as A070030"
        )
    question = partial(_question, sides, options)
    question(_LONG)
    ends = {end: str(options[end]) for end in ("start", "end") if options.get(end) is not None}
    return Family(question, _first_index(question), "x".join(sides).replace("n", "N"), ends=ends)


def _sequence(name: str, options: Options) -> Family:
    sequence = find_sequence(name)
    sequence.refuse_others(options)
    (rows, step), long = sequence.shape.size(1), sequence.shape.size(_LONG)
    if long != (rows, step * _LONG):
        raise BadInput(f"{sequence.name} counts {sequence.title}, which is no strip of a fixed height")
    board = f"{rows}x{step if step > 1 else ''}N"
    return Family(sequence.question, sequence.offset, board, sequence.name)


def _question(sides: list[str], options: Options, n: int) -> Question:
    sizes = (int(side[:-1] or 1) * n if side.endswith("n") else side for side in sides)
    return make_question("x".join(map(str, sizes)), **options)


def _first_index(question: Callable[[int], Question]) -> int:
    """The shortest boards may lack a square that the options name."""
    for n in range(_LONG - 1, 0, -1):
        try:
            question(n)
        except BadInput:
            if n == _LONG - 1:
                raise
            return n + 1
    return 1
