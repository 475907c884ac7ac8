"""Whole counts by the real engines: published values, strips, killing and resuming."""

import signal
import subprocess
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

import pytest

import fake_engine
import knight_tours as kt
from counting_fixtures import PROGRAM, UNPUBLISHED, start, stored_shards, wait_until
from knight_tours.counting import strips
from knight_tours.counting.answering import count_questions
from knight_tours.published import values as published
from knight_tours.running.memory import OutOfMemory
from knight_tours.running.runner import Run
from knight_tours.settings import Settings

PLANNING = "open 5x6 camel, directed: planning ...\n"
SLOW = ("count", "6x8", "--kind", "closed", "--engine", "prefix")
SLOW_ANSWER = "55488142"


def is_quick(question):
    """Counted in well under a second, alone or as a term of its strip's sweep."""
    board = question.board
    short, long = sorted((board.rows, board.cols))
    if question.lengths or question.where or board.wrap != "none" or question.row.piece == "rook":
        return board.squares <= 16 or (question.lengths or (0, 64))[1] <= 6
    if board.leaps != ((1, 2),):
        return long <= (8 if len(board.leaps) == 1 else 6)
    if question.distinct or question.start:
        return board.squares <= 36
    return short <= 4 or board.squares <= 42 or (question.kind == "closed" and short == 5)


def test_the_quick_published_values():
    entries = [(question, value) for question, value in published.shipped().entries if is_quick(question)]
    outcomes = count_questions([question for question, _ in entries], Settings())
    assert [outcome.tours() for outcome in outcomes] == [value.tours for _, value in entries]
    assert len(entries) > 250


@pytest.mark.parametrize("engine", ["prefix", "frontier"])
def test_any_number_of_workers(engine):
    assert {kt.count("6x7", kind="closed", engine=engine, jobs=jobs) for jobs in (1, 2, 3)} == {1067638}


def test_closed_8x8():
    assert kt.count("8x8", kind="closed") == 13267364410532


def test_a_graph_is_stored_and_its_shards_recounted(cli):
    cube = [(a, a ^ bit) for a in range(8) for bit in (1, 2, 4)]
    assert kt.count(cube, kind="closed", results="results") == 6
    assert cli("check", "--recompute", 3).status == 0


def test_auto_turns_to_the_prefix_engine_where_the_frontier_is_too_wide(cli, monkeypatch):
    def too_wide(problem, **options):
        raise kt.TooLarge("too wide")

    monkeypatch.setattr("tour_engine.frontier.make_plan", too_wide)
    (row,) = cli("count", "5x5", "--kind", "open", "--json").rows
    assert (row["engine"], row["tours"]) == ("prefix", "1728")


def test_a_hopeless_board_is_refused(cli):
    ran = cli("count", "20x20", "--kind", "closed")
    assert ran.status == 3 and "limit" in ran.err


def test_a_range_is_one_sweep_in_either_orientation(cli):
    lying = cli("count", "3x1..50", "--kind", "closed", "--json").rows
    standing = cli("count", "10..50x3", "--kind", "closed", "--json").rows
    assert [row["cols"] for row in lying] == list(range(1, 51))
    assert [row["tours"] for row in standing] == [row["tours"] for row in lying[9:]]
    assert len({row["plan"] for row in lying[9:]}) == 1
    assert 2**63 < int(lying[45]["tours"]) == kt.count("3x46", kind="closed") < 2**64
    again = cli("count", "3x10..50", "--kind", "closed", "--plan-seed", 1, "--json")
    assert again.status == 0 and again.rows[-1]["plan"] != lying[-1]["plan"]
    assert cli("check", "--recompute", 1000).status == 0


def test_an_interrupted_sweep_keeps_its_terms_and_resumes(cli, monkeypatch):
    steps = Run.steps

    def interrupt_after_two(run):
        with closing(steps(run)) as records:
            yield from islice(records, 2)
        raise KeyboardInterrupt

    words = ("count", "3x10..150", "--kind", "closed", "--json")
    with monkeypatch.context() as patch:
        patch.setattr(Run, "steps", interrupt_after_two)
        assert cli(*words).status == 130
    before, terms = stored_shards(Path("results")), len(kt.load())
    ran = cli(*words)
    assert 0 < terms == sum(row["reused"] for row in ran.rows) < len(ran.rows) == 141
    assert before.items() < stored_shards(Path("results")).items() and "resuming" in ran.err
    assert kt.load()["work"].sum() == kt.shards()["work"].sum()
    assert int(ran.rows[-1]["tours"]) == kt.count("3x150", kind="closed", plan_seed=1)


def test_a_sweep_too_large_for_memory_gives_way_to_single_counts(cli, monkeypatch):
    def too_large(sweep, questions):
        raise OutOfMemory("no room")

    monkeypatch.setattr(strips, "terms", too_large)
    ran = cli("count", "3x10..12", "--kind", "closed", "--json")
    assert [row["tours"] for row in ran.rows] == ["16", "0", "176"] and "no room" in ran.err


def test_a_run_killed_midway_resumes_to_the_exact_count(cli):
    with ExitStack() as stack:
        process = start(stack, [*PROGRAM, *SLOW, "--jobs", 1])
        wait_until(lambda: stored_shards(Path("results")))
        process.kill()
    before = stored_shards(Path("results"))
    assert kt.load().empty
    (row,) = cli(*SLOW, "--json").rows
    assert row["tours"] == SLOW_ANSWER and before.items() < stored_shards(Path("results")).items()


def test_ctrl_c_cancels_shards_that_would_run_for_minutes(cli):
    with ExitStack() as stack:
        words = [*fake_engine.command(pause=600), "count", *UNPUBLISHED, "--jobs", 2]
        process = start(stack, words, stderr=subprocess.PIPE, text=True)
        wait_until(Path("results/counts").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].removeprefix(PLANNING) == "Interrupted.\n"
        assert process.returncode == 130
