"""Which shards a run still lacks, which add up to it, and which belong to each `--part`.

Invariant: a total is taken only over an exact cover: every top-level shard once, or all its children.
Runs with different memory or parts split differently, so finished shards may overlap.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence

from knight_tours.store.shards import Record, first_difference, shard_name
from tour_engine.errors import Inconsistent
from tour_engine.plans import Plan, Shard

_LONGEST_TAIL = 1.3
"""No shard should cost more than this many times a worker's fair share."""
_WORTH_SPLITTING_SECONDS = 0.3
_SHORTER = 0.9
"""Splitting adds work, and must leave the longest piece and the workers' fair share this much shorter."""
_PIECES_PER_PART = 4
_MOST_PIECES_PER_PART = 64


class Cover:
    """A view of the shards finished so far."""

    def __init__(self, plan: Plan[object], done: Mapping[Shard, Record]) -> None:
        self.plan, self.done = plan, done
        self._begun = {shard[:depth] for shard in done for depth in range(len(shard))}

    def missing(self, shards: Iterable[Shard], *, exactly: bool = False) -> list[Shard]:
        """What must still be counted to cover these shards. With `exactly`, a finished parent does not do."""
        wanted = (shard for shard in shards if exactly or not self._inside_done(shard))
        return [piece for shard in wanted for piece in self._gaps(shard)]

    def costs(self, shards: Iterable[Shard]) -> tuple[float, float, float]:
        """The cost of the finished pieces of these shards, their processor seconds, and the cost left."""
        finished = seconds = left = 0.0
        for shard in shards:
            if self._inside_done(shard):
                continue
            for piece, cost in self._weighed(shard, self.plan.cost(shard)):
                if piece in self.done:
                    finished, seconds = finished + cost, seconds + self.done[piece].cpu_seconds
                else:
                    left += cost
        return finished, seconds, left

    def pieces(self, shard: Shard) -> list[Record]:
        """An exact cover of a shard without gaps. If it was counted whole and split, the two must agree."""
        children = self._children(shard)
        if shard not in self.done:
            if not children:
                raise Inconsistent(f"shard {shard_name(shard)} is missing from a total")
            return [record for child in children for record in self.pieces(child)]
        whole = self.done[shard]
        if children and not any(self._gaps(child) for child in children):
            parts = self.plan.added(record.values for child in children for record in self.pieces(child))
            if parts != whole.values:
                one, other = first_difference(whole.values, parts)
                raise Inconsistent(
                    f"shard {shard_name(shard)} has two different counts: "
                    f"{one} as a whole, and {other} in pieces"
                )
        return [whole]

    def _children(self, shard: Shard) -> list[Shard]:
        return list(self.plan.split(shard)) if shard in self._begun else []

    def _inside_done(self, shard: Shard) -> bool:
        return any(shard[:depth] in self.done for depth in range(len(shard)))

    def _gaps(self, shard: Shard) -> list[Shard]:
        if shard in self.done:
            return []
        children = self._children(shard)
        return [gap for child in children for gap in self._gaps(child)] if children else [shard]

    def _weighed(self, shard: Shard, cost: float) -> list[tuple[Shard, float]]:
        children = [] if shard in self.done else self._children(shard)
        if not children:
            return [(shard, cost)]
        costs = [self.plan.cost(child) or 1e-12 for child in children]
        pairs = zip(children, costs, strict=True)
        return [piece for child, own in pairs for piece in self._weighed(child, cost * own / sum(costs))]


def spread(plan: Plan[object], shards: Sequence[Shard], workers: int) -> list[Shard]:
    """Splits the shards that would keep one worker busy long after the others have finished."""
    waiting, pieces, total = list(reversed(shards)), [], sum(map(plan.cost, shards))
    while waiting:
        cost = plan.cost(shard := waiting.pop())
        children = (
            plan.split(shard) if cost > max(_LONGEST_TAIL * total / workers, _WORTH_SPLITTING_SECONDS) else ()
        )
        if children and max(map(plan.cost, children)) > _SHORTER * cost:  # A symmetry may need one more pin.
            children = [each for child in children for each in plan.split(child) or [child]]
        costs = list(map(plan.cost, children))
        if children and max(*costs, (total + sum(costs) - cost) / workers) <= _SHORTER * cost:
            waiting, total = [*waiting, *children], total + sum(costs) - cost
        else:
            pieces.append(shard)
    return pieces


def deal(plan: Plan[object], parts: int) -> list[list[Shard]]:
    """An exact cover in `parts` hands of about equal cost. It depends on the plan and `parts` alone.

    Shards too costly for a fair deal are split; then each, costliest first, goes to the lightest hand.
    """

    def entry(shard: Shard) -> tuple[float, Shard]:
        return -float(f"{plan.cost(shard):.5e}"), shard  # Machines may differ in a cost's last bits.

    heap = sorted(map(entry, plan.shards()))
    largest = -sum(cost for cost, _ in heap) / (parts * _PIECES_PER_PART)
    most = len(heap) + _MOST_PIECES_PER_PART * parts
    pieces: list[tuple[float, Shard]] = []
    while heap:
        cost, shard = heapq.heappop(heap)
        room = parts > 1 and len(heap) + len(pieces) < most
        children = plan.split(shard) if room and -cost > largest else ()
        for child in children:
            heapq.heappush(heap, entry(child))
        if not children:
            pieces.append((cost, shard))
    hands: list[list[Shard]] = [[] for _ in range(parts)]
    loads = [(0.0, 0, number) for number in range(parts)]
    for cost, shard in sorted(pieces):
        load, size, number = loads[0]
        hands[number].append(shard)
        heapq.heapreplace(loads, (load - cost, size + 1, number))
    return hands
