import naive
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import problems, total

from tour_engine.frontier import make_plan


@settings(max_examples=500)
@given(problems(), st.integers(0, 99), st.integers(0, 3), st.booleans())
def test_counts_agree_with_the_naive_twin(problem, seed, pins, symmetry):
    assert total(make_plan(problem, seed=seed, pins=pins, symmetry=symmetry)) == len(naive.tours_of(problem))
