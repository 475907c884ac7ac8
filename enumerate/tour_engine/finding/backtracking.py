"""Exact search for a cycle through every vertex, by deciding moves one at a time.

The chosen moves always form disjoint paths. After each decision three rules run until none applies: a vertex
with just enough moves left takes them all, a vertex with two chosen moves loses its others, and the move that
would close a path too early is dropped. A corner of the chessboard, with two moves, is settled before any
choice. The search branches at the end of a path with the fewest moves left: first with a move, then without.
"""

from collections.abc import Callable

from tour_engine.errors import NoTour
from tour_engine.finding.effort import Effort
from tour_engine.model.graph import Neighbours


class Backtracker:
    def __init__(self, neighbours: Neighbours, effort: Effort) -> None:
        self.choices = self.dead_ends = 0
        self.watch: Callable[[int, int, bool], None] | None = None
        """Hears of each move that is tried or ruled out, once its consequences are drawn."""
        self._effort = effort
        self._size = len(neighbours)
        self._open = [set(around) for around in neighbours]
        self._next_to: list[list[int]] = [[] for _ in neighbours]
        self._mate = list(range(self._size))  # for the end of a path, its other end
        self._tips: set[int] = set()
        self._chosen = 0
        self._trail: list[tuple[int, int, int, int]] = []  # a move, and the mates it had or -1 if dropped
        if not self._settle(list(range(self._size))):
            raise NoTour("the moves that are forced, square after square, contradict each other")
        self._trail.clear()

    def search(self, budget: int) -> Neighbours | None:
        """Each vertex's two neighbours on a cycle, or None once `budget` units of work are spent.

        Every call starts afresh, with other luck.
        """
        self._undo(0)
        branches: list[tuple[int, int, int]] = []
        while self._chosen < self._size:
            budget -= 10 + len(self._tips)
            if budget < 0:
                return None
            self.choices += 1
            self._effort.check_clock()
            v, u = self._pick()
            branches.append((len(self._trail), v, u))
            touched: list[int] = []
            alive = self._take(v, u, touched) and self._settle(touched)
            if self.watch and alive:
                self.watch(v, u, True)
            while not alive:
                self.dead_ends += 1
                if not branches:
                    raise NoTour("an exhaustive search has ruled out every possibility")
                mark, v, u = branches.pop()
                self._undo(mark)
                self._drop(v, u)
                alive = self._settle([v, u])
                if alive and self._size <= 400:
                    budget -= self._size // 4
                    alive = self._connected()
                if self.watch and alive:
                    self.watch(v, u, False)
        return self._next_to

    @property
    def moves(self) -> list[tuple[int, int]]:
        return [(v, u) for v, around in enumerate(self._next_to) for u in around if v < u]

    def _pick(self) -> tuple[int, int]:
        options, chance = self._open, self._effort.random.random
        v = min(self._tips or range(self._size), key=lambda v: len(options[v]) + chance())
        return v, min(options[v], key=lambda u: len(options[u]) + len(self._next_to[u]) + 2 * chance())

    def _settle(self, touched: list[int]) -> bool:
        while touched:
            v = touched.pop()
            options, need = self._open[v], 2 - len(self._next_to[v])
            if len(options) < need:
                return False
            if need == 0:
                touched.extend(options)
                for u in list(options):
                    self._drop(v, u)
            elif len(options) == need and not self._take(v, next(iter(options)), touched):
                return False
        return True

    def _take(self, v: int, u: int, touched: list[int]) -> bool:
        next_to, mate = self._next_to, self._mate
        if len(next_to[u]) == 2:
            return False
        a, b = mate[v], mate[u]
        self._open[v].remove(u)
        self._open[u].remove(v)
        next_to[v].append(u)
        next_to[u].append(v)
        self._trail.append((v, u, a, b))
        self._tips ^= {v, u}
        self._chosen += 1
        mate[a], mate[b] = b, a
        if self._chosen < self._size - 1 and b in self._open[a]:
            self._drop(a, b)
            touched += (a, b)
        touched += (v, u)
        return True

    def _drop(self, v: int, u: int) -> None:
        self._open[v].remove(u)
        self._open[u].remove(v)
        self._trail.append((v, u, -1, -1))

    def _undo(self, mark: int) -> None:
        while len(self._trail) > mark:
            v, u, a, b = self._trail.pop()
            self._open[v].add(u)
            self._open[u].add(v)
            if a >= 0:
                self._next_to[v].pop()
                self._next_to[u].pop()
                self._tips ^= {v, u}
                self._chosen -= 1
                self._mate[a], self._mate[b] = v, u

    def _connected(self) -> bool:
        """Whether the undecided moves and the paths so far still hold the unfinished vertices together."""
        unfinished = {v for v, options in enumerate(self._open) if options}
        queue = [unfinished.pop()] if unfinished else []
        for v in queue:
            reached = unfinished & (self._open[v] | {self._mate[v]})
            unfinished -= reached
            queue += reached
        return not unfinished
