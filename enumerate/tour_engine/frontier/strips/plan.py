"""The plan of a strip, whose memory hardly grows with its length.

Shard 0 is the pass that gives exact counts while they are short and proven
bounds after that; shard i gives the residues modulo the i-th prime.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul
from typing import Any, ClassVar

from tour_engine.frontier.pairings import count_bits_for
from tour_engine.frontier.planner import model
from tour_engine.frontier.residues import combine, moduli_for, nth_prime
from tour_engine.frontier.strips.band import Band, reach, slots
from tour_engine.frontier.strips.sweeping import sweep_strip
from tour_engine.frontier.tuning import Tuning
from tour_engine.frontier.words import SLOTS
from tour_engine.frontier.workshop import SweepPlan, tally
from tour_engine.model.board import Board
from tour_engine.model.problem import Kind
from tour_engine.plans import Limits, Shard, Tally, Totals, digest, exact_quotient


def _stored(count: int, scale: int) -> int:
    """A term as a shard's value. One that was scaled is only an upper bound, which its minus sign says."""
    return -(count << scale) if scale else count


def _bound(value: int) -> int:
    """The upper bound that a stored value stands for, or 0 if it is exact."""
    return max(0, -value)


@dataclass(frozen=True)
class StripPlan(SweepPlan[dict[int, int]]):
    """Values are twice the undirected tours of each length; some of shard 0's are bounds (see `_stored`)."""

    purpose: ClassVar[str] = "strip"

    board: Board
    kind: Kind
    directed: bool
    seed: int

    @cached_property
    def _band(self) -> Band:
        return Band(self.board, self.kind != "closed", self.seed)

    @property
    def _count_bits(self) -> int:
        return min(Tuning().count_bits, count_bits_for(self._band.most_pairs))

    @property
    def lengths(self) -> range:
        return range(reach(self.board) + 1, self.board.cols + 1)

    def describe(self) -> dict[str, Any]:
        board = self.board
        strip = [board.rows, board.cols, [list(leap) for leap in board.leaps], board.wrap, self.kind]
        return {"strip": strip, "seed": self.seed}

    def meaning(self) -> object:
        first_prime = nth_prime(0, self._count_bits, self.seed)
        return [self.describe(), self.directed, self.lengths.start, first_prime]

    @property
    def route(self) -> str:
        """A longer strip repeats the work of a shorter one."""
        return digest([self.engine, self.purpose, self.seed])

    def prefix(self, shard: Shard, name: Callable[[int], str]) -> str:
        modulus = self._modulus(shard)
        return f"pass modulo {modulus}" if modulus else "first pass"

    def shards(self) -> Sequence[Shard]:
        return [(0,)]

    def further_shards(self, totals: Totals) -> Sequence[Shard]:
        """A long strip is taken to need a residue before its bounds say so, which gives two workers work."""
        if (0,) in totals:
            return [(1 + index,) for index in range(len(self._moduli(totals[0,])))]
        return [(1,)] if self.board.squares > 2 * self._count_bits else []

    def cost(self, shard: Shard) -> float:
        return self._band.states * self.board.squares * 6 * model.SECONDS_PER_STATE

    def warm_up(self) -> None:
        StripPlan(Board(2, 3, leaps=((0, 1),)), "closed", False, 0).run((0,), Limits(1 << 20))

    def _modulus(self, shard: Shard) -> int:
        return nth_prime(shard[0] - 1, self._count_bits, self.seed) if shard[0] else 0

    def run(self, shard: Shard, limits: Limits) -> Tally:
        """Unclosable tours need the closed ones as well."""
        bands = [self._band, *([Band(self.board, False, self.seed)] if self.kind == "unclosable" else [])]
        values: list[int] = []
        with self.workspace(limits) as space:
            for band in bands:
                terms = sweep_strip(space, band, len(self.lengths), self._count_bits, self._modulus(shard))
                values += [_stored(count, scale) for count, scale in terms.tolist()]
            return tally(tuple(values), space)

    def _moduli(self, values: Sequence[int]) -> list[int]:
        bound = max(map(_bound, values))
        return moduli_for(bound, self._count_bits, self.seed) if bound else []

    def finish(self, totals: Totals) -> dict[int, int]:
        """The counts, by length. Even some of the shards settle the shorter lengths."""
        if (0,) not in totals:
            return {}
        moduli = self._moduli(totals[0,])
        products = list(accumulate(moduli, mul))
        ready = next((index for index in range(len(moduli)) if (index + 1,) not in totals), len(moduli))
        doubled: list[int | None] = []
        for term, value in enumerate(totals[0,]):
            bound = _bound(value)
            if not bound:
                doubled.append(value)
            elif (enough := bisect(products, bound) + 1) <= ready:
                residues = [totals[index + 1,][term] for index in range(enough)]
                doubled.append(combine(residues, moduli[:enough], bound))
            else:
                doubled.append(None)
        counts = {}
        for term, length in enumerate(self.lengths):
            tours, *closed = doubled[term :: len(self.lengths)]
            if tours is not None and None not in closed:
                tours -= self.board.rows * length * sum(filter(None, closed))
                counts[length] = exact_quotient(tours, 2) * (1 + self.directed)
        return counts


def make_strip_plan(board: Board, kind: Kind, directed: bool, *, seed: int = 0) -> StripPlan | None:
    """A plan for the lengths up to this board's; None where counting each on its own is the way."""
    plain = not board.holes and not board.wraps_columns and board.rows > 1
    if not plain or board.cols <= max(board.rows, reach(board)) or not reach(board) or slots(board) > SLOTS:
        return None
    return StripPlan(board, kind, directed, seed)
