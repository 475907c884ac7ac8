"""Results that earlier releases stored open whole, and their unfinished counts resume.

Release e120581 wrote `format-1/` and its plan, and 8a443c8 wrote `format-2/` and its plan.
Never regenerate them.
"""

import shutil
from pathlib import Path

import pandas
import pyarrow.parquet as pq
import pytest

import knight_tours as kt
from counting_fixtures import edit_count
from knight_tours.store import counts

HERE = Path(__file__).parent
RESULTS = Path("results")
COSTS = ["work", "cpu_seconds", "wall_seconds"]
either = pytest.mark.parametrize("release", ["format-1", "format-2"])


@pytest.fixture
def released(cli, release):
    """Runs a command on a copy of the released folder, and gives its JSON rows."""
    shutil.copytree(HERE / release, RESULTS)

    def run(line):
        ran = cli(*line.split(), "--json")
        assert ran.status == 0 or (ran.status == 3 and "merge" in line and "missing" in ran.err), ran.err
        return ran.rows

    return run


def rows_in(folder):
    return [row for path in sorted(folder.rglob("*.parquet")) for row in pq.read_table(path).to_pylist()]


@either
@pytest.mark.parametrize("after", ["check", "count 3x4", "merge results"])
def test_counts_open_whole(released, release, after):
    released(after)
    loaded = kt.load(runs=True).set_index(["question", "plan"], drop=False)
    stored = rows_in(HERE / release / "counts")
    assert len(stored) == {"format-1": 10, "format-2": 17}[release]
    for row in stored:
        strip = row["rows"] == 3 and row["cols"] >= 10
        changed = {"shared_by", *COSTS * strip, *["route", "row_checksum"] * bool(row.get("symmetry"))}
        given = {name: value for name, value in row.items() if value is not None and name not in changed}
        given |= {name: int(row[name]) for name in ("tours", "expected") if row[name]}
        assert loaded.loc[(row["question"], row["plan"]), list(given)].to_dict() == given


@either
@pytest.mark.parametrize("cut_short", [False, True])
def test_the_terms_of_a_strip_add_up_to_its_run(released, release, monkeypatch, cut_short):
    whole = max(rows_in(HERE / release / "counts"), key=lambda row: row["board"] == "3x13")
    write = counts._write

    def failing(contents):
        write(contents)
        if RESULTS / "counts" / "3x12.parquet" in contents:
            raise KeyboardInterrupt

    if cut_short:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(counts, "_write", failing)
            kt.merge([RESULTS], results=RESULTS)
    for _ in ("in memory", "on disk"):
        terms = kt.load().query("plan == @whole['plan']")
        assert len(terms) == 4 and terms["cpu_seconds"].sum() == pytest.approx(whole["cpu_seconds"])
        assert terms["work"].sum() == pytest.approx(whole["work"], abs=4 * cut_short)
        released("merge results")


@either
def test_the_first_write_makes_the_folder_right_for_plain_pandas(released):
    before, table = kt.load(runs=True), kt.squares("3x7", results=RESULTS)
    released("merge results")
    after = kt.load(runs=True)  # It also has the counts that were stored only as shards.
    assert after[after["plan"].isin(before["plan"])].reset_index(drop=True).equals(before)
    assert kt.squares("3x7", results=RESULTS).equals(table)
    plain = pandas.read_parquet(RESULTS / "counts")
    assert sorted(map(int, plain["tours_text"])) == sorted(after["tours"])
    assert plain["tours"].dropna().max() == max(n for n in after["tours"] if n < 10**38)
    assert pandas.read_parquet(RESULTS / "squares")["tours"].sum() == 104
    assert pandas.read_parquet(RESULTS / "moves")["tours"].sum() == 20 * 104
    released("check")


@either
def test_stored_counts_and_tables_are_reused(released, release):
    rows = released("count 3x10..13 --kind open") + released("count .../.#./...")
    assert [row["tours"] for row in rows if row["reused"]] == ["6096", "21344", "114496", "257728", "1", "16"]
    assert [row["tours"] for row in released("squares 3x7")[:9]] == [*"80404080", "28"]
    assert rows_in(RESULTS / "squares") == rows_in(HERE / release / "squares")


@pytest.mark.parametrize("release", ["format-2"])
def test_only_recorded_routes_confirm(released):
    confirmations = kt.load().set_index("board")["confirmations"]
    assert (confirmations["6x6"], confirmations["5x6"], confirmations["5x10"]) == (2, 1, 1)
    rows = released("confirm 5x10 --kind closed --symmetry any --seconds 0.1")
    assert [row["confirmations"] for row in rows] == [2] * 3 and not any("?" in row["route"] for row in rows)


@pytest.mark.parametrize("release", ["format-2"])
def test_a_row_that_was_altered_stays_a_conflict(released, cli):
    shutil.rmtree(RESULTS / "shards")
    edit_count(RESULTS / "counts" / "5x10.parquet", 3974)
    released("count 3x4")
    assert "fails its checksum" in cli("check").err


@pytest.mark.parametrize(
    ("release", "question", "tours"),
    [
        ("format-1", "6x7 --kind closed --engine prefix", 1067638),
        ("format-1", "5x6 --kind closed --wrap columns", 92708416),
        ("format-1", "6x6 --kind unclosable --distinct", 370491),
        ("format-1", "3x100..104 --kind closed", 460409762700450924564476709933112341377250230272),
        ("format-1", "6x8 --plan plan.json", 55488142),
        ("format-2", "6x7 --kind open", 779938932),
        ("format-2", "6x8 --plan plan.json", 55488142),
    ],
)
def test_half_finished_counts_resume_from_their_shards(released, release, question, tours):
    shutil.copy(HERE / f"{release}.plan.json", "plan.json")
    row = released(f"count {question}")[-1]
    before, after = (
        {(r["shard"], r["value"], r["cpu_seconds"]) for r in rows_in(root) if r["plan"] == row["plan"]}
        for root in (HERE / release / "shards", RESULTS / "shards")
    )
    assert row["tours"] == str(tours) and not row["reused"]
    assert before and before <= after


@pytest.mark.parametrize("release", ["format-2"])
def test_a_half_finished_table_resumes(released):
    before = set(kt.shards().query("label == 'open 5x6, directed'")["cpu_seconds"])
    assert sum(int(row["tours"]) for row in released("squares 5x6")) == 37568
    assert set() < before < set(kt.shards()["cpu_seconds"])


@pytest.mark.parametrize("release", ["format-1"])
def test_a_released_part_merges_with_a_new_one(released):
    released("count 6x7 --kind closed --engine prefix --part 2/2 --results second")
    for folder in (RESULTS / "shards").iterdir():
        if not folder.name.startswith("6x7"):
            shutil.rmtree(folder)
    assert "1067638" in [row["tours"] for row in released("merge results second --results all")]


@either
def test_every_stored_shard_still_means_the_same(released, release, cli):
    shards = len(rows_in(HERE / release / "shards"))
    assert f"Shards counted again: {shards}, all as stored." in cli("check", "--recompute", 1000).err
    assert len(kt.shards()) == shards and kt.shards()["prefix"].notna().all()
