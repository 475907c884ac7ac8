"""Shards in words: what each one fixes, in the names of the squares."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest

from tour_engine import frontier, prefix
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem, Symmetric
from tour_engine.plans import Limits

BOARD = Board(6, 6)
CLOSED = Problem(BOARD.graph, "closed", False, symmetries=BOARD.symmetries)
OPEN = Problem(Board(5, 5).graph, "open", True, symmetries=Board(5, 5).symmetries)
FOLDED = Problem(
    Board(6, 7).graph, "open", True, symmetries=Board(6, 7).symmetries, symmetric=Symmetric("any")
)


def prefixes(plan):
    return {shard: plan.prefix(shard, "v{}".format) for shard in plan.shards()}


def test_a_cut_plan_gives_its_pins():
    plan = frontier.make_plan(CLOSED, pins=2)
    a, b = plan.programs[0].layout.cut[:2]
    assert plan.prefix((0, 1, 0), "v{}".format) == f"v{a}=1 v{b}=0"
    assert prefixes(frontier.make_plan(CLOSED, pins=0)) == {(0,): "all"}


def test_terms_apexes_and_folded_squares_are_named():
    unclosable = frontier.make_plan(replace(CLOSED, kind="unclosable"), pins=0)
    assert list(prefixes(unclosable).values()) == ["term 1: all", "term 2: all"]
    plan = frontier.make_plan(OPEN)
    assert "(apex)=1" in plan.prefix((0, *[1] * len(plan.programs[0].layout.cut)), str).split()
    half_turn = Symmetric("rotated", tuple(reversed(range(36))))
    for text in prefixes(frontier.make_plan(replace(CLOSED, symmetric=half_turn), pins=2)).values():
        assert [int(a) + int(b) for a, b in re.findall(r"v(\d+)/v(\d+)=", text)] == [35, 35]


def test_a_strip_names_its_pass():
    plan = frontier.make_strip_plan(Board(3, 100), "closed", False)
    assert plan.prefix((0,), str) == "first pass"
    assert plan.prefix((1,), str) == f"pass modulo {2**46 - 21}"


def test_a_prefix_shard_holds_the_tours_with_the_moves_that_it_names():
    plan = prefix.make_plan(replace(CLOSED, symmetries=()))
    shard = plan.shards()[-1]
    for _ in range(4):
        shard = plan.split(shard)[-1]
    runs = [list(map(int, run.split())) for run in plan.prefix(shard, str).split(", ")]
    through = tuple((min(move), max(move)) for run in runs for move in pairwise(run))
    other = frontier.make_plan(Problem(BOARD.graph, "closed", False, through=through), pins=0)
    assert plan.run(shard, Limits()).values == other.run((0,), Limits()).values != (0,)


@pytest.mark.parametrize("problem", [CLOSED, OPEN, FOLDED])
def test_prefix_shards_have_different_words_and_one_route(problem):
    plan, plain = prefix.make_plan(problem), prefix.make_plan(problem, symmetry=False)
    assert len(set(prefixes(plan).values())) == len(plan.shards()) > 1
    assert plan.route == plain.route != ""
