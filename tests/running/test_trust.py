"""No planted fault may end as a stored number. Each test plants one in the real engine."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import edit_count, stored_shards
from knight_tours.running import runner, workers
from knight_tours.store.shards import read_shards, shard_folders
from tour_engine.frontier import make_plan, make_sampler, make_strip_plan, make_table_plan
from tour_engine.frontier.plan import CutPlan, FrontierPlan
from tour_engine.frontier.strips import plan as strips
from tour_engine.model.board import Board
from tour_engine.model.problem import Problem

BOARD = ("4x5", "--piece", "wazir+knight", "--kind", "closed")
"""No value for it is shipped."""
RESULTS = Path("results")
RELEASED = Path(__file__).parents[1] / "release" / "format-1"


@pytest.fixture(scope="module")
def tours():
    return str(kt.count("4x5", piece="wazir+knight", kind="closed", engine="prefix"))


def plant(patch, change, plan=FrontierPlan):
    run = plan.run

    def wrong(self, shard, limits):
        tally = run(self, shard, limits)
        return tally._replace(values=tuple(change(self, value) for value in tally.values))

    patch.setattr(plan, "run", wrong)


def test_the_shards_behind_a_conflict_are_never_added_up_again(cli, monkeypatch, tours):
    with monkeypatch.context() as patch:
        plant(patch, lambda plan, value: value + plan.divisor)
        assert cli("count", *BOARD).status == 0
    bad = stored_shards(RESULTS)
    assert cli("count", *BOARD, "--engine", "prefix").status == 1
    (RESULTS / "counts" / "4x5.parquet").unlink()
    assert cli("count", *BOARD, "--json").rows[0]["tours"] == tours
    kept = read_shards(path for place in (RESULTS / "set-aside").iterdir() for path in shard_folders(place))
    assert bad in [each.records for each in kept]


def test_the_shards_behind_a_wrong_term_of_a_strip_are_set_aside(cli, monkeypatch):
    with monkeypatch.context() as patch:
        plant(patch, lambda _, value: 2 * value, strips.StripPlan)
        assert cli("count", "10..20x3", "--kind", "closed").status == 1
    shutil.rmtree(RESULTS / "counts")
    assert cli("count", "10..20x3", "--kind", "closed").status == 0


def test_a_part_with_another_divisor_is_neither_merged_nor_resumed(cli, monkeypatch, tours):
    cli("count", *BOARD, "--part", "1/2", "--results", "good")
    with monkeypatch.context() as patch:
        divisor = CutPlan.divisor
        patch.setattr(CutPlan, "divisor", property(lambda plan: 2 * divisor.fget(plan)))
        cli("count", *BOARD, "--part", "2/2", "--results", "bad")
    ran = cli("merge", "good", "bad")
    assert ran.status == 2 and "means something else" in ran.err and not RESULTS.exists()
    ran = cli("count", *BOARD, "--results", "bad", "--json")
    assert ran.rows[0]["tours"] == tours and "Ignoring shards" in ran.err


@pytest.mark.parametrize("factor", [1, 2])
def test_shards_of_other_code_are_used_only_if_one_comes_out_the_same(cli, monkeypatch, tours, factor):
    cli("count", *BOARD, "--part", "1/2", "--results", "here")
    with monkeypatch.context() as patch:
        patch.setattr(runner, "code_digest", lambda: "other")
        plant(patch, lambda _, value: factor * value)
        cli("count", *BOARD, "--part", "2/2", "--results", "there")
    for ran in (
        cli("merge", "here", "there", "--json"),
        cli("count", *BOARD, "--results", "there", "--json"),
    ):
        assert (ran.status, [row["tours"] for row in ran.rows]) == ((0, [tours]) if factor == 1 else (1, []))


def test_fingerprints_tell_apart_all_that_changes_a_value(monkeypatch):
    board = Board(3, 10)
    problem = Problem(board.graph, "closed", False, symmetries=board.symmetries)
    plans = [make_plan(problem), make_table_plan(problem), make_sampler(problem)]
    assert len({plan.id for plan in plans}) == len({plan.fingerprint for plan in plans}) == 3
    strip = make_strip_plan(board, "closed", False)
    before = strip.fingerprint
    monkeypatch.setattr(strips, "nth_prime", lambda *_: 101)
    assert strip.fingerprint != before


def test_a_plan_that_has_been_used_can_be_sent_to_another_process():
    board = Board(3, 10)
    problem = Problem(board.graph, "closed", False, symmetries=board.symmetries)
    sampler = make_sampler(problem)
    draws, strip = sampler.draws({sampler.shards()[0]: (1, 0)}), make_strip_plan(board, "closed", False)
    for plan in (make_plan(problem), make_table_plan(problem), sampler, draws, strip):
        assert plan.cost(plan.shards()[0]) > 0 and plan.id
        sent = pickle.loads(pickle.dumps(plan))
        assert "id" not in vars(sent) and sent.fingerprint == plan.fingerprint


def test_a_plan_with_better_orders_carries_on_from_the_same_shards(cli, tours):
    cli("plan", *BOARD, "--out", "plan.json")
    cli("count", *BOARD, "--plan", "plan.json", "--part", "1/2")
    before, recipe = stored_shards(RESULTS), json.loads(Path("plan.json").read_text())
    (stored,) = read_shards(shard_folders(RESULTS))
    other = runner.plans.rebuild(stored.recipe).reordered(1)
    Path("plan.json").write_text(json.dumps(recipe | {"plan": other.id, "data": other.describe()}))
    ran = cli("count", *BOARD, "--plan", "plan.json", "--json")
    assert other.id != recipe["plan"] and (ran.rows[0]["plan"], ran.rows[0]["tours"]) == (other.id, tours)
    (now,) = read_shards(shard_folders(RESULTS, plan=other.id))
    assert before.items() <= now.records.items()


@pytest.mark.parametrize("command", ["squares", "sample"])
def test_a_dropped_shard_is_missed(cli, monkeypatch, command):
    right, lost = cli(command, *BOARD, *["--seed", 1] * (command == "sample"), "--results", "right").out, []

    def lossy(plan, shards, *rest):
        lost.append(shards[0])
        return workers.run_shards(plan, shards[len(lost) == 1 :], *rest)

    monkeypatch.setattr(runner, "run_shards", lossy)
    assert cli(command, *BOARD, *["--seed", 1] * (command == "sample")).out == right != ""
    assert lost[0] == lost[1]


def test_false_symmetries_are_refused():
    board = Board(3, 4)
    identity, *others = board.symmetries
    swap = (1, 0, *identity[2:])
    for group in [(identity, swap), (identity, *others[:2]), (others[0], identity), (identity, (0,) * 12)]:
        with pytest.raises(kt.Inconsistent, match="not a group"):
            Problem(board.graph, "open", True, symmetries=group)


def test_one_mask_under_two_names_is_one_board(cli, fake):
    for name, fake.base in (("a", 1), ("b", 2)):
        Path(f"{name}.txt").write_text("...\n.#.\n...\n")
        cli("count", f"{name}.txt", "--kind", "open", "--results", name, "--plan-seed", fake.base)
    assert cli("merge", "a", "b").status == 1 and len(list((RESULTS / "counts").iterdir())) == 1
    shutil.copytree("b/counts", "a/counts", dirs_exist_ok=True)
    for folder in ("results", "a"):
        ran = cli("count", "a.txt", "--kind", "open", "--results", folder, "--json")
        assert (ran.status, ran.rows[0]["status"]) == (1, "conflict")


def test_the_prefix_engine_cannot_confirm_itself(cli):
    words = ("count", "5x6", "--kind", "closed", "--engine", "prefix", "--json")
    assert [cli(*words, "--plan-seed", n).rows[0]["confirmations"] for n in (0, 1)] == [1, 1]


def test_every_term_of_a_count_must_take_another_route(cli):
    words = ("count", "5x10", "--kind", "closed", "--symmetry", "any", "--json")
    first, second = (cli(*words, "--plan-seed", n).rows[0] for n in (0, 1))
    routes = [set(row["route"].split()) for row in (first, second)]
    assert len(routes[0]) > 1 and routes[0].isdisjoint(routes[1]) and second["confirmations"] == 2


def test_another_seed_gives_another_route(cli):
    rows = [cli("count", "6x6", "--kind", "closed", "--plan-seed", n, "--json").rows[0] for n in (0, 1)]
    assert rows[0]["route"] != rows[1]["route"] and [row["confirmations"] for row in rows] == [1, 2]


@pytest.mark.parametrize("released", [False, True])
def test_an_edited_count_fails_check_and_is_not_reused(cli, released):
    words = ("5x5", "--start", "a1", "--end", "c3", "--kind", "open")
    shutil.copytree(RELEASED, RESULTS) if released else cli("count", *words)
    path = RESULTS / "counts" / "5x5.parquet"
    edit_count(path, 12)
    ran = cli("check")
    assert ran.status == 1 and "stored as 12, its shards give 16" in ran.err
    if not released:
        shutil.rmtree(RESULTS / "shards")
        assert "fails its checksum" in cli("check").err
    ran = cli("count", *words, "--json")
    assert (ran.status, ran.rows[0]["tours"], ran.rows[0]["status"]) == (1, "16", "conflict")


def test_check_adds_up_a_strip_too(cli):
    shutil.copytree(RELEASED, RESULTS)
    path = RESULTS / "counts" / "3x101.parquet"
    edit_count(path, 2)
    assert "stored as 2, its shards give 0" in cli("check").err


@pytest.mark.parametrize("redirected", [False, True])
def test_our_own_bfile_makes_no_match_but_can_disagree(cli, redirected):
    path = Path("b070030.txt")
    printed = cli("bfile", "A070030", "--terms", 40, *["--out", path] * (not redirected)).out
    path.write_text(printed or path.read_text())
    ran = cli("check", "--bfile", path, "--json")
    assert (ran.status, ran.rows[-1]["status"]) == (0, "unpublished") and "no independent match" in ran.err
    path.write_text(path.read_text().rstrip() + "0\n")
    assert cli("check", "--bfile", path).status == 1
