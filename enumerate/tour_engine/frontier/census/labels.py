"""What each step does to a node's tag, as tables for `lifting`.

A loose end's *label* says what its one edge would gain with each edge that may still come. Edges that would
gain the same have one label, and those that would gain nothing have label 0.

At the cut, a corner with an edge in each half multiplies a polynomial by x^g, where g is its gain. That is
1 + (x^g - 1), so each half either forgets its label, or turns it into a *mark* that the other must have too.
Nodes then meet only if they have the same marks, and not each with each.
"""

from collections.abc import Sequence
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from tour_engine.frontier.census.forms import Form
from tour_engine.frontier.census.lifting import DEAD, Change
from tour_engine.frontier.rules import Program
from tour_engine.model.scores import require_room

MARK_BITS = 5
"""For the number of marks with one gain, of which a cut has at most 31."""

_Labels = list[int]
"""An edge that has each label from 1 on."""
_Entries = list[list[tuple[int, int]]]
"""For one vertex, by way and old label: the new label and the gain."""


class _Draft(NamedTuple):
    """A `Change` whose labels have no bits yet. `entries` goes by slot."""

    entries: dict[int, _Entries]
    gains: list[int]
    ways: int = 1


class Changes:
    """By half: one for each of its steps, and those that make its marks.

    The first half counts its marks above the form's bits, in a field for each of `marked_gains`.
    """

    def __init__(self, program: Program, form: Form) -> None:
        self.program, self.form = program, form
        self._labels: tuple[dict[int, _Labels], ...] = ({}, {})
        self.marked_gains: list[int] = []
        self.marks: list[int] = []
        """How many each vertex of the cut has."""
        steps = [self._steps(half) for half in (0, 1)]
        marks = [self._marks(v) for v in program.layout.cut if any(own.get(v) for own in self._labels)]
        markings = [[pair[half] for pair in marks] or [_Draft({}, [0])] for half in (0, 1)]
        require_room(form.bits + MARK_BITS * len(self.marked_gains))
        widths = [0] * (1 + max((slot for own in program.slots for slot in own.values()), default=0))
        for draft in (draft for drafts in (*steps, *markings) for draft in drafts):
            for slot, entries in draft.entries.items():
                widths[slot] = max(
                    widths[slot], *(new.bit_length() for way in entries for new, _ in way if new > 0), 0
                )
        require_room(sum(widths))
        self.steps, self.markings = (
            [[_change(draft, widths) for draft in drafts] for drafts in halves]
            for halves in (steps, markings)
        )

    def _steps(self, half: int) -> list[_Draft]:
        layout, form, labels = self.program.layout, self.form, self._labels[half]
        cycles, slots, decided, drafts = layout.cycles, self.program.slots[half], set[int](), []
        for step in self.program.halves[half]:
            decided.update(set(step.edges) - layout.shared)  # The other half may yet take a shared edge.
            gains, entries = [sum(form.own[e] for e in each.edges) for each in step.choices], {}
            for v in {v for edge in step.edges for v in cycles.edges[edge]}.intersection(form.corners):
                own = [[e for e in each.edges if v in cycles.edges[e]] for each in step.choices]
                gains = [
                    gain + (form.corner(v, *at) if at[1:] else 0) for gain, at in zip(gains, own, strict=True)
                ]
                if v in slots:
                    later = [e for e in cycles.incident[v] if e not in decided]
                    labels[v], entries[slots[v]] = self._relabel(v, labels.get(v, []), own, later)
            drafts.append(_Draft(entries, gains))
        return drafts

    def _relabel(
        self, v: int, old: _Labels, taken: Sequence[list[int]], later: Sequence[int]
    ) -> tuple[_Labels, _Entries]:
        """`taken` has each choice's edges at the vertex."""
        corner, new = self.form.corner, dict[tuple[int, ...], int]()

        def label(edge: int) -> int:
            if not any(row := tuple(corner(v, edge, other) for other in later)):
                return 0
            new.setdefault(row, edge)
            return 1 + list(new).index(row)

        entries = [
            [(label(edges[0]), 0), *((0, corner(v, first, edges[0])) for first in old)]
            if edges
            else [(0, 0), *((label(first), 0) for first in old)]
            for edges in taken
        ]
        return list(new.values()), entries

    def _marks(self, v: int) -> tuple[_Draft, _Draft]:
        """A mark is a label of the first half, and a gain. Way 0 forgets, and each other way makes a mark."""
        ours, theirs = (own.get(v, []) for own in self._labels)
        gain_of = {(a, b): gain for a, b in product(ours, theirs) if (gain := self.form.corner(v, a, b))}
        marks = list(dict.fromkeys((a, gain) for (a, _), gain in gain_of.items()))
        self.marks.append(len(marks))
        self.marked_gains += sorted({gain for _, gain in marks}.difference(self.marked_gains))

        def counted(gain: int) -> int:
            return 1 << self.form.bits + MARK_BITS * self.marked_gains.index(gain)

        first = [[(n, counted(gain)) for n, (own, gain) in enumerate(marks, 1) if own == a] for a in ours]
        second = [
            [(n, 0) for n, (a, gain) in enumerate(marks, 1) if gain_of.get((a, b)) == gain] for b in theirs
        ]

        def draft(options: list[list[tuple[int, int]]]) -> _Draft:
            ways = 1 + max(map(len, options), default=0)
            by_label = [[(0, 0), *own, *[(DEAD, 0)] * ways] for own in [[], *options]]
            entries = [[own[way] for own in by_label] for way in range(ways)]
            return _Draft({self.program.slots[0][v]: entries}, [0] * ways, ways)

        return draft(first), draft(second)


def _change(draft: _Draft, widths: Sequence[int]) -> Change:
    shifts, own = (
        [0, *accumulate(widths)],
        {slot: each for slot, each in draft.entries.items() if widths[slot]},
    )
    fields = [(shifts[slot], (1 << widths[slot]) - 1, 2 * slot) for slot in own]
    table = np.zeros((len(draft.gains), len(own), 1 << max(widths), 2), np.int64)
    for field, entries in enumerate(own.values()):
        for way, by_label in enumerate(entries):
            table[way, field, : len(by_label)] = by_label
    return Change(
        np.array(fields, np.int64).reshape(-1, 3), table, np.array(draft.gains, np.int64), draft.ways
    )
