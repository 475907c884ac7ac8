"""`count`, `run`, `check`, `plan` and `merge` over a fake engine, whose every shard is known."""

import io
import itertools
import shutil
import statistics
import sys
from collections import Counter
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import UNPUBLISHED, edit_count, stored_shards
from fake_engine import MIB, FakePlan
from knight_tours.counting import plan as planning
from knight_tours.formats.questions import make_question
from knight_tours.running import plans
from knight_tours.running import strata as sampling
from knight_tours.settings import Settings
from knight_tours.store.recipes import recipe_text
from tour_engine.frontier import make_plan


def answer(fake, tours):
    fake.size, fake.depth, fake.base = 1, 0, tours


def count_parts(cli, numbers, of, *options):
    for number in numbers:
        ran = cli("count", *UNPUBLISHED, "--part", f"{number}/{of}", "--results", f"p{number}", *options)
        assert (ran.status, ran.out) == (0, "")


def test_a_count_is_stored_reused_and_recounted(cli, fake):
    (row,) = cli("count", *UNPUBLISHED, "--json").rows
    assert list(row) == list(kt.counts("5x6", piece="camel", results="results"))
    assert (row["tours"], row["shards"], row["status"]) == (str(fake.answer), 6, "unpublished")
    again = cli("count", *UNPUBLISHED)
    assert "reused" in again.out and str(fake.answer) in again.out and len(fake.counted) == 6
    assert cli("count", *UNPUBLISHED, "--recount").status == 0 and len(fake.counted) == 12
    assert len(kt.load(runs=True)) == len(list(Path("results/shards").rglob("*.parquet"))) == 1


def test_the_library_prints_and_stores_nothing_unless_asked(cli, fake, capsys):
    assert kt.count("5x6", piece="camel") == fake.answer
    assert capsys.readouterr() == ("", "") and not list(Path().iterdir())


def test_a_mismatch_is_loud_and_never_reused(cli, fake):
    answer(fake, 9863)
    for runs in (1, 2):
        ran = cli("count", "6x6", "--kind", "closed")
        assert ran.status == 1 and "9863" in ran.err and "9862" in ran.err and len(fake.counted) == runs
    with pytest.raises(kt.Inconsistent, match="9862"):
        kt.count("6x6", kind="closed")


def test_another_plan_confirms_or_conflicts(cli, fake):
    cli("count", *UNPUBLISHED)
    assert [cli("count", *UNPUBLISHED, "--plan-seed", 1, "--json").rows[0]["reused"] for _ in "ab"] == [0, 1]
    right, fake.base = fake.answer, 2
    ran = cli("count", *UNPUBLISHED, "--plan-seed", 2)
    assert ran.status == 1 and str(right) in ran.err and str(fake.answer) in ran.err
    assert list(kt.load(runs=True).status) == ["conflict"] * 3 and cli("check").status == 1


def test_a_planted_wrong_count_fails_check(cli, fake):
    assert cli("check").status == 2
    answer(fake, 9862)
    cli("count", "6x6", "--kind", "closed")
    assert cli("check").status == 0
    edit_count("results/counts/6x6.parquet", 9863)
    ran = cli("check", "--json")
    assert ran.status == 1 and "9863" in ran.err and "9862" in ran.err and ran.rows[0]["status"] == "mismatch"


@pytest.mark.parametrize(("last", "status"), [(400, 0), (402, 1)])
def test_check_compares_related_questions(cli, fake, last, status):
    for board, tours, kind in [("5x6", 10, "closed"), ("6x5", 1000, "open"), ("5x6", last, "unclosable")]:
        answer(fake, tours)
        cli("count", board, "--kind", kind, "--piece", "zebra")
    assert cli("check").status == status


def test_check_with_a_bfile(cli, fake):
    answer(fake, 12345)
    cli("count", "110x6", "--kind", "closed")
    for text, status in [("110 12345\n", 0), ("110 12346\n", 1), ("111 1\n", 2)]:
        Path("b175881.txt").write_text(text)
        assert cli("check", "--bfile", "b175881.txt").status == status


def test_recompute_finds_a_wrong_shard_and_a_wrong_total(cli, fake):
    fake.need = 3000 * MIB
    cli("count", *UNPUBLISHED, "--memory", "20GiB", "--jobs", 1)
    fake.counted.clear()
    assert cli("check", "--recompute", 2, "--memory", "2GiB").status == 0 and len(fake.counted) >= 6
    fake.base, fake.need = 2, 0
    ran = cli("check", "--recompute", 1)
    assert ran.status == 1 and "now counts as" in ran.err
    fake.base = 1
    edit_count("results/counts/5x6.parquet", 5)
    ran = cli("check", "--recompute", 1)
    assert ran.status == 1 and f"its shards give {fake.answer}" in ran.err


def test_parts_merge_once_each_and_name_what_is_missing(cli, fake):
    count_parts(cli, [1], 3)
    fake.need = 9000 * MIB
    count_parts(cli, [2, 3], 3, "--memory", "2GiB", "--jobs", 1)
    shutil.copytree("p1", "copy")
    ran = cli("merge", "p1", "p3", "copy")
    assert ran.status == 3 and "part 2/3" in ran.err and kt.load().empty
    ran = cli("merge", "p2", "p1", "--json")
    assert ran.status == 0 and [row["tours"] for row in ran.rows] == [str(fake.answer)]
    assert cli("merge", "results", "--results", "other", "--json").rows == ran.rows


def test_the_last_part_in_a_shared_folder_gives_the_count(cli, fake):
    first, last = (cli("count", *UNPUBLISHED, "--part", part, "--json").rows[0] for part in ("2/2", "1/2"))
    assert (first["tours"], last["tours"]) == (None, str(fake.answer))


def test_a_part_with_no_shards_merges_too(cli, fake):
    fake.size, fake.depth = 2, 0
    count_parts(cli, [1, 2, 3], 3)
    assert cli("merge", "p1", "p2", "p3", "--json").rows[0]["tours"] == str(fake.answer)


def test_merge_refuses_mixed_plans_and_differing_shards(cli, fake):
    count_parts(cli, [1], 2)
    count_parts(cli, [2], 2, "--plan-seed", 1)
    ran = cli("merge", "p1", "p2")
    assert ran.status == 2 and "different plans" in ran.err
    Path("p1").rename("old")
    fake.base = 2
    count_parts(cli, [1], 2)
    ran = cli("merge", "p1", "old")
    assert ran.status == 1 and "two different counts" in ran.err
    assert cli("merge", "absent").status == 2 and not Path("results").exists()


def test_over_a_day_needs_force_even_for_a_part(cli, fake):
    fake.price = 1e7
    fake_options = (*UNPUBLISHED, "--engine", "frontier")
    ran = cli("count", *fake_options)
    assert ran.status == 3 and "--force" in ran.err and "years" in ran.err and not fake.counted
    assert cli("count", *fake_options, "--part", "1/2").status == 3 and not fake.counted
    assert cli("count", *fake_options, "--force").status == 0


@pytest.mark.parametrize(
    ("price", "options", "typed", "asked", "status"),
    [
        (100, [], "y\n", True, 0),
        (100, [], "\n", True, 3),
        (100, ["--part", "1/2"], "", True, 3),
        (100, ["--force"], "", False, 0),
        (1, [], "", False, 0),
    ],
)
def test_a_terminal_is_asked_before_over_ten_minutes(
    cli, fake, monkeypatch, price, options, typed, asked, status
):
    fake.price, fake.depth = price, 0
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    ran = cli("count", *UNPUBLISHED, "--engine", "frontier", "--jobs", 1, *options)
    assert (ran.err.count("Go ahead?"), ran.status, bool(fake.counted)) == (asked, status, status == 0)


def test_the_known_value_comes_before_the_question(cli, fake, monkeypatch):
    fake.price = 100
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    before, _, after = cli("count", "10x10", "--kind", "closed", "--jobs", 1).err.partition("Go ahead?")
    assert "107102835356258748693851520" in before and "not started" in after


def test_a_count_whose_first_shards_belie_the_guess_is_stopped(cli, fake, monkeypatch):
    monkeypatch.setattr("knight_tours.running.patience.DAY", 1)
    monkeypatch.setattr("time.thread_time", itertools.count(0, 5).__next__)
    fake.price = 0.01
    ran = cli("count", *UNPUBLISHED, "--jobs", 1)
    assert ran.status == 3 and "--force" in ran.err and len(stored_shards(Path("results"))) == 1


def test_all_that_can_run_do_and_a_mismatch_outranks_a_refusal(cli, fake):
    answer(fake, 9862)
    ran = cli("count", "99999", "6x6", "--kind", "closed", "--json")
    assert ran.status == 3 and "limit" in ran.err and [row["board"] for row in ran.rows] == ["6x6"]
    assert cli("count", "6x7", "99999", "--kind", "closed").status == 1


@pytest.mark.parametrize(
    "option", ["--part 0/2", "--part 3/2", "--part x", "--engine fast", "--memory lots", "--plan-seed -1"]
)
def test_bad_options(cli, fake, option):
    ran = cli("count", *UNPUBLISHED, *option.split())
    assert ran.status == 2 and option.split()[1] in ran.err and not fake.counted


def test_run_takes_the_files_options_unless_overridden(cli, fake):
    Path("jobs").mkdir()
    Path("jobs/a.toml").write_text('results = "out"\n[[count]]\nboards = ["5x6"]\npiece = "camel"\n')
    assert [row["kind"] for row in cli("run", "jobs/a.toml", "--json").rows] == ["closed", "open"]
    assert cli("run", "jobs/a.toml", "--results", "here").status == 0
    assert len(kt.load("jobs/out")) == len(kt.load("here")) == 2


def test_a_count_carries_on_from_a_saved_plan_and_its_sample(cli, fake):
    fake.size = 40
    words = ("plan", *UNPUBLISHED, "--plan-seed", 7, "--sample", 9, "--results", "results", "--json")
    (estimate,) = cli(*words, "--out", "plan.json").rows
    assert "tours" not in estimate and kt.load().empty
    assert (estimate["shards"], estimate["sampled"], len(stored_shards(Path("results")))) == (40, 9, 9)
    assert cli(*words).rows[0]["cpu_seconds"] == estimate["cpu_seconds"]
    (row,) = cli("count", "5x6", "--piece", "camel", "--plan", "plan.json", "--json").rows
    assert (row["plan"], row["tours"]) == (estimate["plan"], str(fake.answer))
    assert sorted(fake.counted) == fake.shards()


def test_a_running_count_takes_up_refined_orders_with_its_shards(cli):
    question = make_question("6x8", kind="closed")
    plan = make_plan(question.problem, pins=4).reordered(1)
    Path("first.json").write_text(recipe_text(plans.recipe_of(question, plan, Settings())))
    words = ("6x8", "--results", "results", "--json")
    (first,) = cli("plan", *words, "--plan", "first.json", "--sample", 5).rows
    begun = stored_shards(Path("results"))
    refining = ("--plan", "first.json", "--sample", 2, "--refine", 20, "--out", "better.json")
    (better,) = cli("plan", *words, *refining).rows
    assert better["plan"] != first["plan"]
    ran = cli("count", *words, "--plan", "better.json")
    assert (ran.rows[0]["plan"], ran.rows[0]["status"]) == (better["plan"], "match")
    assert "resuming from" in ran.err and begun.items() <= stored_shards(Path("results")).items()
    refused = cli("plan", "5x6", "--engine", "prefix", "--refine", 3)
    assert refused.status == 2 and "only the frontier engine" in refused.err


def test_a_plan_for_something_else_is_refused(cli, fake):
    cli("plan", *UNPUBLISHED, "--out", "plan.json")
    assert not Path("results").exists()
    assert "is a plan for open 5x6 camel" in cli("count", "6x6", "--plan", "plan.json").err
    text = Path("plan.json").read_text()
    for old, new in [
        (text, "[]"),
        (text, text[:50]),
        ('"size": 6', '"size": 5'),
        ('"format": 3', '"format": 4'),
    ]:
        Path("plan.json").write_text(text.replace(old, new))
        ran = cli("count", *UNPUBLISHED, "--plan", "plan.json")
        assert ran.status == 2 and "plan.json" in ran.err


def test_shards_of_another_revision_are_not_used(cli, fake, monkeypatch):
    cli("count", *UNPUBLISHED, "--part", "1/2")
    monkeypatch.setattr(FakePlan, "revision", 2)
    fake.base = 2
    ran = cli("count", *UNPUBLISHED, "--json")
    assert ran.rows[0]["tours"] == str(fake.answer) and "revision" in ran.err


@pytest.mark.parametrize("longest", [1e9, 20])
def test_the_estimate_is_unbiased_and_its_error_honest(longest):
    plan = FakePlan(size=90)
    costs = {shard: plan.cost(shard) for shard in plan.shards()}

    def value(shard):
        """Two thirds of the shards are empty, and the rest very unequal."""
        return 0 if shard[0] % 3 else plan.value(shard) * shard[0]

    estimates, variances = [], []
    for seed in range(400):
        strata = sampling.draw(plan, costs, 13, seed, longest)
        estimate, error = sampling.total(strata, lambda draw: draw.scale * value(draw.piece))
        estimates.append(float(estimate))
        variances.append(float(error) ** 2)
    spread = statistics.stdev(estimates)
    assert abs(statistics.mean(estimates) - sum(map(value, plan.shards()))) < 3 * spread / 20
    assert 0.85 < statistics.mean(variances) ** 0.5 / spread < 1.2


def test_plan_goes_by_real_times_where_pins_do_not_lower_the_guess(cli, fake, monkeypatch):
    """A shard of 9 seconds is guessed to take 10 hours, and so is each of its 81 leaves."""
    fake.size, fake.depth = 60, 4

    def seconds(draw):
        return 9.0 / 3 ** (len(draw.piece) - 1)

    timed = planning._timed
    monkeypatch.setattr(FakePlan, "cost", lambda *_: 36_000.0)
    monkeypatch.setattr(
        planning, "_timed", lambda *each: [t._replace(seconds=seconds(t.draw)) for t in timed(*each)]
    )
    (estimate,) = cli("plan", *UNPUBLISHED, "--force", "--results", "results", "--json").rows
    assert estimate["cpu_seconds"] == pytest.approx(60 * 9)
    assert Counter(map(len, fake.counted)) == {5: 12, 4: 12, 3: 12, 2: 12}
    assert not stored_shards(Path("results"))
