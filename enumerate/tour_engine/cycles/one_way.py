"""The tours of a one-way graph, as the cycles of an undirected one.

Each node becomes a path of three vertices. Its arcs enter at the first and leave from the last, and a cycle
must take the whole path, since the middle vertex has no other edges.
"""

from collections.abc import Iterable

from tour_engine.cycles.terms import Hop, Term, cycles_term
from tour_engine.errors import TooLarge
from tour_engine.model.graph import Edge
from tour_engine.model.problem import Problem


def one_way_terms(problem: Problem) -> list[Term]:
    """For a graph of at least two nodes."""
    if problem.lengths or problem.through or problem.is_scored:
        raise TooLarge("the frontier engine counts only all the whole tours of a one-way graph")
    size, start, end = problem.graph.size, problem.start, problem.end
    firsts, lasts = (range(size) if v is None else [v] for v in (start, end))
    if problem.kind == "closed":
        if size < 3 or None in (start, end):
            return cycles_term(3 * size, _hops(problem), (), squares=zip(range(size))) * (size > 2)
        return _paths(problem, firsts, lasts) * ((end, start) in problem.usable_arcs)
    found = _paths(problem, firsts, lasts)
    for last, first in problem.arcs or () if problem.kind == "unclosable" else ():
        if first in firsts and last in lasts:
            found += [term.times(-1) for term in _paths(problem, [first], [last])]
    return found


def _hops(problem: Problem) -> list[Hop]:
    size = problem.graph.size
    inside = (Hop(v, size + v) for v in range(2 * size))
    return [*inside, *_arcs(size, problem.usable_arcs)]


def _arcs(size: int, arcs: Iterable[Edge]) -> list[Hop]:
    return [Hop(b, 2 * size + a) for a, b in arcs]


def _paths(problem: Problem, firsts: Iterable[int], lasts: Iterable[int]) -> list[Term]:
    """The apex is such a node too."""
    size = problem.graph.size
    before, behind, middle = range(3 * size, 3 * size + 3)
    hops = [*_hops(problem), Hop(before, middle), Hop(behind, middle)]
    hops += [*(Hop(v, before) for v in firsts), *(Hop(2 * size + v, behind) for v in lasts)]
    return cycles_term(middle + 1, hops, (), squares=zip(range(size)), apexes=(before, behind))
