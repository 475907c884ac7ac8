"""A tour that one symmetry fixes, from a search of the board folded by it; or the reason that there is none.

The folded board has a vertex for each orbit of squares. A symmetry that keeps a closed tour's direction folds
it to a cycle, which must come back to another square of its first orbit. One that reverses a tour folds it
to a path from a *pole*: a square that stays in place, or a move that is turned round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from tour_engine.errors import NoTour
from tour_engine.finding.auto import Solver
from tour_engine.finding.effort import Effort
from tour_engine.finding.forcing import Moves, avoiding, solutions, solve_with
from tour_engine.finding.goal import Goal
from tour_engine.finding.obstacles import examine
from tour_engine.finding.task import Task
from tour_engine.model.fixing import Tours
from tour_engine.model.graph import Graph
from tour_engine.model.groups import powers

_WORTH_A_SHORT_CUT = 2000
"""Squares. Past this, a second search for a cycle that unfolds would take a noticeable time."""


class Folded:
    """`image` has order 2 or 4, and keeps the goal's moves to make and to avoid."""

    def __init__(self, goal: Goal, image: Tours, through: Moves, avoid: Moves) -> None:
        self._goal, self._image, self._through = goal, image.tolist(), through
        self._task, self._colours = examine(avoiding(goal.task(), avoid))
        self._powers = powers(tuple(self._image))
        self._held = [v for v in range(goal.size) if any(power[v] == v for power in self._powers[1:])]
        self._orbit, self._firsts = [-1] * goal.size, list[int]()
        for v in self._task.order or range(goal.size):
            if self._orbit[v] < 0:
                for power in self._powers:
                    self._orbit[power[v]] = len(self._firsts)
                self._firsts.append(v)

    def turned(self, solver: Solver, effort: Effort) -> list[int]:
        """A closed tour whose direction the symmetry keeps."""
        steps, colours = self._goal.size // len(self._powers), self._colours
        if self._held:
            raise NoTour(f"it would move every square along the tour, but it leaves {self._names()} in place")
        if colours and (swaps := colours[0] != colours[self._image[0]]) != steps % 2:
            does = ("keeps", "swaps")
            raise NoTour(
                f"it would move the tour on by {steps} steps, which {does[steps % 2]} the colours, "
                f"but it {does[swaps]} them"
            )
        through = self._folded_moves(None)
        for walk in self._cycles(solver, effort, through) if steps > 2 else [list(range(steps))]:
            for step in range(1, len(self._powers), 2):
                if arc := self._arc([*walk, walk[0]], self._powers[step][self._firsts[walk[0]]]):
                    return [power[v] for power in powers(self._powers[step]) for v in arc[:-1]]
        raise NoTour("every cycle of the folded board unfolds to separate circuits")

    def mirrored(self, solver: Solver, effort: Effort) -> list[int]:
        """A tour that the symmetry reverses."""
        goal, image, apex = self._goal, self._image, len(self._firsts)
        closed, held = goal.kind == "closed", [self._orbit[v] for v in self._held]
        if len(self._powers) > 2:
            raise NoTour("it would reverse the tour, so that doing it twice would move no square")
        if len(held) > 1 + closed:
            most = "two squares" if closed else "the middle square"
            raise NoTour(f"it would reverse the tour and leave at most {most} in place, not {self._names()}")
        turned = [a for a, v in enumerate(self._firsts) if image[v] in self._task.neighbours[v]]
        poles = 1 + closed - len(held)
        if len(turned) < poles:
            same = self._colours and self._colours[0] == self._colours[image[0]]
            why = "each square has the colour of its image" if same else "too few squares touch their images"
            raise NoTour(f"it would reverse the tour and so turn a move round, but {why}")
        task, ends = self._folded(turned if poles else None), [*held, apex]
        if not closed:
            lasts = [a for a, v in enumerate(self._firsts) if goal.allows(v, image[v]) and a not in held]
            task = replace(task, start=ends[0], ends=lasts)
        elif held:
            task = replace(task, start=ends[0], ends=ends[1:2])
        through = self._folded_moves(apex if poles else None)
        walk = next(_in_words(solutions(solver, task, effort, through, ())))
        at = walk.index(apex) if poles else len(walk)
        arc = self._arc(walk[at + 1 :] + walk[:at], None)
        if arc is None:
            raise NoTour("the moves that it must make close a short circuit")
        return [image[v] for v in reversed(arc) if image[v] != v] + arc

    def _names(self) -> str:
        return ", ".join(map(self._goal.name, self._held[:3])) + " and more" * (len(self._held) > 3)

    def _folded(self, beside_apex: Sequence[int] | None = None) -> Task:
        orbit, around, apex = self._orbit, self._task.neighbours, len(self._firsts)
        neighbours = [tuple({orbit[u] for u in around[v]} - {a}) for a, v in enumerate(self._firsts)]
        if beside_apex is not None:
            for a in beside_apex:
                neighbours[a] += (apex,)
            neighbours.append(tuple(beside_apex))
        return Task(
            neighbours, name=lambda a: self._goal.name(self._firsts[a]) if a < apex else "the middle move"
        )

    def _folded_moves(self, apex: int | None) -> Moves:
        pairs = [(self._orbit[u], self._orbit[v]) for u, v in self._through]
        if apex is None and len(self._firsts) > 1 and any(a == b for a, b in pairs):
            raise NoTour("a move that it must make joins a square to its own image")
        return Graph.of(0, ((a, apex if a == b and apex is not None else b) for a, b in pairs)).edges

    def _cycles(self, solver: Solver, effort: Effort, through: Moves) -> Iterator[list[int]]:
        """Half of all cycles unfold, but one with a move that can be made on either sheet always does."""
        task, orbit, around = self._folded(), self._orbit, self._task.neighbours
        doubles = (
            (a, orbit[u])
            for a, v in enumerate(self._firsts)
            for u in around[v]
            if orbit[u] > a and self._image[u] in around[v]
        )
        for double in islice(doubles, self._goal.size > _WORTH_A_SHORT_CUT and not through):
            try:
                yield solve_with(solver, task, effort, [double], ())
            except NoTour:
                break
        yield from _in_words(solutions(solver, task, effort, through, ()))

    def _arc(self, walk: list[int], last: int | None) -> list[int] | None:
        """Squares of these orbits, a move apart, that make the moves to make and end on `last` if given."""
        required = {frozenset((self._orbit[u], self._orbit[v])) for u, v in self._through}
        must = set(map(frozenset, self._through))
        # A cycle through two orbits steps between them twice, and one required move settles only the first.
        twice = len(walk) == 3 and walk[0] == walk[-1] and len(must) <= len(self._powers)
        came = [{self._firsts[walk[0]]: -1}]  # for each step and square, the square before it
        for a, b in pairwise(walk):
            free = frozenset((a, b)) not in required or (twice and len(came) == 2)
            moves = ((v, u) for v in came[-1] for u in self._task.neighbours[v] if self._orbit[u] == b)
            came.append({u: v for v, u in moves if free or frozenset((u, v)) in must})
        for end in came[-1] if last is None else came[-1].keys() & {last}:
            arc = [end]
            for before in came[:0:-1]:
                arc.append(before[arc[-1]])
            made = {
                frozenset((power[u], power[v]))
                for power in self._powers * bool(must)
                for u, v in pairwise(arc)
            }
            if all(
                move in made or (last is None and len({self._orbit[v] for v in move}) == 1) for move in must
            ):
                return arc[::-1]
        return None


def _in_words(found: Iterator[list[int]]) -> Iterator[list[int]]:
    try:
        first = next(found)
    except NoTour as proof:
        raise NoTour(f"on the board folded by it, {proof}") from None
    return chain([first], found)
