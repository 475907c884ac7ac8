"""The ways in which symmetries can fix a tour, and sums over tours by the way that they are fixed.

The symmetries that fix a closed tour move it along itself or reverse it, as those of a regular polygon do.
An open tour can only be reversed. Folding counts the tours that *at least* some symmetries fix. Inclusion and
exclusion (Moebius inversion) turns those counts into any sum over the symmetries that *exactly* fix a tour.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from tour_engine.errors import BadInput
from tour_engine.model.graph import Permutation
from tour_engine.model.groups import Group, after, conjugate, powers
from tour_engine.model.problem import Kind, Symmetric


class Action(NamedTuple):
    """A subgroup: its `turns`, the identity among them, keep a tour's direction, and its `mirrors` do not."""

    turns: frozenset[Permutation]
    mirrors: frozenset[Permutation] = frozenset()

    @property
    def members(self) -> frozenset[Permutation]:
        return self.turns | self.mirrors

    def conjugate(self, by: Permutation) -> "Action":
        return Action(*(frozenset(conjugate(image, by) for image in images) for images in self))

    def satisfies(self, wanted: Symmetric) -> bool:
        """Whether a tour that exactly these symmetries fix is wanted."""
        if wanted.image is None:
            return (len(self.members) > 1) == (wanted.rule == "any")
        return wanted.image in self.members and wanted.allows(wanted.image in self.mirrors)


def actions_of(image: Permutation, kind: Kind) -> list[Action]:
    """The ways in which one symmetry, not the identity, can fix a tour."""
    cycle = powers(image)
    if len(cycle) not in (2, 4):
        raise BadInput("symmetric and distinct tours need symmetries of order 2 or 4, as a board's are")
    turning = [Action(frozenset(cycle))] if kind == "closed" else []
    return turning + [Action(frozenset(cycle[:1]), frozenset(cycle[1:]))] * (len(cycle) == 2)


def all_actions(group: Group, kind: Kind) -> list[Action]:
    """Each once, smaller subgroups first, in an order that depends only on the group's."""
    found = [Action(frozenset(group[:1]))]
    found += [action for image in group[1:] for action in actions_of(image, kind)]
    involutions = [image for image in group[1:] if after(image, image) == group[0]]
    for turns in [action.turns for action in found if len(action.turns) > 1]:
        for mirror in involutions:
            mirrors = frozenset(after(mirror, turn) for turn in turns)
            if mirror not in turns and mirrors.issubset(involutions):
                found.append(Action(turns, mirrors))
    return sorted(dict.fromkeys(found), key=lambda action: len(action.members))


def inverted(group: Group, kind: Kind, worth: Callable[[Action], Fraction]) -> dict[Action, Fraction]:
    """Weights for the tours with at least each action, which make a tour count the `worth` of its own."""
    weights: dict[Action, Fraction] = {}
    for action in all_actions(group, kind):
        lesser = (w for other, w in weights.items() if all(map(frozenset.issubset, other, action)))
        if weight := worth(action) - sum(lesser):
            weights[action] = weight
    return weights


def without_conjugates(weights: dict[Action, Fraction], group: Group) -> dict[Action, Fraction]:
    """Conjugate actions have equally many tours, so the first can stand for all."""
    merged: dict[Action, Fraction] = {}
    for action, weight in weights.items():
        first = next((other for by in group if (other := action.conjugate(by)) in merged), action)
        merged[first] = merged.get(first, 0) + weight
    return merged
