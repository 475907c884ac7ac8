"""Uniform random cycles of a shard in which a few states have nearly all the count, but few of the cycles.

`walkback` rounds a whole level to one scale, and then rejects nearly every walk. Here each state has a scale
of its own, so rounding adds under a millionth a step, whatever the graph. It is about twenty times slower.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.backward import kernels
from tour_engine.frontier.backward.stored import between
from tour_engine.frontier.joining import meeting_of, numbering
from tour_engine.frontier.schedule import Schedule, Stage
from tour_engine.frontier.sweeper import Level, Sweeper
from tour_engine.frontier.words import SOURCE_SHIFT
from tour_engine.native.bits import Array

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
        marks = dice.randint(self.totals.mantissas[sums], dtype=np.int64)
        marks += (ends - self._shares)[self._firsts[sums]]
        terms, kept = ends.searchsorted(marks, "right"), np.ones(len(sums), np.bool_)
        for at in np.flatnonzero((marks == ends[terms] - 1) & (self._shifts[terms] > 0)):
            term, shift = terms[at], int(self._shifts[terms[at]])
            drawn = (int(self._shares[term] - 1) << shift) + random.getrandbits(shift)
            kept[at] = drawn < self._mantissas[term]
        return terms, kept


def _rows(sweeper: Sweeper, most: int, columns: int) -> Array:
    """Room for a kernel to write in. The memory that numpy needs for so many terms must be free too."""
    sweeper.space.take(most * (columns + _WORDS_PER_TERM))
    return sweeper.space.take(most * columns).reshape(most, columns)


def _step(
    sweeper: Sweeper, levels: Sequence[Level], stages: Sequence[Stage], index: int, counts: _Numbers
) -> tuple[_Sums, Array, Array]:
    """The counts after a stage as sums of those before it, and each term's source state and choice."""
    sweeper.space.limits.poll()
    step = between(sweeper, levels, stages, index)
    rows = _rows(sweeper, int(np.diff(step.source.numbers)[step.links >> SOURCE_SHIFT].sum()), 4)
    with sweeper.tools() as tools:
        rows = rows[: kernels.list_transitions(step, tools, rows)]
    targets, sources, choices, doublings = rows[rows[:, 0].argsort(kind="stable")].T
    terms = _Numbers(counts.mantissas[sources], counts.exponents[sources] + doublings)
    return _Sums(terms, np.flatnonzero(np.diff(targets, prepend=-1))), sources, choices


def walk(
    sweeper: Sweeper,
    schedule: Schedule,
    levels: Sequence[Sequence[Level]],
    chosen: Array,
    dice: np.random.RandomState,
    random: Random,
) -> Array:
    """As `walkback._walk`."""
    counts = []
    for stages, own in zip(schedule.halves, levels, strict=True):
        counts.append([_Numbers(np.ones(1, np.int64), np.zeros(1, np.int64))])
        for index in range(len(stages)):
            totals = _step(sweeper, own, stages, index, counts[-1][-1])[0].totals
            counts[-1].append(_Numbers(*(sweeper.space.joined([each]) for each in totals)))

    last = [own[-1] for own in levels]
    meeting = meeting_of(sweeper, schedule, last)
    rows = _rows(sweeper, int((np.diff(meeting.first) * np.diff(meeting.second)).sum()), 3)
    with sweeper.tools() as tools:
        blocks, *places = rows[: kernels.list_closing(meeting, tools, rows)].T
    states = [numbering(last[half].blocks)[schedule.places[half][blocks]] + places[half] for half in (0, 1)]
    # Sums of one term each shorten the counts, so that they can be multiplied.
    short = [_Sums(half[-1], np.arange(len(half[-1].mantissas))) for half in counts]
    a, b = (sums.totals.at(each) for sums, each in zip(short, states, strict=True))
    products = _Sums(_Numbers(a.mantissas * b.mantissas, a.exponents + b.exponents), np.arange(len(blocks)))
    weighted = products.totals._replace(mantissas=products.totals.mantissas * schedule.weights[blocks])
    pairs, kept = _Sums(weighted, np.zeros(1, np.int64)).pick(np.zeros(len(chosen), np.int64), dice, random)
    kept &= products.pick(pairs, dice, random)[1]

    columns = iter(chosen.T)
    for half, stages in enumerate(schedule.halves):
        walkers = states[half][pairs]
        kept &= short[half].pick(walkers, dice, random)[1]
        for index in reversed(range(len(stages))):
            sums, sources, choices = _step(sweeper, levels[half], stages, index, counts[half][index])
            terms, fair = sums.pick(walkers, dice, random)
            walkers, next(columns)[:] = sources[terms], choices[terms]
            kept &= fair
    return kept
