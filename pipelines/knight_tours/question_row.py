"""A question as the columns that every table of answers has, and as words."""

import math
from dataclasses import dataclass

from knight_tours.text import decimal_text


def usually_directed(kind: str, has_ends: bool) -> bool:
    """Whether a tour and its reverse are two, where nothing else is said."""
    return kind != "closed" or has_ends


@dataclass(frozen=True, kw_only=True)
class QuestionRow:
    """`question` is the question's hash. What does not apply, such as a graph's `rows`, is None."""

    question: str
    board: str
    rows: int | None
    cols: int | None
    squares: int
    mask: str | None
    piece: str | None
    wrap: str | None
    kind: str
    directed: bool
    distinct: bool
    start: str | None
    end: str | None
    layers: int | None
    symmetry: str | None
    through: str | None
    avoid: str | None
    where: str | None
    by: str | None
    lengths: str | None
    one_way: bool | None

    def size(self) -> str:
        """Such as `6x8` or `3x4x2`; empty for a graph."""
        return "x".join(str(side) for side in (self.rows, self.cols, self.layers) if side)

    def counted_as(self) -> str:
        return "distinct" if self.distinct else "directed" if self.directed else "undirected"

    def conditions(self) -> list[str]:
        """What it says beside its kind, board, piece and direction: `wrap both`, `from a1`."""
        ends = " ".join(f"{word} {end}" for word, end in (("from", self.start), ("to", self.end)) if end)
        wrap = f"wrap {self.wrap}" if self.wrap not in (None, "none") else ""
        others = {"symmetry": self.symmetry, "through": self.through, "avoid": self.avoid}
        others |= {"length": self.lengths, "where": self.where, "by": self.by}
        return list(
            filter(
                None,
                [
                    wrap,
                    "one-way" * bool(self.one_way),
                    ends,
                    *(f"{name} {text}" for name, text in others.items() if text),
                ],
            )
        )

    def in_words(self, board: str | None = None) -> str:
        """Such as `open 5x6 camel, from a1, directed`. `board` takes the place of the board's name."""
        piece = self.piece if self.piece != "knight" else None
        subject = " ".join(filter(None, [self.kind, self.board if board is None else board, piece]))
        return ", ".join([subject, *self.conditions(), self.counted_as()])

    def unique_words(self) -> str:
        """Different masks or graphs may have one name, so theirs gets a part of the question's hash."""
        return self.in_words(f"{self.board} #{self.question[:8]}" if self.mask or not self.rows else None)

    def arguments(self) -> list[str]:
        """The words that ask a command this question."""
        words = [self.mask or self.size() or self.board, "--kind", self.kind]
        options = {name: getattr(self, name) for name in ("piece", "wrap", "start", "end", "symmetry")}
        for name, value in (options | {"length": self.lengths, "where": self.where, "by": self.by}).items():
            if value and (name, value) not in (("piece", "knight"), ("wrap", "none")):
                words += [f"--{name}", value]
        for name, moves in (("through", self.through), ("avoid", self.avoid)):
            words += [word for move in (moves or "").split() for word in (f"--{name}", move)]
        if self.one_way:
            words.append("--one-way")
        elif self.distinct or self.directed != usually_directed(self.kind, bool(self.start or self.end)):
            words.append(f"--{self.counted_as()}")
        return words


@dataclass(frozen=True, kw_only=True)
class ToursRow(QuestionRow):
    """A question and a number of its tours, in each form that an analysis may need."""

    tours: int

    @property
    def label(self) -> str:
        return self.unique_words()

    @property
    def tours_text(self) -> str:
        return decimal_text(self.tours)

    @property
    def tours_float(self) -> float:
        return float(self.tours_text)

    @property
    def log10_tours(self) -> float | None:
        return math.log10(self.tours) if self.tours else None
