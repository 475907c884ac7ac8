"""What the counting commands tell people and spreadsheets."""

import csv
import io
from pathlib import Path

import pytest

import knight_tours as kt
from counting_fixtures import UNPUBLISHED

RECORDS = Path(__file__).parents[2] / "results" / "records"


def test_a_table_fits_80_columns_and_cuts_no_count(cli):
    ran = cli("check", "--results", RECORDS)
    counts = set(map(str, kt.load(RECORDS)["tours"]))
    assert counts <= set(ran.out.split())
    assert all(len(line) <= 80 or line.strip() in counts for line in ran.out.splitlines())


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("5x6 --kind closed", "8 match 1 A175855(3)"),
        ("7x7 --kind closed", "zero by a theorem"),
        ("3x101..102 --kind closed", "unpublished 1 A169764*"),
        ("3x4 --kind open --start a1 --end d3", "unpublished 1"),
        ("3x5 --kind closed --wrap columns", "unpublished 1 our records"),
    ],
)
def test_words_for_people(cli, question, words):
    assert words in " ".join(cli("count", *question.split()).out.split())


def test_a_run_ends_with_its_tally_and_a_second_engine_confirms(cli):
    assert cli("count", "5..6", "--kind", "open").err.endswith("2 match, 0 mismatch.\n")
    cli("count", "3x4", "--piece", "king+knight")
    assert (
        cli("count", "3x4", "--piece", "king+knight", "--engine", "prefix").out.count("unpublished     2")
        == 2
    )


def test_our_own_record_is_told_at_once_and_is_no_match(cli, fake):
    (record,) = kt.known().query("label == 'open 9x9, directed'")["tours"]
    fake.size, fake.depth, fake.base = 1, 0, record
    ran = cli("count", "9x9", "--kind", "open", "--json")
    assert f"is known to be {record}" in ran.err and fake.counted
    assert (ran.rows[0]["status"], ran.rows[0]["reference"]) == ("unpublished", None)
    fake.base += 1
    assert cli("count", "9x9", "--kind", "open", "--results", "other").status == 1


@pytest.mark.parametrize(
    ("command", "instead"),
    [("count", "estimate"), ("plan", "estimate"), ("squares", "estimate"), ("sample", "find")],
)
@pytest.mark.parametrize("board", ["12x12", "20x20"])
def test_a_hopeless_request_points_to_what_works(cli, command, instead, board):
    ran = cli(command, board, "--kind", "closed")
    assert ran.status == 3 and "far out of reach" in ran.err and "--force" not in ran.err
    assert f"knight-tours {instead} {board} --kind closed" in ran.err


@pytest.mark.parametrize(
    ("board", "advice"),
    [
        ("142x142", "knight-tours find 142x142 --kind closed"),
        ("wide.txt", "give the same board to 'estimate'"),
        ("huge.txt", "give the same board to 'find'"),
        ("complete.edges", "give the same board to 'estimate'"),
    ],
)
def test_a_refusal_is_short_and_advises_only_what_can_work(cli, board, advice):
    for name, side in (("wide.txt", 30), ("huge.txt", 200)):
        Path(name).write_text(f"##{'.' * (side - 2)}\n" + f"{'.' * side}\n" * (side - 1))
    Path("complete.edges").write_text("".join(f"{a} {b}\n" for a in range(60) for b in range(a)))
    ran = cli("count", board, "--kind", "closed")
    assert ran.status == 3 and advice in ran.err and len(ran.err) < 500


def test_plan_and_count_name_the_same_cost(cli, fake):
    fake.price, fake.depth = 1e6, 0
    count, plan = (cli(command, *UNPUBLISHED, "--engine", "frontier").err for command in ("count", "plan"))
    assert plan.partition("about ")[2].split(",")[0] in count
    assert "knight-tours plan" in count and "knight-tours plan" not in plan


def test_a_dry_run_counts_and_stores_nothing(cli):
    Path("job.toml").write_text('[[count]]\nboards = ["6x6", "3x20..21", "8x8", "20x20"]\nkind = "closed"')
    cli("count", "6x6", "--kind", "closed")
    rows = cli("run", "job.toml", "--dry-run", "--json").rows
    assert [row["action"] for row in rows] == ["reuse", "strip", "strip", "frontier", "refuse"]
    assert rows[3]["guessed_cpu_seconds"] > rows[1]["guessed_cpu_seconds"] > 0
    assert "8x8" in cli("run", "job.toml", "--dry-run").out and len(kt.load()) == 1


def test_a_dry_run_says_how_far_a_count_has_come(cli):
    Path("job.toml").write_text('[[count]]\nboards = ["7x8"]\nkind = "closed"')
    [before] = cli("run", "job.toml", "--dry-run", "--json").rows
    cli("run", "job.toml", "--part", "1/2")
    [after] = cli("run", "job.toml", "--dry-run", "--json").rows
    assert before["share_done"] == 0 and 0.3 < after["share_done"] < 0.7
    shown = cli("run", "job.toml", "--dry-run")
    assert f"{after['share_done']:.1%}" in shown.out and "is left, by the stored shards' times" in shown.err
    assert not Path("results/counts/7x8.parquet").exists()


@pytest.mark.parametrize("boards", ["6x6", "3x20..21"])
def test_a_dry_run_knows_that_a_count_by_the_named_plan_is_reused(cli, boards):
    cli("count", boards, "--kind", "closed", "--plan-seed", 1)
    for seed in (1, 2):
        Path("job.toml").write_text(f'[[count]]\nboards = ["{boards}"]\nkind = "closed"\nplan_seed = {seed}')
        rows = cli("run", "job.toml", "--dry-run", "--json").rows
        assert {row["action"] == "reuse" for row in rows} == {seed == 1}


def test_csv_keeps_long_counts_and_names_as_text(cli):
    Path("=1+1.txt").write_text("...\n.#.\n...")
    ran = cli("count", "3x60", "=1+1.txt", "--kind", "closed", "--csv")
    long, named = csv.DictReader(io.StringIO(ran.out))
    assert long["tours"] == f"'{kt.count('3x60', kind='closed')}"
    assert (named["board"], named["tours"], named["start"]) == ("'=1+1", "1", "")
    assert list(long) == list(cli("count", "3x60", "--json").rows[0])
    assert cli("count", "5", "--csv", "--json").status == 2


@pytest.mark.parametrize("command", ["squares 3x4", "list 3x4", "sample 3x4 -n 3", "plan 3x4", "info 3x4"])
def test_csv_has_the_rows_of_json(cli, command):
    rows, objects = (
        list(csv.DictReader(io.StringIO(cli(*command.split(), "--csv").out))),
        cli(*command.split(), "--json").rows,
    )
    assert [list(row) for row in rows] == [list(each) for each in objects] != []
