"""Strips: every length of a board of fixed height, from one sweep along it.

After a few columns the patterns repeat, and so does the schedule: it is built once and replayed, and memory
hardly grows with the length. Shard 0 is the pass that gives exact counts while they are short and proven
bounds after that; shard i gives the residues modulo the i-th prime.
"""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, cycle, islice
from operator import mul
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tour_engine.board import Board
from tour_engine.errors import Inconsistent
from tour_engine.frontier.kernels import replay
from tour_engine.frontier.kernels.lanes import LANES
from tour_engine.frontier.kernels.replay import BASE, MOST, TARGETS, TERM, Replay
from tour_engine.frontier.kernels.states import WORK, Arithmetic
from tour_engine.frontier.kernels.words import SLOTS, Array
from tour_engine.frontier.levels import TRANSITIONS_PER_CALL, Sweeper, count_bits_for
from tour_engine.frontier.planner import model
from tour_engine.frontier.rank_tables import SHARED_BYTES
from tour_engine.frontier.residues import combine, moduli_for, nth_prime
from tour_engine.frontier.schedule import Stage, backward, forward
from tour_engine.frontier.window import Window, reach, slots
from tour_engine.frontier.workspace import Workspace, release_memory, workspace
from tour_engine.plans import Limits, Plan, Shard, ShardTooLarge, Tally, Totals, digest, exact_quotient
from tour_engine.problem import Kind


def _stored(count: int, scale: int) -> int:
    """A term as a shard's value. One that was scaled is only an upper bound, which its minus sign says."""
    return -(count << scale) if scale else count


def _bound(value: int) -> int:
    """The upper bound that a stored value stands for, or 0 if it is exact."""
    return max(0, -value)


class _Column(NamedTuple):
    """A column's stages. `tail` is empty where no tour can end."""

    before: list[Stage]
    tail: list[Stage]
    after: list[Stage]


@dataclass(frozen=True)
class StripPlan(Plan[dict[int, int]]):
    """Values are twice the undirected tours of each length; some of shard 0's are bounds (see `_stored`)."""

    engine: ClassVar[str] = "frontier"
    purpose: ClassVar[str] = "strip"
    revision: ClassVar[int] = 1

    board: Board
    kind: Kind
    directed: bool
    seed: int

    @cached_property
    def _window(self) -> Window:
        return Window(self.board, self.kind != "closed", self.seed)

    @cached_property
    def _parts(self) -> list[Window]:
        """Unclosable tours need the closed ones as well."""
        return (
            [self._window, Window(self.board, False, self.seed)]
            if self.kind == "unclosable"
            else [self._window]
        )

    @property
    def _count_bits(self) -> int:
        return count_bits_for(self._window.most_pairs)

    @property
    def lengths(self) -> range:
        return range(reach(self.board) + 1, self.board.cols + 1)

    @property
    def shared_bytes(self) -> int:
        return SHARED_BYTES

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
        return self._window.states * self.board.squares * 6 * model.SECONDS_PER_STATE

    def warm_up(self) -> None:
        StripPlan(Board(2, 3, leaps=((0, 1),)), "closed", False, 0).run((0,), Limits(1 << 20))

    def cool_down(self) -> None:
        release_memory()

    def _modulus(self, shard: Shard) -> int:
        return nth_prime(shard[0] - 1, self._count_bits, self.seed) if shard[0] else 0

    def run(self, shard: Shard, limits: Limits) -> Tally:
        modulus = self._modulus(shard)
        values: list[int] = []
        work = peak = 0
        for window in self._parts:
            with workspace(limits) as space:
                columns = _schedule(space, window, len(self.lengths))
                terms = _replay(space, columns, Arithmetic(self._count_bits, modulus))
                values += [_stored(count, scale) for count, scale in terms.tolist()]
                work, peak = work + space.work, max(peak, space.peak_bytes)
        return Tally(tuple(values), work, peak)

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


def _schedule(space: Workspace, window: Window, count: int) -> list[_Column]:
    """`count` columns, the same objects again once the patterns repeat."""
    starts: list[Array] = [np.zeros(1, np.int64)]
    columns: list[_Column] = []
    while len(columns) < count:
        top = space.high
        lists = forward(space, starts[-1], window.before + window.after)
        tail = _tail(space, window, lists[len(window.before)].padded[:-LANES])
        start = space.take(len(lists[-1].padded) - LANES)
        window.slide(lists[-1].padded[:-LANES], start)
        stages = backward(space, lists, window.before + window.after, len(start), prune=False)
        space.high = top
        columns.append(_Column(stages[: len(window.before)], tail, stages[len(window.before) :]))
        for index, earlier in enumerate(starts):
            if np.array_equal(earlier, start):
                return list(islice(chain(columns, cycle(columns[index:])), count))
        starts.append(start)
    return columns


def _tail(space: Workspace, window: Window, patterns: Array) -> list[Stage]:
    top, stages = space.high, []
    lists = forward(space, patterns, window.tail)
    if lists[-1].padded[np.searchsorted(lists[-1].padded, window.finished)] == window.finished:
        lists[-1].padded[0] = window.finished
        stages = backward(space, lists, window.tail, 1)
    space.high = top
    return stages


def _instructions(space: Workspace, columns: list[_Column]) -> Iterator[tuple[int, ...]]:
    """Rows for `replay`. `place ^ 2` is in the other region, and `place ^ 1` the same region's other end."""
    stages = {id(stage): stage for column in columns for part in column for stage in part}
    rows = {key: (space.offset(links), len(links), targets) for key, (links, targets) in stages.items()}
    main = 0
    for term, column in enumerate(columns):
        for stage in column.before:
            yield (*rows[id(stage)], main, main := main ^ 2, -1)
        source, place = main, main ^ 2
        for stage in column.tail:
            yield (*rows[id(stage)], source, place, term if stage is column.tail[-1] else -1)
            source, place = place, place ^ 1
        for stage in column.after if term + 1 < len(columns) else ():
            yield (*rows[id(stage)], main, main := main ^ 2, -1)


def _replay(space: Workspace, columns: list[_Column], arithmetic: Arithmetic) -> Array:
    """Each column's count and scale."""
    sweeper = Sweeper(space)
    if sweeper.count_bits < arithmetic.count_bits:
        raise Inconsistent("the strip has more loose ends than its plan allowed for")
    tables = sweeper.tables
    stages = sum(len(part) for column in columns for part in column) - len(columns[-1].after)
    instructions = space.take(stages * (TERM + 1)).reshape(stages, TERM + 1)
    for row, instruction in zip(instructions, _instructions(space, columns), strict=True):
        row[:] = instruction
    blocks = int(instructions[:, TARGETS].max(initial=1)) + 1
    bounds = space.take(4 * blocks).reshape(4, blocks)
    if space.high - space.low < 8:
        raise ShardTooLarge
    places, middle = np.zeros((4, 4), np.int64), (space.low + space.high) // 2
    places[:, BASE] = space.low, middle, middle, space.high
    space.words[space.low], bounds[0, :2] = 1, (space.low, space.low + 1)
    program = Replay(
        instructions, space.words.view(np.int64), places, bounds, np.zeros((len(columns), 2), np.int64)
    )
    at, progress = 0, np.zeros(WORK + 1, np.int64)
    while at < len(instructions):
        space.limits.poll()
        at = replay.run(
            space.words, program, at, arithmetic, tables, sweeper.scratch, progress, TRANSITIONS_PER_CALL
        )
        if at < 0:
            raise ShardTooLarge
    space.work += int(progress[WORK])
    space.note(min(int(places[:, MOST].sum()), space.high - space.low))
    return program.terms


def make_strip_plan(board: Board, kind: Kind, directed: bool, *, seed: int = 0) -> StripPlan | None:
    """A plan for the lengths up to this board's; None where counting each on its own is the way."""
    plain = not board.holes and not board.wraps_columns and board.rows > 1
    if not plain or board.cols <= max(board.rows, reach(board)) or not reach(board) or slots(board) > SLOTS:
        return None
    return StripPlan(board, kind, directed, seed)
