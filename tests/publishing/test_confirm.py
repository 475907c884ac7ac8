"""`confirm`, and the number of confirmations."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import made_up
from knight_tours.publishing import cross_checks, evidence, second_count
from knight_tours.running import patience
from knight_tours.store.shards import Record
from knight_tours.store.verdicts import confirmations
from tour_engine.frontier.plan import FrontierPlan

QUICK = ("--seconds", 0.3)
BOARD = ("4x5", "--piece", "wazir+knight", "--kind", "closed", *QUICK)


def test_the_other_engine_confirms_and_the_pages_commands_repeat_it(cli):
    _, row = cli("confirm", "6x6", "--kind", "closed", *QUICK, "--out", "page.md", "--json").rows
    page = Path("page.md").read_text()
    assert (row["tours"], row["engine"], row["confirmations"]) == ("9862", "prefix", 2)
    assert "It is published as A001230(3)" in page and "8 times 1245" in page and "FAILED" not in page
    for name, plan in re.findall(r"`(\w+\.json)`\n\n```json\n(.*?)```", page, re.S):
        Path(name).write_text(plan)
    commands = re.findall(r"(?m)^knight-tours (count .*)", page)
    again = [cli(*shlex.split(line), "--results", "again", "--json").rows[0] for line in commands]
    assert [run["plan"] for run in again] == list(kt.load(runs=True)["plan"])
    cli("confirm", "6x6", "--kind", "closed", *QUICK)
    assert len(kt.load(runs=True)) == 2


def test_the_pages_commands_repeat_the_checks_that_were_asked_for_and_no_second_count(cli):
    cli("confirm", *BOARD, "--checks-only", "--reorder", 40, "--seed", 7, "--out", "page.md")
    (command,) = re.findall(r"(?m)^knight-tours (confirm .*)", Path("page.md").read_text())
    assert "--checks-only --seconds 0.3 --reorder 40 --seed 7" in command
    assert cli(*shlex.split(command)).status == 0 and len(kt.load(runs=True)) == 1
    assert command in Path("again.md").read_text()


def test_the_page_of_a_long_count_has_commands_that_are_not_refused(cli, monkeypatch):
    def repeated():
        cli("confirm", *BOARD, "--checks-only", "--out", "page.md")
        page = Path("page.md").read_text()
        ((name, plan),) = re.findall(r"`(\w+\.json)`\n\n```json\n(.*?)```", page, re.S)
        Path(name).write_text(plan)
        (command,) = re.findall(r"(?m)^knight-tours (count .*)", page)
        with monkeypatch.context() as impatient:
            impatient.setattr(patience, "DAY", 0)
            return cli(*shlex.split(command), "--results", "again").status

    assert repeated() == 3
    monkeypatch.setattr(evidence, "_LONG_SECONDS", 0)
    assert repeated() == 0


@pytest.mark.parametrize("board", ["7x7", "3x60"])
def test_where_the_other_engine_is_too_slow_another_route_confirms(board):
    found = kt.confirm(board, seconds=0.3)
    assert found.confirmations == found.runs["route"].nunique() == 2
    assert set(found.runs["engine"]) == {"frontier"} and found.tours == kt.count(board)


def plant(monkeypatch, change):
    """A fault in every count by the frontier engine but that of the symmetric tours, which has no pins."""
    census = FrontierPlan.census

    def faulty(plan, totals):
        is_own = any(term.cycles and term.cycles.size == 20 for term in plan.terms)
        return {row: change(tours) if is_own else tours for row, tours in census(plan, totals).items()}

    monkeypatch.setattr(FrontierPlan, "census", faulty)


def test_a_wrong_first_count_is_a_conflict(cli, monkeypatch):
    plant(monkeypatch, lambda tours: tours + 4)
    ran = cli("confirm", *BOARD)
    assert ran.status == 1 and "CONFLICT" in ran.err and set(kt.load()["status"]) == {"conflict"}


@pytest.mark.parametrize(("change", "check"), [(lambda n: n + 1, "Burnside"), (lambda n: 5 * n, "estimate")])
def test_a_fault_that_no_second_count_sees_fails_another_check(cli, monkeypatch, change, check):
    plant(monkeypatch, change)
    ran = cli("confirm", *BOARD, "--checks-only", "--out", "page.md")
    assert ran.status == 1 and check in ran.err.splitlines()[-1] and "FAILED" in Path("page.md").read_text()


def test_a_shard_that_depends_on_its_order_is_found(cli, monkeypatch):
    cli("count", *BOARD[:5])
    run = FrontierPlan.run
    monkeypatch.setattr(FrontierPlan, "run", lambda *given: run(*given)._replace(values=(0,)))
    ran = cli("confirm", *BOARD, "--checks-only")
    assert ran.status == 1 and "other orders: FAILED" in ran.err


def test_shards_in_other_orders_resume_and_are_never_the_counts_own(cli, monkeypatch):
    words = ("confirm", "7x8", "--kind", "closed", *QUICK, "--checks-only", "--reorder", 100, "--jobs", 1)
    _, row = (cli("count", *words[1:4], "--part", part, "--json").rows[0] for part in ("1/2", "2/2"))
    run, swept = FrontierPlan.run, []

    def watched(plan, shard, limits):
        if not plan.tailoring:
            swept.append(shard)
            if len(swept) == 4:
                raise KeyboardInterrupt
        return run(plan, shard, limits)

    monkeypatch.setattr(FrontierPlan, "run", watched)
    assert cli(*words).status == 130
    ran = cli(*words)
    assert "resuming from 3 shards" in ran.err and "other orders: passed" in ran.err
    assert len(swept) - 1 == len(set(swept)) == row["shards"]
    assert len(kt.load(runs=True)) == len(list(Path("results/shards").iterdir())) == 1
    assert cli(*words, "--seed", 1).status == 0 and len(swept) - 1 == 2 * row["shards"]


def test_the_checks_run_where_their_shards_cannot_be_kept(cli):
    cli("count", *BOARD[:5])
    Path("results/reordered").write_text("in the way")
    assert "other orders: passed" in cli("confirm", *BOARD, "--checks-only").err


def test_random_shards_are_drawn_however_much_of_the_work_the_widest_has():
    records = [Record((n,), (1,), 1, 0.0, 0.0, n) for n in range(500)]
    records.append(widest := Record((500,), (1,), 500, 0.0, 0.0, 500))
    first, second = (cross_checks._draw(records, 0.02, seed) for seed in (0, 1))
    assert first[0][0] == second[0][0] == widest and first[1] != second[1]
    assert len(set(first[1]) - set(first[0])) == 20


@pytest.mark.parametrize(("share", "works"), [(0.001, []), (0.035, [30]), (0.3, [40]), (1, [400])])
def test_the_heaviest_shard_that_the_share_pays_for_is_checked_too(share, works):
    records = [Record((n,), (1,), work, 0.0, 0.0, 0) for n, work in enumerate([20, 400, 30, 40, *[2] * 254])]
    records.append(widest := Record((999,), (1,), 2, 0.0, 0.0, 1))
    largest, drawn = cross_checks._draw(records, share, 0)
    assert largest[0] == widest and [record.work for record in largest[1:]] == works
    assert len({*largest, *drawn}) == len(largest) + len(drawn) and (share < 1 or len(drawn) == 257)


def test_an_interrupted_second_count_resumes(cli, monkeypatch):
    def half(run, questions, store):
        steps = run.steps()
        next(steps)
        steps.close()
        raise KeyboardInterrupt

    words = ("confirm", "6x7", "--kind", "closed", *QUICK)
    with monkeypatch.context() as patch:
        patch.setattr(second_count, "carry_out", half)
        assert cli(*words).status == 130
    ran = cli(*words, "--json")
    assert "resuming" in ran.err and ran.rows[0]["confirmations"] == 2


def test_a_released_count_is_the_first_of_the_two(cli):
    shutil.copytree(Path(__file__).parents[1] / "release" / "format-1", "results")
    assert cli("confirm", ".../.#./...", *QUICK, "--json").rows[0]["confirmations"] == 2
    assert kt.load(runs=True).query("kind == 'open' and squares == 8")["route"].notna().sum() == 2


def test_a_masks_name_stays_text_in_the_page(tmp_path):
    (mask := tmp_path / "<b>*x*|[a](b).txt").write_text("...\n.#.\n...")
    prose = re.sub(r"(?s)```.*?```", "", kt.confirm(mask, seconds=0.1).page)
    assert "<b>" not in prose and "[a]" not in prose and "*x*" not in prose


@pytest.mark.parametrize(
    ("runs", "independent"),
    [
        ("frontier a 1", 1),
        ("frontier a 1, prefix a 1", 2),
        ("frontier a 1, frontier b 2", 2),
        ("frontier a 1, frontier a 2", 1),
        ("frontier a 1, frontier b 1", 1),
        ("frontier - 1, frontier - 1", 1),
        ("frontier - 1, frontier - 2", 1),
        ("prefix a 1, prefix b 2", 1),
        ("frontier a+b 1, frontier c+d 2", 2),
        ("frontier a+b 1, frontier c+b 2", 1),
        ("frontier a+? 1, frontier c+d 2", 1),
        ("frontier - 1, frontier a 2, frontier b 3, prefix c 4", 3),
        ("frontier - 1, frontier a 2", 1),
        ("frontier - 1, prefix a 2", 2),
    ],
)
def test_runs_that_may_be_images_of_each_other_are_one(runs, independent):
    rows = [
        made_up("6x6", 1, engine=engine, route=route.strip("-").replace("+", " ") or None, work=int(work))
        for engine, route, work in map(str.split, runs.split(","))
    ]
    assert confirmations(rows) == independent


def test_a_zero_by_a_theorem_needs_no_second_route():
    assert "zero by a theorem" in kt.confirm("21x21", kind="closed", seconds=0.1).page


def test_a_page_says_when_a_value_is_only_our_own():
    page = kt.confirm("5x62", kind="closed", checks_only=True, seconds=0.1).page
    assert "It is counted once. It is this program's own count" in page and "It would be A175855(31)" in page


def test_a_saved_plan_is_counted_even_after_two_confirmations(cli):
    kt.confirm("6x6", kind="closed", seconds=0.1, results="results")
    kt.plan("6x6", kind="closed", plan_seed=1, out="other.json")
    assert kt.confirm("6x6", plan="other.json", seconds=0.1, results="results").confirmations == 3
    assert cli("confirm", "6x6", "--plan", "other.json", "--checks-only").status == 2


def test_a_list_of_boards_gets_one_page(cli):
    ran = cli("confirm", "3x4..5", ".../.#./...", *QUICK, "--out", "page.md")
    page = Path("page.md").read_text()
    assert ran.status == 0 and list(kt.load()["confirmations"]) == [2, 2, 1]
    assert "| open 3x4, directed | 16 | confirmed by 2 independent runs | A118067(4) |" in page
    assert re.findall(r"(?m)^##? .*", page)[:2] == [
        "# Evidence for 3 counts",
        "## The count of open 3x4, directed",
    ]
    assert page.count("### To repeat it") == 2 and "| 0 | zero by a theorem |" in page


def test_a_strip_is_confirmed_by_one_more_sweep_and_checked_at_its_end():
    found = kt.confirm("3x20..60:2", kind="closed", seconds=0.1)
    assert found.tours == list(kt.counts("3x20..60:2", kind="closed")["tours"]) and found.confirmations == 2
    assert found.runs["plan"].nunique() == 2
    assert re.findall(r"## The count of closed (\w+)", found.page) == ["3x58", "3x60"]


def test_a_list_of_pairs_is_still_one_graph_and_a_job_file_is_many(tmp_path):
    assert kt.confirm([(3, 4), (4, 5), (5, 3)], seconds=0.1).tours == 6
    (job := tmp_path / "job.toml").write_text(
        '[[count]]\nboards = ["3x3", "3x4"]\npiece = "king"\nkind = "closed"'
    )
    assert kt.confirm(job, seconds=0.1).tours == [
        kt.count(b, piece="king", kind="closed") for b in (3, (3, 4))
    ]
    with pytest.raises(kt.BadInput, match="--plan is for one question"):
        kt.plan("3x4", out=tmp_path / "plan.json")
        kt.confirm("3x4..7", plan=tmp_path / "plan.json")


def test_what_is_left_undone_is_said_and_the_rest_is_kept(cli, monkeypatch):
    cli("count", "6x6", "--kind", "open")
    cli("confirm", "3x4", *QUICK)
    monkeypatch.setattr(patience, "DAY", 0)
    ran = cli("confirm", "6x6", "3x4", *QUICK, "--out", "page.md")
    undone = "open 6x6, directed is counted only once. The second count and the other checks are left undone"
    assert ran.status == 3 and undone in ran.err and "--force" in ran.err
    assert (
        undone in Path("page.md").read_text() and "| open 3x4, directed | 16 |" in Path("page.md").read_text()
    )


def test_one_wrong_count_in_a_list_fails_it_and_is_on_the_page(cli, monkeypatch):
    plant(monkeypatch, lambda tours: tours + 4)
    ran = cli("confirm", "3x4", *BOARD, "--out", "page.md")
    assert ran.status == 1 and "- CONFLICT: closed 4x5" in Path("page.md").read_text()
