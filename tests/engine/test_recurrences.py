"""Fitting recurrences, and a strip's terms modulo a prime."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strategies import total
from tour_engine.frontier import make_strip_plan
from tour_engine.frontier.strips.modular import ResiduePlan
from tour_engine.model.board import Board
from tour_engine.recurrences import Fit, fit_exactly, fit_modulo, growth


def unrolled(first, coefficients, count):
    terms = list(first)
    while len(terms) < count:
        terms.append(sum(c * term for c, term in zip(coefficients, reversed(terms), strict=False)))
    return terms


@given(
    st.lists(st.integers(-9, 9), min_size=1, max_size=8), st.lists(st.integers(-(2**80), 2**80), max_size=5)
)
def test_a_fit_predicts_terms_that_it_never_saw(first, coefficients):
    terms = unrolled(first, coefficients, 150)
    fit = fit_exactly(terms[:120])
    assert fit.order <= len(coefficients)
    assert unrolled(terms[: fit.start], [-c for c in fit.denominator[1:]], 150) == terms


def test_fibonacci_after_a_stray_term():
    terms = [7, *unrolled([0, 1], [1, 1], 119)]
    assert fit_exactly(terms) == Fit((7, -7, -6), (1, -1, -1), 3)
    assert fit_modulo(terms, 5) == Fit((2, 3, 4), (1, 4, 4), 3)
    assert growth(fit_exactly(terms)) == pytest.approx((1 + 5**0.5) / 2, rel=1e-15)


@pytest.mark.parametrize("error", [1, 2**61 - 1])
def test_one_wrong_term_at_the_end_spoils_a_fit(error):
    terms = unrolled([0, 1], [1, 1], 120)
    assert fit_exactly([*terms[:-1], terms[-1] + error]) is None


def test_too_few_terms_give_no_fit():
    terms = unrolled([0] * 29 + [1], range(1, 31), 160)
    assert fit_exactly(terms[:-1]) is None and fit_exactly(terms).order == 30


@pytest.mark.parametrize("prime", [2, 3, 2**45 - 55])
@pytest.mark.parametrize(("kind", "directed"), [("closed", False), ("open", True), ("unclosable", False)])
def test_residues_are_those_of_the_counts(kind, directed, prime):
    board = Board(3, 60, leaps=((0, 1), (1, 1)))
    counts = total(make_strip_plan(board, kind, directed))
    assert total(ResiduePlan(board, kind, directed, 0, prime)) == {n: v % prime for n, v in counts.items()}
