"""Burnside's congruence, which tests a long count's last bits.

The tours, plus those that each other symmetry fixes, are the number of symmetries times the number of
classes. The fixed tours are few, and quick to count.
"""

from dataclasses import replace
from fractions import Fraction

from tour_engine.cycles.actions import Action, inverted
from tour_engine.cycles.reduction import weighted_terms
from tour_engine.cycles.terms import Term
from tour_engine.model.groups import conjugate, powers
from tour_engine.model.problem import Problem


def congruence(problem: Problem) -> tuple[list[Term], int]:
    """Terms whose sum with the problem's count is a multiple of a modulus, which may be no more than 1."""
    wanted, group = problem.symmetric, problem.group
    is_plain = problem.is_whole_and_two_way and not (problem.distinct or problem.where)
    if not is_plain or problem.graph.size < 3 or (wanted and wanted.rule == "any"):
        return [], 1
    numbered = problem.start is not None or problem.end is not None  # No symmetry fixes a numbered tour.
    # Only the symmetries that keep the wanted tours take part, and those that fix them all count as one.
    own = powers(wanted.image) if wanted and wanted.image else group[:1]
    keeping = {by for by in group if all(conjugate(image, by) in own for image in own)}

    def others(action: Action) -> Fraction:
        is_wanted = wanted is None or action.satisfies(wanted)
        return Fraction(len(action.members & keeping), len(own)) - 1 if is_wanted else Fraction(0)

    modulus = (2 if problem.directed and not numbered else 1) * len(keeping) // len(own)
    if numbered or modulus == 1:
        return [], modulus
    return weighted_terms(replace(problem, scores=(), by=()), inverted(group, problem.kind, others)), modulus
