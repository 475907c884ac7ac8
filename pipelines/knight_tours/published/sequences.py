"""The OEIS sequences that count tours: which question each term answers. No count is written here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt
from typing import NamedTuple

from knight_tours.notation import named_piece, piece_noun, size_name
from knight_tours.options import Options, QuestionOptions, options_of
from knight_tours.question import Question
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Wrap
from tour_engine.model.problem import Kind


class Shape(NamedTuple):
    """The boards of a sequence, in words and as the (rows, columns) of term n."""

    words: str
    size: Callable[[int], tuple[int, int]]
    layers: Callable[[int], int] = lambda _: 1
    wrap: Wrap = "none"


@dataclass(frozen=True)
class Sequence:
    name: str
    shape: Shape
    kind: Kind
    directed: bool = False
    distinct: bool = False
    piece: str = "knight"
    offset: int = 1
    one_square: int | None = None
    """The entry's term for 1x1, where that is a convention which differs from the count."""
    symmetry: str | None = None
    length: str | None = None
    """As for `--length`, or `n`."""
    between_corners: bool = False

    @property
    def title(self) -> str:
        sort = "distinct" if self.distinct else "directed" if self.directed else "undirected"
        piece = f"{piece_noun(self.piece)}'s"
        further = {
            "symmetry": self.symmetry,
            "length": self.length,
            "between": "opposite corners" * self.between_corners,
        }
        words = (f"{name} {text}" for name, text in further.items() if text)
        return ", ".join([f"{sort} {self.kind} {piece} tours of {self.shape.words}", *words])

    def term(self, n: int) -> str:
        return f"{self.name}({n})"

    def has(self, n: int) -> bool:
        """Whether term n is a count."""
        return n >= self.offset and self.convention(n) is None

    def question(self, n: int) -> Question:
        board = Board(
            *self.shape.size(n), frozenset(), named_piece(self.piece), self.shape.wrap, self.shape.layers(n)
        )
        start, end = ((0, 0), (n - 1, n - 1)) if self.between_corners and n > 1 else (None, None)
        question = Question(
            size_name(board),
            board,
            self.kind,
            self.directed,
            self.distinct,
            start,
            end,
            symmetry=self.symmetry,
        )
        return question.with_lengths(str(n) if self.length == "n" else self.length)

    def refuse_others(self, options: Options) -> None:
        """The entry says which tours it counts, so a question's options may only repeat that."""
        own = {"wrap": self.shape.wrap, "one_way": False, **vars(self)}
        for name in (*options_of(QuestionOptions), "offset"):
            if options.get(name) not in (None, own.get(name)):
                raise BadInput(
                    f"{self.name} counts {self.title}, from n = {self.offset}: --{name} contradicts that"
                )

    def convention(self, n: int) -> int | None:
        """Term n, if it is a convention rather than a count."""
        return self.one_square if self.shape.size(n) == (1, 1) else None


@dataclass(frozen=True)
class Family:
    """A user's own sequence of questions, which answers as a `Sequence` does."""

    name: str
    title: str
    offset: int
    questions: list[Question]

    def term(self, n: int) -> str:
        return f"a({n})"

    def has(self, n: int) -> bool:
        return 0 <= n - self.offset < len(self.questions)

    def question(self, n: int) -> Question:
        return self.questions[n - self.offset]

    def convention(self, n: int) -> None:
        return None


def _strip(rows: int, step: int = 1) -> Shape:
    return Shape(f"the {rows} X {step if step > 1 else ''}n board", lambda n: (rows, step * n))


def _triangle_entry(n: int) -> tuple[int, int]:
    row = (isqrt(8 * n - 7) + 1) // 2
    return row, n - row * (row - 1) // 2


_SQUARES = Shape("the n X n board", lambda n: (n, n))
_EVEN_SQUARES = Shape("the 2n X 2n board", lambda n: (2 * n, 2 * n))
_TORI = Shape("the n X n torus", lambda n: (n, n), wrap="both")
_CUBES = Shape("the n X n X n box", lambda n: (n, n), lambda n: n)
_ODD_FOUR_WIDE = Shape("the 4 X (2n-1) board", lambda n: (4, 2 * n - 1))
_TRIANGLE = Shape("the m X k board, k <= m, read by rows", _triangle_entry)

SEQUENCES = {
    sequence.name: sequence
    for sequence in (
        Sequence("A001230", _EVEN_SQUARES, "closed"),
        Sequence("A165134", _SQUARES, "open", directed=True),
        Sequence("A308131", _SQUARES, "open", one_square=0),
        Sequence("A306282", _TRIANGLE, "open", directed=True),
        Sequence("A070030", _strip(3, 2), "closed"),
        Sequence("A158074", _strip(3, 2), "closed", directed=True),
        Sequence("A169764", _strip(3), "closed"),
        Sequence("A175855", _strip(5, 2), "closed"),
        Sequence("A175881", _strip(6), "closed"),
        Sequence("A193054", _strip(7, 2), "closed"),
        Sequence("A193055", _strip(8), "closed"),
        Sequence("A169696", _strip(3), "open"),
        Sequence("A079137", _strip(4), "open"),
        Sequence("A083386", _strip(5), "open"),
        Sequence("A306281", _strip(6), "open"),
        Sequence("A306283", _strip(7), "open"),
        Sequence("A389760", _strip(8), "open"),
        Sequence("A118067", _strip(3), "open", directed=True),
        Sequence("A123935", _strip(4), "open", directed=True),
        Sequence("A169769", _strip(3), "closed", distinct=True, offset=4),
        Sequence("A169777", _strip(3), "open", distinct=True, offset=4),
        Sequence("A328341", _strip(4), "open", distinct=True),
        Sequence("A169765", _strip(3), "closed", offset=4, symmetry="left-right"),
        Sequence("A169766", _strip(3), "closed", offset=4, symmetry="bergholtian"),
        Sequence("A169767", _strip(3), "closed", offset=4, symmetry="eulerian"),
        Sequence("A169768", _strip(3), "closed", distinct=True, offset=4, symmetry="any"),
        Sequence("A169776", _strip(3), "open", distinct=True, offset=4, symmetry="any"),
        Sequence("A328340", _ODD_FOUR_WIDE, "open", distinct=True, symmetry="half-turn"),
        Sequence("A140519", _SQUARES, "closed", piece="king", one_square=1),
        Sequence("A158651", _SQUARES, "open", directed=True, piece="king"),
        Sequence("A003763", _EVEN_SQUARES, "closed", piece="wazir"),
        Sequence("A096969", _SQUARES, "open", directed=True, piece="wazir"),
        Sequence("A193346", _CUBES, "open", directed=True, piece="wazir"),
        Sequence("A222199", _TORI, "closed", piece="wazir", offset=3),
        Sequence("A268838", _TORI, "open", piece="wazir"),
        Sequence("A096970", _SQUARES, "open", directed=True, piece="rook"),
        Sequence("A234623", _SQUARES, "closed", offset=2, length="any"),
        Sequence("A234622", _SQUARES, "closed", piece="king", offset=2, length="any"),
        Sequence("A234624", _SQUARES, "closed", piece="rook", length="any"),
        Sequence("A289204", _SQUARES, "open", length="any"),
        Sequence("A288033", _SQUARES, "open", piece="king", length="any"),
        Sequence("A288032", _SQUARES, "open", piece="wazir", length="any"),
        Sequence("A307916", _SQUARES, "open", piece="3,4", length="any"),
        Sequence("A307944", _SQUARES, "open", piece="0,5+3,4", length="any"),
        Sequence("A186441", Shape("the 8 X 8 board", lambda _: (8, 8)), "open", directed=True, length="n"),
        Sequence("A212715", _SQUARES, "open", True, one_square=1, length="any", between_corners=True),
        Sequence(
            "A140518", _SQUARES, "open", True, piece="king", one_square=1, length="any", between_corners=True
        ),
    )
}


def find_sequence(name: str) -> Sequence:
    """The sequence called `A001230`, `a1230` or `1230`."""
    match = re.fullmatch(r"[ab]?([0-9]{1,6})", name.strip().lower())
    if match is None:
        raise BadInput(f"{quote(name)} is not an OEIS number such as A175881")
    number = f"A{int(match[1]):06}"
    if number not in SEQUENCES:
        raise BadInput(
            f"{number} is not one of the known sequences: {', '.join(sorted(SEQUENCES))}. "
            "For any other, give its boards, such as 5x3..20"
        )
    return SEQUENCES[number]
