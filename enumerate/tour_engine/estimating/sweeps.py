"""One term's edges in an order, laid out for the kernels, and one pass over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tour_engine.cycles.multigraph import Cycles
from tour_engine.estimating import outlook
from tour_engine.estimating.outlook import Floats, Indexes
from tour_engine.estimating.population import EXPONENT, SIZE, THINNED, advance, new_population
from tour_engine.plans import Limits

_STATES_PER_CALL = 1 << 20


class Pass(NamedTuple):
    """Unless `thinned`, `cycles` is the count itself, but for rounding. `work` is the states carried."""

    cycles: Fraction
    thinned: bool
    work: int


@dataclass(frozen=True, eq=False)
class Sweep:
    steps: Indexes
    factors: Floats
    width: int
    parity: int

    @classmethod
    def of(cls, cycles: Cycles, order: Sequence[int]) -> "Sweep":
        """`order` lists the edges."""
        left = [len(edges) for edges in cycles.incident]
        slots: dict[int, int] = {}
        free: list[int] = []
        steps, unfinished = [], cycles.size
        for edge in order:
            ends = cycles.edges[edge]
            for v in ends:
                if v not in slots:
                    slots[v] = free.pop() if free else len(slots)
                left[v] -= 1
            leaves = [not left[v] for v in ends]
            steps.append([*(slots[v] for v in ends), *leaves, edge in (cycles.odd or ()), unfinished - 2])
            free += [slots.pop(v) for v in ends if not left[v]]
            unfinished -= sum(leaves)
        vertex_at = np.array([v for edge in order for v in cycles.edges[edge]])
        factors = outlook.factors(vertex_at, cycles.size)
        return cls(np.array(steps, np.int64), factors, len(free), int(cycles.odd is not None))

    def run(self, states: int, random: np.random.Generator, limits: Limits) -> Pass:
        people, luck = new_population(states, self.width, random), random.random(len(self.steps))
        stride, work = max(1, min(16, _STATES_PER_CALL // states)), 0
        for start in range(0, len(luck), stride):
            limits.poll()
            stop = min(start + stride, len(luck))
            advance(people, self.steps, self.factors, luck, start, stop)
            work += int(people.progress[SIZE]) * (stop - start)
        size = people.progress[SIZE]
        score = people.scores[:size][people.rows[len(luck) % 2, :size, -1] == self.parity].sum()
        cycles = Fraction(float(score)) * Fraction(2) ** int(people.progress[EXPONENT])
        return Pass(cycles, bool(people.progress[THINNED]), work)
