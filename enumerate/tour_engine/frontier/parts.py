"""A term together with what its cycles mean on the board, which tables and samples need."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from tour_engine.frontier.cycles import Cycles, Term
from tour_engine.graph import Edge, Permutation
from tour_engine.groups import Group

Moves = frozenset[Edge]
"""Edges of the problem's graph."""


class Link(NamedTuple):
    """An edge of a term's graph, and the moves that a tour makes if its cycle takes this edge."""

    u: int
    v: int
    moves: Moves = frozenset()


@dataclass(frozen=True)
class Part:
    """`moves` goes by the edges of `cycles`. Without cycles, `tours` spells out what the part counts."""

    weight: Fraction
    cycles: Cycles | None
    moves: Sequence[Moves] = ()
    tours: Sequence[Moves] = ()
    shares: Mapping[Edge, Fraction] = field(default_factory=dict)
    """Where tours are cut from cycles: the share of them that still have a move which their cycle has."""
    folded_by: frozenset[Permutation] = frozenset()
    """A whole subgroup, or nothing."""

    @property
    def term(self) -> Term:
        return Term(self.weight, self.cycles)

    def times(self, factor: Fraction | int) -> "Part":
        return replace(self, weight=self.weight * factor)


def cycles_part(
    size: int,
    links: Sequence[Link],
    through: Collection[Edge],
    *,
    squares: Iterable[tuple[int, ...]],
    apexes: tuple[int, ...] = (),
    odd: frozenset[int] | None = None,
    group: Group = (),
) -> list[Part]:
    """The cycles of these links that make the moves `through`; no part if one of those has no link.

    A link is forced by putting two new vertices on it. One would do, but two keep the colours alternating.
    """
    if not set(through) <= {move for link in links for move in link.moves}:
        return []
    links, beside = list(links), dict[Edge, int]()
    for index, (u, v, moves) in enumerate(tuple(links)):
        if not moves.isdisjoint(through):
            beside |= {(u, v): size, (v, u): size + 1}
            links[index] = Link(u, size, moves)
            links += [Link(size, size + 1), Link(v, size + 1)]
            size += 2
    group = tuple((*image, *(beside[image[u], image[v]] for u, v in beside)) for image in group)
    cycles = Cycles(size, tuple((u, v) for u, v, _ in links), apexes, odd, group, tuple(squares))
    return [Part(Fraction(1), cycles, [link.moves for link in links])]
