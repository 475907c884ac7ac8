"""How one cycle count is carried out: the cut, the two halves' orders, the pins and the symmetries."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from tour_engine.cycles.multigraph import Cycles
from tour_engine.errors import BadInput
from tour_engine.model.graph import Graph

Pins = tuple[int, ...]
"""The degrees that the first cut vertices get from the first half."""
Order = tuple[int, ...]
"""A half's steps: v eliminates vertex v, and ~e takes or leaves edge e, which lies inside the cut."""


class Symmetry(NamedTuple):
    """A member of the graph's group, by its place there, and whether it swaps the halves."""

    member: int
    swaps: bool


@dataclass(frozen=True)
class Layout:
    """`cut` is in the order of pinning, and top-level shards pin its first `pins` vertices.

    `symmetries` with the identity are a group. An edge inside the cut that a swapping symmetry turns into
    itself can belong to neither half alone, so it is *shared*: both halves have it, and leaving it counts
    twice in each. Every cycle then weighs 4, whether it has that edge (1 * 2 + 2 * 1) or not (2 * 2).
    """

    cycles: Cycles
    cut: tuple[int, ...]
    orders: tuple[Order, Order]
    pins: int
    symmetries: tuple[Symmetry, ...] = ()

    @cached_property
    def shared(self) -> frozenset[int]:
        return frozenset(~step for step in set(self.orders[0]) & set(self.orders[1]))

    @property
    def divisor(self) -> int:
        return 1 << 2 * len(self.shared)

    @cached_property
    def decisions(self) -> tuple[list[list[int]], ...]:
        """For each half and step, the edges that it decides."""
        halves = []
        for order in self.orders:
            decided: set[int] = set()
            steps = []
            for step in order:
                steps.append(
                    [~step] if step < 0 else [e for e in self.cycles.incident[step] if e not in decided]
                )
                decided.update(steps[-1])
            halves.append(steps)
        return tuple(halves)

    @cached_property
    def degrees(self) -> tuple[list[int], ...]:
        """For each half and vertex, its edges in that half."""
        halves = ([0] * self.cycles.size, [0] * self.cycles.size)
        for degree, steps in zip(halves, self.decisions, strict=True):
            for v in (v for edges in steps for edge in edges for v in self.cycles.edges[edge]):
                degree[v] += 1
        return halves

    @cached_property
    def cut_images(self) -> list[tuple[list[int], bool]]:
        """For each symmetry, where each place of the cut goes, and whether it swaps the halves."""
        place = {v: index for index, v in enumerate(self.cut)}
        return [([place[self.cycles.group[g][v]] for v in self.cut], swaps) for g, swaps in self.symmetries]

    def mirror(self, pins: Pins) -> int:
        """Which of `cut_images` turns each half of this shard into the other, and back again; -1 if none."""
        mirrors = [
            (sum(abs(image - place) for place, image in enumerate(places)), index)
            for index, (places, swaps) in enumerate(self.cut_images)
            if swaps
            and all(places[image] == place for place, image in enumerate(places))
            and all(
                image < len(pins) and pins[image] == 2 - pin for pin, image in zip(pins, places, strict=False)
            )
        ]
        return min(mirrors, default=(0, -1))[1]  # The nearer a square is to its image, the quicker.

    def children(self, pins: Pins) -> list[Pins]:
        """The ways to pin one more vertex, but for those that degrees or a symmetry leave empty."""
        v = self.cut[len(pins)]
        degrees = range(
            max(0, 2 - self.degrees[1][v]), min(2, self.degrees[0][v] + 2 * (v in self.cycles.optional)) + 1
        )
        return [child for degree in degrees if not self._has_lesser_image(child := (*pins, degree))]

    def shards(self, pins: Pins = ()) -> Iterator[Pins]:
        if len(pins) == self.pins:
            yield pins
        else:
            for child in self.children(pins):
                yield from self.shards(child)

    def _has_lesser_image(self, pins: Pins) -> bool:
        """Only the least pattern of each orbit is counted, and pins are a pattern's leading digits."""
        for places, swaps in self.cut_images:
            # The group holds each member's inverse, so reading the places backward meets the same images.
            for degree, place in zip(pins, places, strict=False):
                if place >= len(pins):
                    break
                image = 2 - pins[place] if swaps else pins[place]
                if image < degree:
                    return True
                if image > degree:
                    break
        return False

    def describe(self) -> dict[str, Any]:
        return {
            "cut": list(self.cut),
            "orders": [list(order) for order in self.orders],
            "pins": self.pins,
            "symmetries": [list(symmetry) for symmetry in self.symmetries],
        }

    def meaning(self) -> object:
        """All that a shard's value depends on. The order of a half's steps only costs time."""
        cycles = self.cycles
        return [
            [cycles.size, cycles.edges, None if cycles.odd is None else sorted(cycles.odd)],
            [self.cut, [sorted(order) for order in self.orders], self.pins],
            sorted((cycles.group[g], swaps) for g, swaps in self.symmetries),
            *[sorted(cycles.optional)] * bool(cycles.optional),
        ]

    @cached_property
    def width(self) -> int:
        """The most slots that a pattern needs: for the widest frontier or the cut, and for any flag."""
        cut = set(self.cut)
        most = len(cut)
        for order, decisions, degrees in zip(self.orders, self.decisions, self.degrees, strict=True):
            frontier, undecided = set[int](), list(degrees)
            for step, edges in zip(order, decisions, strict=True):
                ends = [v for edge in edges for v in self.cycles.edges[edge]]
                frontier.update(v for v in ends if v != step)
                most = max(most, len(frontier))
                for v in ends:
                    undecided[v] -= 1
                    if not undecided[v] and v not in cut:
                        frontier.discard(v)
        return most + (self.cycles.odd is not None) + bool(self.cycles.optional)

    @classmethod
    def load(cls, cycles: Cycles, data: Any) -> "Layout":
        try:
            first, second = (tuple(map(int, order)) for order in data["orders"])
            symmetries = tuple(Symmetry(int(g), bool(swaps)) for g, swaps in data["symmetries"])
            layout = cls(cycles, tuple(map(int, data["cut"])), (first, second), int(data["pins"]), symmetries)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise BadInput(f"the plan is damaged ({type(error).__name__}: {error})") from None
        if fault := layout.fault():
            raise BadInput(f"the plan does not fit this question: {fault}")
        return layout

    def fault(self) -> str | None:
        """Why this layout would count wrongly, if it would. Every layout is checked before it is used."""
        cycles, cut = self.cycles, set(self.cut)
        inside = [{step for step in order if step >= 0} for order in self.orders]
        inner = [{~step for step in order if step < 0} for order in self.orders]
        if sorted([*self.cut, *inside[0], *inside[1]]) != list(range(cycles.size)):
            return "its cut and halves do not hold each square once"
        if any(len(set(order)) < len(order) for order in self.orders) or not 0 <= self.pins <= len(cut):
            return "it repeats a step, or has more pins than its cut has squares"
        if any({u, v} & inside[0] and {u, v} & inside[1] for u, v in cycles.edges):
            return "its cut does not separate the halves"
        if inner[0] | inner[1] != {e for e, ends in enumerate(cycles.edges) if cut.issuperset(ends)}:
            return "its steps do not decide the moves inside the cut"
        if not inside[1] or (not inside[0] and (inner[1] or len(inside[1]) > 1)):
            return "its cut does not separate the board, so a tour could close inside one half"
        return self._symmetry_fault(inside, inner)

    def _symmetry_fault(self, inside: list[set[int]], inner: list[set[int]]) -> str | None:
        if not self.symmetries:
            return None
        cycles = self.cycles
        if not all(0 < g < len(cycles.group) for g, _ in self.symmetries):
            return "it names a symmetry that the board lacks"
        if cycles.optional and any(swaps for _, swaps in self.symmetries):
            return "a symmetry swaps its halves, of which only the first may skip a square of the cut"
        graph = Graph.of(cycles.size, cycles.edges)
        if not all(graph.is_symmetry(cycles.group[g]) for g, _ in self.symmetries):
            return "one of its symmetries does not keep the moves"
        members = {cycles.group[g]: swaps for g, swaps in ((0, False), *self.symmetries)}
        products = ((tuple(a[v] for v in b), members[a] != members[b]) for a in members for b in members)
        if len(members) <= len(self.symmetries) or any(members.get(c) != swaps for c, swaps in products):
            return "its symmetries are no group"
        for image, swaps in members.items():
            for half in (0, 1):
                vertices, edges = {image[v] for v in inside[half]}, inner[half]
                if (vertices, {cycles.edge_image(e, image) for e in edges}) != (
                    inside[half ^ swaps],
                    inner[half ^ swaps],
                ):
                    return "a symmetry does not keep its halves"
        return None
