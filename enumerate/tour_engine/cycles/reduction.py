"""Every problem as a weighted sum of cycle counts. docs/how-it-works/reductions.md has the whole table.

An open tour is a cycle through one more vertex, the apex, which touches every square that may be an end.
Unclosable tours are the open ones less those cut from closed ones. Symmetric tours are cycles of a folded
graph. Distinct tours are, by Burnside's lemma, the average over the symmetries of the tours that each fixes.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from tour_engine.cycles.actions import Action, actions_of, inverted, without_conjugates
from tour_engine.cycles.folding import folded_terms, without_parity
from tour_engine.cycles.one_way import one_way_terms
from tour_engine.cycles.terms import Hop, Term, cycles_term
from tour_engine.model.graph import Graph
from tour_engine.model.groups import colours_allow_turn
from tour_engine.model.problem import Problem, Symmetric


def terms(problem: Problem) -> list[Term]:
    """Stored plans have a layout for each term, so a question's terms and their order must never change."""
    if problem.symmetric:
        return _symmetric_terms(problem, problem.symmetric)
    found = _plain_terms(problem)
    if problem.distinct:
        found = [term.times(Fraction(1, len(problem.group))) for term in found + _fixed_terms(problem)]
    return _possible(found)


def _fixed_terms(problem: Problem) -> list[Term]:
    """The undirected tours that each symmetry other than the identity fixes."""
    actions = [action for image in problem.group[1:] for action in actions_of(image, problem.kind)]
    return [term for action in actions for term in folded_terms(problem, action)]


def weighted_terms(problem: Problem, weights: Mapping[Action, Fraction]) -> list[Term]:
    """The tours, directed if the problem's are, that have at least each action."""
    found, graph = [], problem.usable
    for action, weight in weights.items():
        if len(action.members) == 1:
            found += [term.times(weight) for term in _plain_terms(problem)]
        elif graph.connected and all(colours_allow_turn(graph, turn) for turn in action.turns):
            weight *= 1 + problem.directed
            found += [without_parity(term, graph).times(weight) for term in folded_terms(problem, action)]
    return [term for term in _possible(found) if term.weight]


def _possible(found: list[Term]) -> list[Term]:
    return [term for term in found if term.cycles is None or not term.cycles.plainly_none]


def _symmetric_terms(problem: Problem, wanted: Symmetric) -> list[Term]:
    group = problem.group

    def worth(action: Action) -> Fraction:
        """What one tour counts for. A class is shared out among its tours."""
        if not problem.distinct:
            return Fraction(action.satisfies(wanted))
        in_class = any(action.conjugate(by).satisfies(wanted) for by in group)
        return Fraction(in_class * len(action.members), len(group))

    weights = inverted(group, problem.kind, worth)
    return weighted_terms(problem, without_conjugates(weights, group) if problem.distinct else weights)


def _plain_terms(problem: Problem) -> list[Term]:
    """Without regard to `distinct` and `symmetric`. The tours' own cycles come first, then those to subtract.

    The graph's vertices keep their numbers; what is added comes after them.
    """
    graph, kind = problem.usable, problem.kind
    ends = [v for v in (problem.start, problem.end) if v is not None]
    if graph.size == 1 and kind != "closed" and not problem.lengths:
        return [Term(Fraction(1), None, tours=[frozenset()])]
    if problem.arcs is not None:
        return one_way_terms(problem)
    if not problem.lengths and (not graph.connected or (graph.size < 3 and kind != "open")):
        return []
    if len(ends) == 2:
        return _between(problem, ends)
    directions = 2 if problem.directed else 1
    if kind == "closed":
        return [term.times(directions) for term in _cycles(problem)]
    found = _paths(problem, ends) + (_closable(problem, ends) if kind == "unclosable" else [])
    return [term.times(1 if ends else directions) for term in found] + _single_vertices(problem, ends)


def _single_vertices(problem: Problem, ends: list[int]) -> list[Term]:
    tours = [frozenset([(v, v)]) for v in ends or range(problem.graph.size)]
    wanted = problem.lengths and problem.lengths[0] == 1 and not problem.through
    return [Term(Fraction(len(tours)), None, tours=tours)] if wanted else []


def _between(problem: Problem, ends: list[int]) -> list[Term]:
    u, v = ends
    if problem.kind != "closed":
        return _paths(problem, ends) if problem.kind == "open" or v not in problem.graph.neighbours[u] else []
    # The apex stands in for the move back to the start.
    return _paths(problem, ends, closing=True) if v in problem.usable.neighbours[u] else []


def _closable(problem: Problem, ends: list[int]) -> list[Term]:
    """Minus the open tours whose ends are a move apart, with a fixed end or else undirected.

    If that move may be made, the tour is a cycle cut at a move that it need not make. But the cycle's scores
    and length are not the tour's, so with those each pair of ends has a term.
    """
    near = [edge for edge in problem.graph.edges if not ends or ends[0] in edge]
    through, avoid = set(problem.through).intersection(near), sorted(set(problem.avoid).intersection(near))
    cuts, found = (2 if ends else problem.graph.size) - len(through), []
    if problem.is_scored or problem.lengths:
        avoid = near
    elif cuts > 0:
        shares = {edge: 1 - Fraction(1, cuts) for edge in near if edge not in through}
        found += [replace(term.times(-cuts), shares=shares) for term in _cycles(problem)]
    for u, v in avoid:
        found += [term.times(-1) for term in _paths(replace(problem, start=u, end=v, symmetric=None), [u, v])]
    return found


def _hops(graph: Graph) -> list[Hop]:
    return [Hop(*edge, frozenset([edge])) for edge in graph.edges]


def _cycles(problem: Problem) -> list[Term]:
    size, hops = problem.graph.size, _hops(problem.usable)
    group = problem.keeping_scores(problem.group if problem.lengths else problem.symmetries)
    optional = set(range(size)) - {problem.start, problem.end} if problem.lengths else ()
    return cycles_term(size, hops, problem.through, squares=zip(range(size)), group=group, optional=optional)


def _paths(problem: Problem, ends: list[int], *, closing: bool = False) -> list[Term]:
    graph = problem.usable
    hops, through = _hops(graph), set(problem.through)
    apex, size, back = graph.size, graph.size + 1, (min(ends, default=0), max(ends, default=0))
    if closing and problem.lengths:  # One move there and back is no cycle.
        hops = [hop for hop in hops if hop[:2] != back]
    if len(ends) == 1:
        # A vertex of degree 2 between them forces the apex's edge to the fixed end.
        hops += [Hop(v, apex) for v in _possible_ends(problem, ends[0])]
        hops += [Hop(ends[0], size), Hop(apex, size)]
        size += 1
    else:
        hops += [Hop(v, apex) for v in ends or _possible_ends(problem, None)]
    if closing:
        hops[-1] = hops[-1]._replace(moves=frozenset([back]))
        through.discard(back)
    group = tuple((*image, *range(apex, size)) for image in problem.keeping_scores(problem.group))
    optional = range(apex) if problem.lengths else ()
    found = cycles_term(
        size, hops, through, squares=zip(range(apex)), apexes=(apex,), group=group, optional=optional
    )
    last = {edge: hop.u for edge, hop in enumerate(hops) if hop.u < apex <= hop.v}
    return [replace(term, ends=last) for term in found]


def _possible_ends(problem: Problem, start: int | None) -> list[int]:
    """Where the colours let a path end: on the commoner colour, or else not on the start's."""
    graph = problem.usable
    others = [v for v in range(graph.size) if v != start and (graph.neighbours[v] or not problem.lengths)]
    if (colours := graph.colours) is None or problem.lengths:
        return others
    surplus = 2 * sum(colours) - graph.size
    if surplus == 0:
        return [v for v in others if start is None or colours[v] != colours[start]]
    if abs(surplus) > 1 or (start is not None and colours[start] != (surplus > 0)):
        return []
    return [v for v in others if colours[v] == (surplus > 0)]
