from dataclasses import replace

import pytest

from strategies import total, totals_of
from tour_engine.frontier import make_plan, make_strip_plan
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem
from tour_engine.plans import Limits, ShardTooLarge

WAZIR, KING, CAMEL_WAZIR = ((0, 1),), ((0, 1), (1, 1)), ((0, 1), (1, 3))


def counted_alone(board, kind, directed):
    return total(make_plan(Problem(board.graph, kind, directed, symmetries=board.symmetries)))


@pytest.mark.parametrize("kind", ["closed", "open", "unclosable"])
@pytest.mark.parametrize(
    "board",
    [
        Board(2, 6),
        Board(3, 13),
        Board(4, 8),
        Board(3, 8, wrap="rows"),
        Board(2, 7, wrap="rows"),
        Board(4, 6, wrap="rows"),
        Board(2, 6, leaps=WAZIR),
        Board(5, 8, leaps=WAZIR),
        Board(4, 7, leaps=KING, wrap="rows"),
        Board(3, 7, leaps=CAMEL_WAZIR),
    ],
    ids=str,
)
def test_one_sweep_gives_what_each_length_gives_alone(board, kind):
    for seed, directed in ((0, False), (1, True)):
        plan = make_strip_plan(board, kind, directed, seed=seed)
        expected = {n: counted_alone(replace(board, cols=n), kind, directed) for n in plan.lengths}
        assert plan.finish(totals_of(plan)) == expected


def test_long_terms_become_known_as_their_residues_arrive():
    plan = make_strip_plan(Board(3, 200), "closed", False)
    done = totals_of(plan)
    final = plan.finish(done)
    assert final[200] == counted_alone(Board(3, 200), "closed", False) > 10**90
    early = plan.finish({shard: done[shard] for shard in [(0,), (1,), (2,), (4,)]})
    assert 46 in early and 100 not in early
    assert early.items() <= final.items()


def test_memory_hardly_grows_with_the_length():
    short, long = (make_strip_plan(Board(5, n), "closed", False).run((1,), Limits()) for n in (30, 90))
    assert 0 <= long.peak_bytes - short.peak_bytes < 60 * 1000  # only the instructions of 60 more columns


def test_a_sweep_keeps_to_its_memory():
    with pytest.raises(ShardTooLarge):
        make_strip_plan(Board(5, 30), "closed", False).run((0,), Limits(1 << 18))


@pytest.mark.parametrize("board", [Board(3, 9, wrap="columns"), Board(8, 5), Board(12, 40), Board(1, 9)])
def test_other_boards_have_no_strip_plan(board):
    assert make_strip_plan(board, "closed", False) is None
