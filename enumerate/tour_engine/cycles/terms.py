"""A term of the sum, and what its cycles mean on the board, which tables and samples need."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from tour_engine.cycles.multigraph import Cycles
from tour_engine.model.graph import Edge, Permutation, forcing
from tour_engine.model.groups import Group

Moves = frozenset[Edge]
"""Edges of the problem's graph."""


class Hop(NamedTuple):
    """An edge of a term's graph, and the moves that a tour makes if its cycle takes this edge."""

    u: int
    v: int
    moves: Moves = frozenset()


@dataclass(frozen=True)
class Term:
    """`weight` times the number of `cycles`, or `weight` itself where there is nothing left to count.

    `moves` goes by the edges of `cycles`. Without cycles, `tours` spells out what the term counts; the
    tour of a single vertex v among others is the move (v, v).
    """

    weight: Fraction
    cycles: Cycles | None
    moves: Sequence[Moves] = ()
    tours: Sequence[Moves] = ()
    shares: Mapping[Edge, Fraction] = field(default_factory=dict)
    """Where tours are cut from cycles: the share of them that still have a move which their cycle has."""
    folded_by: frozenset[Permutation] = frozenset()
    """A whole subgroup, or nothing."""
    ends: Mapping[int, int] = field(default_factory=dict)
    """The edges that make a tour end on a vertex, each with that vertex. A folded term has none."""

    def times(self, factor: Fraction | int) -> "Term":
        return replace(self, weight=self.weight * factor)


def cycles_term(
    size: int,
    hops: Sequence[Hop],
    through: Collection[Edge],
    *,
    squares: Iterable[tuple[int, ...]],
    apexes: tuple[int, ...] = (),
    odd: frozenset[int] | None = None,
    group: Group = (),
    optional: Iterable[int] = (),
) -> list[Term]:
    """The cycles of these hops that make the moves `through`; no term if one of those has no hop."""
    if not set(through) <= {move for hop in hops for move in hop.moves}:
        return []
    hops, beside = list(hops), dict[Edge, int]()
    for index, (u, v, moves) in enumerate(tuple(hops)):
        if not moves.isdisjoint(through):
            beside |= {(u, v): size, (v, u): size + 1}
            first, *others = forcing(u, v, size)
            hops[index] = Hop(*first, moves)
            hops += [Hop(*edge) for edge in others]
            size += 2
    group = tuple((*image, *(beside[image[u], image[v]] for u, v in beside)) for image in group)
    cycles = Cycles(
        size, tuple((u, v) for u, v, _ in hops), apexes, odd, group, tuple(squares), frozenset(optional)
    )
    return [Term(Fraction(1), cycles, [hop.moves for hop in hops])]
