"""A cycle through a large graph of any shape, by patching together a cover of smaller cycles.

Every vertex keeps exactly two chosen moves. The first such cover is greedy, and is mended along alternating
paths as in matching. Two cycles with moves a-b and c-d, where a touches c and b touches d, become one by
taking a-c and b-d instead. A cycle with no such pair is shaken: it is given a move to the outside, and the
cover is mended again. A round takes linear time. The method proves nothing, except where no cover exists.
"""

from collections.abc import Sequence
from itertools import product

from tour_engine.errors import NoTour
from tour_engine.finding.effort import Effort
from tour_engine.model.graph import Edge, Neighbours, trace

_SHAKE_REACH = 2000
_MAX_FAILURES = 20
_CROWD = 100


class Groups:
    """Disjoint sets of the numbers below `count`."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._parent = list(range(count))

    def root(self, member: int) -> int:
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def unite(self, a: int, b: int) -> None:
        """`a` and `b` must be in different sets."""
        self._parent[self.root(a)] = self.root(b)
        self.count -= 1


def _change(next_to: list[list[int]], removed: Sequence[Edge], added: Sequence[Edge]) -> None:
    for a, b in removed:
        next_to[a].remove(b)
        next_to[b].remove(a)
    for a, b in added:
        next_to[a].append(b)
        next_to[b].append(a)


def exchange(neighbours: Neighbours, next_to: list[list[int]], a: int, c: int) -> tuple[int, int] | None:
    """Make one cycle of the two through a and c, which touch, if some b and d allow it. Returns those."""
    for b, d in product(next_to[a], next_to[c]):
        if d in neighbours[b] if len(neighbours[b]) < len(neighbours[d]) else b in neighbours[d]:
            _change(next_to, [(a, b), (c, d)], [(a, c), (b, d)])
            return b, d
    return None


class Patcher:
    def __init__(
        self,
        neighbours: Neighbours,
        order: Sequence[int],
        two_coloured: bool,
        effort: Effort,
        spread: int = 3,
    ) -> None:
        """With two colours, a vertex that no alternating path can mend proves that there is no cover.

        The first cover prefers moves to vertices early in `order`, each shifted by up to `spread` places.
        """
        self._spread = spread
        self._neighbours = neighbours
        self._order = order
        self._two_coloured = two_coloured
        self._effort = effort
        self._next_to: list[list[int]] = []

    def search(self, rounds: int) -> Neighbours | None:
        """Each vertex's two neighbours on a cycle, or None after `rounds`. The next call carries on."""
        if not self._next_to and not self._cover():
            self._next_to = []
            return None
        for _ in range(rounds):
            strays = self._join()
            if not strays:
                return self._next_to
            for moves in strays:
                self._shake(*self._effort.random.choice(moves))
        return None

    @property
    def cover(self) -> Neighbours:
        """The circuits so far, as each vertex's two neighbours. With two colours, any search leaves some."""
        return self._next_to

    def _cover(self) -> bool:
        neighbours, chance = self._neighbours, self._effort.random.random
        next_to = self._next_to = [[] for _ in neighbours]
        rank = [0.0] * len(neighbours)
        for place, v in enumerate(self._order):
            rank[v] = place + self._spread * chance()
        for v in [v for v, around in enumerate(neighbours) if len(around) == 2][::-1] + list(self._order):
            self._effort.check_clock()
            if (need := 2 - len(next_to[v])) > 0:
                free = [u for u in neighbours[v] if len(next_to[u]) < 2 and u not in next_to[v]]
                for u in sorted(free, key=rank.__getitem__)[:need]:
                    next_to[v].append(u)
                    next_to[u].append(v)
        short = [v for v in reversed(self._order) if len(next_to[v]) < 2]
        failures = 0
        while short:
            v = short[-1]
            if len(next_to[v]) == 2:
                short.pop()
            elif self._mend(v, len(neighbours)):
                failures = 0
            elif self._two_coloured:
                raise NoTour("the squares cannot all be given their two moves, even in separate circuits")
            elif (failures := failures + 1) > _MAX_FAILURES:
                return False
            else:
                short += self._pass_on(v)
        return True

    def _pass_on(self, v: int) -> list[int]:
        """An odd cycle can hide the way to mend `v`, so let it take a move from a vertex that is returned."""
        next_to = self._next_to
        steals = [(u, w) for u in self._neighbours[v] if u not in next_to[v] for w in next_to[u]]
        steals = [(u, w) for u, w in steals if len(self._neighbours[w]) > 2]
        if not steals:
            return []
        u, w = self._effort.random.choice(steals)
        _change(self._next_to, [(u, w)], [(v, u)])
        return [w]

    def _mend(self, source: int, reach: int, keep: tuple[int, ...] = ()) -> bool:
        """Give `source` another move, along a shortest path of moves that are in turn added and removed."""
        self._effort.check_clock()
        neighbours, next_to = self._neighbours, self._next_to
        came = {source: (source, source)}
        queue = [source]
        for v in queue:
            if len(queue) > reach:
                return False
            # The apex can touch the whole board: a short search cannot afford it, and
            # among odd cycles it draws every path through itself twice.
            if v != source and len(neighbours[v]) > _CROWD and (keep or not self._two_coloured):
                continue
            for u in neighbours[v]:
                if u in next_to[v]:
                    continue
                if len(next_to[u]) + (u == source) < 2 and self._apply(came, v, u):
                    return True
                for w in next_to[u]:
                    if w not in came and not (u in keep and w in keep):
                        came[w] = (v, u)
                        queue.append(w)
        return False

    def _apply(self, came: dict[int, tuple[int, int]], v: int, u: int) -> bool:
        """Apply the path that ends by adding v-u, unless an odd cycle has made it use a move twice."""
        added, removed = [(v, u)], []
        while came[v][0] != v:
            removed.append((v, came[v][1]))
            added.append(came[v])
            v = came[v][0]
        if len(set(map(frozenset, added + removed))) < len(added) + len(removed):
            return False
        _change(self._next_to, removed, added)
        return True

    def _join(self) -> list[list[tuple[int, int]]]:
        """Join the cycles that can be joined. Returns the moves that leave each one left but the longest."""
        self._effort.check_clock()
        neighbours, next_to = self._neighbours, self._next_to
        cycles: list[list[int]] = []
        label = [-1] * len(next_to)
        for first in range(len(next_to)):
            if label[first] < 0:
                cycles.append(trace(next_to, first, next_to[first][0]))
                for v in cycles[-1]:
                    label[v] = len(cycles) - 1
        groups = Groups(len(cycles))
        root = groups.root
        longest = max(range(len(cycles)), key=lambda index: len(cycles[index]))
        pending = [index for index in range(len(cycles)) if index != longest]
        while True:
            before = groups.count
            exits: dict[int, list[tuple[int, int]]] = {}
            for index in pending:
                self._effort.check_clock()
                for v in cycles[index]:
                    if (own := root(index)) == root(longest):
                        break
                    for u in neighbours[v]:
                        if label[u] != index and root(label[u]) != own:
                            if exchange(neighbours, next_to, v, u):
                                groups.unite(index, label[u])
                                own = root(index)
                            else:
                                exits.setdefault(own, []).append((v, u))
            if groups.count in (1, before):
                return list(exits.values()) if groups.count > 1 else []
            pending = [index for index in pending if root(index) != root(longest)]

    def _shake(self, v: int, u: int) -> None:
        next_to, random = self._next_to, self._effort.random
        if u in next_to[v]:
            return
        a, b = random.choice(next_to[v]), random.choice(next_to[u])
        removed = [(v, a), (u, b)]
        _change(self._next_to, removed, [(v, u)])
        if not self._mend(a, _SHAKE_REACH, keep=(v, u)):
            _change(self._next_to, [(v, u)], removed)
