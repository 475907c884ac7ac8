"""Turning steps into rules: the choices of each step as constants to add to a pattern."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tour_engine.errors import TooLarge
from tour_engine.frontier.layout import Layout, Pins
from tour_engine.frontier.patterns import Rule
from tour_engine.frontier.words import LOOSE, MAX_CHOICES, SLOTS
from tour_engine.native.bits import Array

_CLOSED = 2
"""In the lowest slot, so that patterns still lie in the reverse order of those that complete them."""


class Choice(NamedTuple):
    """A row of `Rule.choices`, and the edges that it takes."""

    mask: int
    need: int
    delta: int
    low: int = 0
    high: int = 0
    twice: bool = False
    edges: tuple[int, ...] = ()


def elimination(slot: int | None, neighbours: Sequence[tuple[int, int]]) -> list[Choice]:
    """The ways to bring a vertex to degree 2, given (edge, slot) pairs. An untouched one has no slot."""
    mask, unit = (0, 0) if slot is None else (3 << 2 * slot, 1 << 2 * slot)
    choices = [
        Choice(mask, 0, units((a, b)), *_bits(a, b), edges=(e, f))
        for (e, a), (f, b) in combinations(neighbours, 2)
        if a != b
    ]
    if slot is not None:
        choices += [
            Choice(mask, unit, units((a,)) - unit, *_bits(slot, a), edges=(e,)) for e, a in neighbours
        ]
        choices.append(Choice(mask, 2 * unit, -2 * unit))
    return choices


def take_or_leave(edge: int, a: int, b: int, shared: bool = False) -> list[Choice]:
    return [Choice(0, 0, 0, twice=shared), Choice(0, 0, units((a, b)), *_bits(a, b), edges=(edge,))]


def choice_rows(choices: Sequence[Choice]) -> Array:
    if len(choices) > MAX_CHOICES:
        raise TooLarge(f"a square has more than {MAX_CHOICES} pairs of moves, the frontier engine's limit")
    return np.array([choice[:-1] for choice in choices], np.int64).reshape(-1, len(Choice._fields) - 1)


def rule(rows: Array, degrees: Iterable[tuple[int, int, int]]) -> Rule:
    """The rule whose choices must leave each (slot, least, most) with a degree in that range."""
    forbidden = [0, 0, 0]
    for slot, least, most in degrees:
        for degree in range(3):
            forbidden[degree] |= (not least <= degree <= most) << 2 * slot
    return Rule(rows, *forbidden)


def units(slots: Iterable[int]) -> int:
    """The pattern with degree 1 in these slots."""
    return sum(1 << 2 * slot for slot in slots)


def _bits(a: int, b: int) -> tuple[int, int]:
    return 2 * min(a, b), 2 * max(a, b)


class Step(NamedTuple):
    """`touched` has (vertex, slot, the degree that this half may yet give it); `cleared` slots end empty."""

    edges: Sequence[int]
    choices: list[Choice]
    rows: Array
    touched: list[tuple[int, int, int]]
    cleared: list[int]

    @property
    def finished(self) -> list[int]:
        """The slots of the cut vertices whose last edge in this half it decides."""
        return [slot for _, slot, left in self.touched if not left]


@dataclass(frozen=True)
class Program:
    """A layout made ready for the kernels. `full` is the sum of two patterns that complete each other.

    Where vertices are optional, a cycle may lie wholly in one half, whose pattern then has the flag `closed`.
    Two patterns without loose ends complete each other only if just one has that flag.
    """

    layout: Layout
    halves: tuple[list[Step], ...]
    full: int
    images: Array
    slots: list[dict[int, int]]
    closed: int

    def rules(self, half: int, pins: Pins) -> list[Rule]:
        pinned = {v: 2 - degree if half else degree for v, degree in zip(self.layout.cut, pins, strict=False)}
        optional = self.layout.cycles.optional if half else ()
        across = [degree + 2 * (v in optional) for v, degree in enumerate(self.layout.degrees[1 - half])]
        rules = []
        for step in self.halves[half]:
            degrees = [
                (slot, pinned[v] - left, pinned[v]) if v in pinned else (slot, 2 - left - across[v], 2)
                for v, slot, left in step.touched
            ]
            rules.append(rule(step.rows, degrees + [(slot, 0, 0) for slot in step.cleared]))
        return rules


def compile_layout(layout: Layout) -> Program:
    """The cut takes the highest slots, its first vertex highest, so that pins are a pattern's leading digits.

    Those finish first, so a link seldom changes them, and its source lies near its target. Where only odd
    cycles count, one more slot on top holds 2 while a half's odd edges are odd in number. It joins like a cut
    vertex: 2 from one half needs 0 from the other.
    """
    size = len(layout.cut)
    slots = [_assign_slots(layout, half) for half in (0, 1)]
    below = -min([0, *(slot for each in slots for slot in each.values())]) + bool(layout.cycles.optional)
    width = below + size + (layout.cycles.odd is not None)
    if width > SLOTS:
        raise TooLarge(f"the frontier needs {width} squares, and the frontier engine's limit is {SLOTS}")
    slots = [{v: below + slot for v, slot in each.items()} for each in slots]
    images = [
        [*range(0, 2 * below, 2), *(2 * (below + size - 1 - p) for p in reversed(places)), swaps]
        for places, swaps in layout.cut_images
    ]
    return Program(
        layout,
        tuple(_compile_half(layout, half, slots[half], parity_slot=width - 1) for half in (0, 1)),
        full=2 * units(range(below, width)),
        images=np.array(images, np.int64).reshape(-1, below + size + 1),
        slots=slots,
        closed=_CLOSED * bool(layout.cycles.optional),
    )


def _assign_slots(layout: Layout, half: int) -> dict[int, int]:
    """Going backward from the cut, whose slots count from 0, needs only the widest frontier's."""
    met = [{v for e in edges for v in layout.cycles.edges[e]} for edges in layout.decisions[half]]
    first = {v: time for time in reversed(range(len(met))) for v in met[time]}
    slot, lowest = {v: index for index, v in enumerate(reversed(layout.cut))}, 0
    free = [slot[v] for v in layout.cut if v not in first]
    for time in reversed(range(len(met))):
        step = layout.orders[half][time]
        for v in sorted(met[time].difference(slot)):
            if v != step or first[v] < time:
                if not free:
                    free.append(lowest := lowest - 1)
                slot[v] = min(free)
                free.remove(slot[v])
        free += [slot[v] for v in met[time] if first[v] == time and v != step]
    return slot


def _compile_half(layout: Layout, half: int, slot: Mapping[int, int], parity_slot: int) -> list[Step]:
    """A vertex whose last edge another step decides leaves the frontier in that step, which saves a level.

    Its degree 2 is subtracted with the choice. Any other degree leaves its slot non-zero, and so is refused.
    An optional vertex is skipped with its last edge, and one of the cut only by the first half.
    """
    cycles, left = layout.cycles, list(layout.degrees[half])
    steps, skipped = [], cycles.optional.difference(layout.cut if half else ())
    for step, edges in zip(layout.orders[half], layout.decisions[half], strict=True):
        if not edges:
            continue
        if step < 0:
            u, v = cycles.edges[~step]
            choices = take_or_leave(~step, slot[u], slot[v], ~step in layout.shared)
        else:
            choices = elimination(slot.get(step), [(e, slot[cycles.other_end(e, step)]) for e in edges])
        if cycles.odd is not None:
            bit = 2 << 2 * parity_slot
            choices = [each for choice in choices for each in _with_parity(choice, cycles.odd, bit)]
        ends = [v for edge in edges for v in cycles.edges[edge] if v != step]
        for v in ends:
            left[v] -= 1
        cleared = [slot[v] for v in set(ends) if not left[v] and v not in layout.cut]
        choices = [choice._replace(delta=choice.delta - 2 * units(cleared)) for choice in choices]
        if step in skipped:
            choices.append(Choice(3 * units([slot[step]] if step in slot else []), 0, -2 * units(cleared)))
        for v in sorted(v for v in skipped.intersection(ends) if not left[v]):
            choices += [
                _skipping(each, slot[v])
                for each in choices
                if all(v not in cycles.edges[e] for e in each.edges)
            ]
        if cycles.optional:
            choices = [each for choice in choices for each in _with_closing(choice)]
        kept = (v for v in set(ends) if left[v] or v in layout.cut)
        touched = [(v, slot[v], left[v] + 2 * (left[v] > 0 and v in skipped)) for v in kept]
        steps.append(Step(edges, choices, choice_rows(choices), touched, cleared))
    for v in (v for v in layout.cut if v in skipped and not layout.degrees[half][v]):
        choices = [Choice(0, 0, 0), _skipping(Choice(0, 0, 0), slot[v])]
        steps.append(Step([], choices, choice_rows(choices), [(v, slot[v], 0)], []))
    return steps


def _skipping(choice: Choice, slot: int) -> Choice:
    """The choice, where it also leaves a vertex out, which then passes for one of degree 2."""
    return choice._replace(mask=choice.mask | 3 * units([slot]), delta=choice.delta + 2 * units([slot]))


def _with_closing(choice: Choice) -> list[Choice]:
    """A choice that connects the only two loose ends closes the cycle, after which no edge may be taken."""
    if not choice.edges:
        return [choice]
    going, ends = choice._replace(mask=choice.mask | _CLOSED), 1 << choice.low | 1 << choice.high
    return [going, Choice(going.mask | LOOSE, going.need | ends, going.delta + _CLOSED, edges=going.edges)]


def _with_parity(choice: Choice, odd: frozenset[int], bit: int) -> list[Choice]:
    if len(odd.intersection(choice.edges)) % 2 == 0:
        return [choice]
    mask = choice.mask | bit
    return [
        choice._replace(mask=mask, delta=choice.delta + bit),
        choice._replace(mask=mask, need=choice.need | bit, delta=choice.delta - bit),
    ]
