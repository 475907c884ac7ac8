from hypothesis import given, settings

import naive
from strategies import problems, total
from tour_engine.frontier import congruence
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem


@settings(max_examples=150)
@given(problems())
def test_true_counts_keep_the_congruence(problem):
    if found := congruence(problem):
        assert (len(naive.tours_of(problem)) + total(found.fixed)) % found.modulus == 0


def test_it_gives_the_number_of_classes():
    board = Board(6, 6)
    fixed, modulus = congruence(Problem(board.graph, "closed", False, symmetries=board.symmetries))
    assert (9862 + total(fixed), modulus) == (8 * 1245, 8)
