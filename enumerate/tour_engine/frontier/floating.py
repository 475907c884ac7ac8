"""Uniform random cycles of a shard in which a few states have nearly all the count, but few of the cycles.

`walkback` rounds a whole level to one scale, and then rejects nearly every walk. Here each state has a scale
of its own, so rounding adds under a millionth a step, whatever the graph. It is about twenty times slower.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.halves import Halves
from tour_engine.frontier.kernels import backward
from tour_engine.frontier.kernels.words import Array
from tour_engine.frontier.levels import Level
from tour_engine.frontier.workspace import Workspace

_BITS = 30
"""The bits kept of the largest term of each sum. The product of two such numbers fits a word."""
_WORDS_PER_TERM = 12
"""For the temporary arrays of one level's sums."""


class _Numbers(NamedTuple):
    """Each is `mantissa * 2**exponent`."""

    mantissas: Array
    exponents: Array

    def at(self, places: Array) -> "_Numbers":
        return _Numbers(self.mantissas[places], self.exponents[places])


class _Sums:
    """Sum i is that of the terms from `firsts[i]` to the next first, each rounded up to the sum's unit."""

    def __init__(self, terms: _Numbers, firsts: Array) -> None:
        self._mantissas, self._firsts = terms.mantissas, firsts
        units = np.maximum.reduceat(terms.exponents + np.frexp(terms.mantissas)[1], firsts) - _BITS
        self._shifts = np.repeat(units, np.diff(firsts, append=len(terms.mantissas))) - terms.exponents
        self._shares = (terms.mantissas - 1 >> self._shifts.clip(0, 63)) + 1 << (-self._shifts).clip(0)
        self.totals = _Numbers(np.add.reduceat(self._shares, firsts), units)

    def pick(self, sums: Array, dice: np.random.RandomState, random: Random) -> tuple[Array, Array]:
        """A term of each of these sums, by its size, and whether the draw missed what rounding has added."""
        ends = self._shares.cumsum()
        marks = (ends - self._shares)[self._firsts[sums]] + dice.randint(
            self.totals.mantissas[sums], dtype=np.int64
        )
        terms, kept = ends.searchsorted(marks, "right"), np.ones(len(sums), np.bool_)
        for at in np.flatnonzero((marks == ends[terms] - 1) & (self._shifts[terms] > 0)):
            term, shift = terms[at], int(self._shifts[terms[at]])
            kept[at] = (int(self._shares[term] - 1) << shift) + random.getrandbits(shift) < self._mantissas[
                term
            ]
        return terms, kept


def _written(space: Workspace, size: int, columns: int) -> Array:
    """The rows that a kernel has just written in the free words, as columns."""
    with space.borrowed():
        rows = space.take(size * columns).reshape(size, columns)
        space.take(size * _WORDS_PER_TERM)
        return rows.T.copy()


def _step(halves: Halves, levels: list[Level], links: Array, counts: _Numbers) -> tuple[_Sums, Array, Array]:
    """The second level's counts as sums of the first's, and each term's source state and move."""
    space, (source, target) = halves.space, levels
    space.limits.poll()
    arguments = (source.bounds, links, target.bounds, halves.count_bits, halves.tables, halves.scratch)
    rows = _written(space, backward.list_transitions(space.words, *arguments, space.room()), 4)
    targets, sources, moves, doublings = rows[:, rows[0].argsort(kind="stable")]
    terms = _Numbers(counts.mantissas[sources], counts.exponents[sources] + doublings)
    return _Sums(terms, np.flatnonzero(np.diff(targets, prepend=-1))), sources, moves


def walk(
    halves: Halves, levels: list[list[Level]], chosen: Array, dice: np.random.RandomState, random: Random
) -> Array:
    """As `walkback._walk`."""
    space, counts = halves.space, []
    for stages, own in zip(halves.stages, levels, strict=True):
        counts.append([_Numbers(np.ones(1, np.int64), np.zeros(1, np.int64))])
        for index, stage in enumerate(stages):
            totals = _step(halves, own[index : index + 2], stage.links, counts[-1][-1])[0].totals
            room = space.take(2 * len(totals.mantissas)).reshape(2, -1)
            counts[-1].append(_Numbers(*np.stack(totals, out=room)))

    meeting = halves.towards(1, (levels[0][-1], levels[1][-1]))
    size = backward.list_closing(space.words, meeting, halves.tables, halves.scratch, space.room())
    *states, blocks = _written(space, size, 3)
    # Sums of one term each shorten the counts, so that they can be multiplied.
    short = [_Sums(half[-1], np.arange(len(half[-1].mantissas))) for half in counts]
    a, b = (sums.totals.at(each) for sums, each in zip(short, states, strict=True))
    products = _Sums(_Numbers(a.mantissas * b.mantissas, a.exponents + b.exponents), np.arange(size))
    weighted = products.totals._replace(mantissas=products.totals.mantissas * halves.weights[1][blocks])
    pairs, kept = _Sums(weighted, np.zeros(1, np.int64)).pick(np.zeros(len(chosen), np.int64), dice, random)
    kept &= products.pick(pairs, dice, random)[1]

    columns = iter(chosen.T)
    for half, stages in enumerate(halves.stages):
        walkers = states[half][pairs]
        kept &= short[half].pick(walkers, dice, random)[1]
        for index in reversed(range(len(stages))):
            sums, sources, moves = _step(
                halves, levels[half][index : index + 2], stages[index].links, counts[half][index]
            )
            terms, fair = sums.pick(walkers, dice, random)
            walkers, next(columns)[:] = sources[terms], moves[terms]
            kept &= fair
    return kept
