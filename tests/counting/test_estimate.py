"""The `estimate` command and function."""

import math
from pathlib import Path

import joblib
import pytest

import knight_tours as kt
from tour_engine.estimating.plan import EstimatePlan

CLOSED_8X8 = 13267364410532


@pytest.fixture
def fast_machine(monkeypatch):
    """Plans a small part of the time allowed, so that no deadline cuts a run short."""
    monkeypatch.setattr("tour_engine.estimating.plan._SECONDS_A_STATE", 1e-4)
    monkeypatch.setattr("tour_engine.estimating.plan._GRACE_SECONDS", math.inf)


def test_the_command_and_the_function_agree_and_store_nothing(cli, fast_machine):
    ran = cli("estimate", 8, "--kind", "closed", "--seconds", 200, "--seed", 5, "--jobs", 1, "--json")
    (row,) = ran.rows
    assert ran.status == 0 and row["trusted"] and "tours" not in row and not list(Path().iterdir())
    assert abs(row["estimated_tours"] - CLOSED_8X8) < 3 * row["estimated_tours_error"]
    assert row["relative_error"] == pytest.approx(row["estimated_tours_error"] / row["estimated_tours"])
    assert row["relative_error"] < 0.06
    same, other = (kt.estimate(8, kind="closed", seconds=200, seed=seed, jobs=1) for seed in (5, 6))
    assert float(same.tours) == row["estimated_tours"] != float(other.tours)


def test_other_processes_give_the_same_estimate(fast_machine):
    here = kt.estimate(6, seconds=20, jobs=2)
    with joblib.parallel_config(backend="loky"):
        assert kt.estimate(6, seconds=20, jobs=2) == here


def test_a_small_board_stops_after_one_replicate(cli):
    assert "about 304 tours, standard error 0" in cli("estimate", 5, "--start", "a1", "--seconds", 1000).out
    none = kt.estimate("7x7", kind="closed")
    assert (none.tours, none.error, none.trusted, none.relative_error) == (0, 0, True, 0)


def test_a_count_past_the_floats_and_an_error_in_doubt(cli):
    ran = cli("estimate", 30, "--kind", "closed", "--seconds", 0.01, "--json")
    (row,) = ran.rows
    assert row["estimated_tours"] is None and 355 < row["log10_estimated_tours"] < 365
    assert (ran.status, row["trusted"]) == (0, False)
    assert "cannot be trusted: only 2 replicates" in ran.err


def test_the_deadline_cuts_a_slow_run_short(cli, monkeypatch):
    monkeypatch.setattr(EstimatePlan, "cost", lambda plan, shard: (100 - shard[0]) * plan.states * 1e-15)
    ran = cli("estimate", 8, "--seconds", 1e-9, "--jobs", 1, "--json")
    assert ran.rows[0]["replicates"] == 2 and "The time ran out after 2 of 64" in ran.err


def test_an_interrupted_run_tells_what_it_has(cli, fast_machine, monkeypatch):
    run = EstimatePlan.run

    def interrupted(plan, shard, limits):
        if shard == (40,):
            raise KeyboardInterrupt
        return run(plan, shard, limits)

    monkeypatch.setattr(EstimatePlan, "run", interrupted)
    ran = cli("estimate", 8, "--kind", "closed", "--seconds", 200, "--jobs", 1)
    assert (ran.status, ran.out) == (130, "") and "So far, from 40 replicates: about 1." in ran.err


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["8", "--seconds", "0"], 2, "above 0"),
        (["8", "--seconds", "inf"], 2, "at most"),
        (["8", "--seed", "-1"], 2, "seed"),
        (["5..8"], 2, "just one"),
        (["200"], 3, "limit"),
        (["8", "--memory", "10MiB"], 3, "too little"),
    ],
)
def test_refusals(cli, words, status, cause):
    ran = cli("estimate", *words)
    assert (ran.status, ran.out) == (status, "") and cause in ran.err
