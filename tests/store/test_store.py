"""The results folder: exact counts, statuses, sharing, and files that are damaged, foreign or newer."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pyarrow.parquet as pq
import pytest

import knight_tours as kt
from counting_fixtures import UNPUBLISHED
from counting_fixtures import made_up as row
from knight_tours.store.counts import Counts
from knight_tours.text import decimal_text, exact_int

FILE = Path("results/counts/5x6.parquet")


@pytest.mark.parametrize("digits", ["2**53 + 1", "2**63 + 1", "2**64 + 1", "10**77 + 1", "10**5000 + 1"])
def test_long_counts_survive_shards_store_and_json(cli, fake, digits):
    base, power = map(int, digits.removesuffix(" + 1").split("**"))
    tours = base**power + 1
    fake.size, fake.depth, fake.base = 1, 0, tours
    for reused in (False, True):
        (printed,) = cli("count", *UNPUBLISHED, "--json").rows
        assert (exact_int(printed["tours"]), printed["reused"]) == (tours, reused)
    FILE.unlink()
    assert kt.count("5x6", piece="camel", results="results") == tours
    assert len(fake.counted) == 1
    (loaded,) = kt.load().tours
    assert type(loaded) is int and loaded == tours
    assert pandas.read_parquet("results/counts").tours_text[0] == decimal_text(tours)


def test_pandas_reads_boards_masks_and_graphs_as_one_table(tmp_path):
    rows = [row("6x6", 9862), row(".../.#./...", 1), row([(0, 1), (1, 2), (2, 0)], 1), row("4x4", 0)]
    Counts(tmp_path).add(rows)
    frame = kt.load(tmp_path)
    assert dict(zip(frame.board, frame.tours, strict=True)) == {"6x6": 9862, "mask": 1, "graph": 1, "4x4": 0}
    assert list(frame.columns) == list(pandas.read_parquet(tmp_path / "counts").columns)
    assert list(frame.columns[:3]) == ["label", "tours", "status"]
    assert frame.set_index("board").expected["6x6"] == 9862


def test_load_of_an_empty_or_missing_folder(tmp_path):
    assert kt.load(tmp_path).empty and "tours" in kt.load(tmp_path)
    with pytest.raises(kt.BadInput, match="no such folder"):
        kt.load(tmp_path / "absent")


def test_statuses_and_runs(tmp_path):
    counts = Counts(tmp_path)
    assert counts.add([row("8x6", 55488142)])[0].status == "match"
    assert counts.add([row("6x6", 9862, directed=True)])[0].status == "mismatch"
    for plan in "aab":
        assert counts.add([row("6x6", 7, plan=plan, piece="zebra")])[0].status == "unpublished"
    assert (len(kt.load(tmp_path)), len(kt.load(tmp_path, runs=True))) == (3, 4)
    counts.add([row("6x6", 8, plan="b", piece="zebra")])
    zebra = pandas.read_parquet(tmp_path / "counts").query("piece == 'zebra'")
    assert list(zebra.tours) == [7, 7, 8] and set(zebra.status) == {"conflict"}


def test_runs_that_share_a_folder_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda plan: Counts(tmp_path).add([row("6x6", 9862, plan=str(plan))]), range(12)))
    assert len(kt.load(tmp_path, runs=True)) == 12


def test_a_mask_is_found_by_its_shape_and_not_its_name(cli, fake):
    Path("a.txt").write_text("...\n.#.\n...\n")
    Path("_b [red].txt").write_text(". . .\n. # .\n. . .\n")
    assert not cli("count", "a.txt", "--kind", "open", "--json").rows[0]["reused"]
    assert cli("count", "_b [red].txt", "--kind", "open", "--json").rows[0]["reused"]
    Path("_b [red].txt").write_text("...\n...\n..#\n")
    assert not cli("count", "_b [red].txt", "--kind", "open", "--json").rows[0]["reused"]
    assert set(pandas.read_parquet("results/counts").board) == {"a", "_b [red]"}


def newer(path):
    pq.write_table(pq.read_table(path).replace_schema_metadata({"knight_tours.format_version": "4"}), path)


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "damaged": lambda path: path.write_bytes(b""),
    "not a Parquet file": lambda path: path.write_text("tours\n5\n"),
    "not a knight-tours results file": lambda path: pandas.DataFrame({"x": [1]}).to_parquet(path),
    "a column 'note'": lambda path: pandas.read_parquet(path).assign(note="mine").to_parquet(path),
    "wrong type is in the column 'work'": lambda path: (
        pandas.read_parquet(path).assign(work="x").to_parquet(path)
    ),
    "format version 4": newer,
}


@pytest.mark.parametrize("cause", DAMAGE)
@pytest.mark.parametrize("victim", ["counts", "shards"])
def test_a_bad_file_is_named_and_left_alone(cli, fake, cause, victim):
    cli("count", *UNPUBLISHED)
    (path,) = Path("results", victim).rglob("*.parquet")
    DAMAGE[cause](path)
    if victim == "shards":
        FILE.unlink()
        cause = "lacks the plan" if "note" in cause else cause
    before = path.read_bytes()
    for command in (["count", *UNPUBLISHED], ["check"]):
        ran = cli(*command)
        assert ran.status == 2 and str(path) in ran.err and cause in ran.err
    assert path.read_bytes() == before


def test_an_altered_shard_fails_its_checksum(cli, fake):
    cli("count", *UNPUBLISHED)
    FILE.unlink()
    (path,) = Path("results/shards").rglob("*.parquet")
    table = pq.read_table(path)
    altered = table.set_column(table.column_names.index("value"), "value", [["1"] * len(table)])
    pq.write_table(altered.replace_schema_metadata(pq.read_metadata(path).metadata), path)
    for command in (["count", *UNPUBLISHED], ["check"]):
        ran = cli(*command)
        assert ran.status == 1 and "checksum" in ran.err
    assert cli("count", *UNPUBLISHED, "--recount", "--json").rows[0]["tours"] == str(fake.answer)


def test_an_unwritable_folder_is_refused_before_any_work(cli, fake):
    Path("file").touch()
    ran = cli("count", *UNPUBLISHED, "--results", "file/results")
    assert ran.status == 2 and "cannot write file/results" in ran.err and not fake.counted


def test_a_full_disk_loses_nothing(cli, fake, monkeypatch):
    cli("count", *UNPUBLISHED)
    before = {path: path.read_bytes() for path in Path("results").rglob("*") if path.is_file()}

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    ran = cli("count", *UNPUBLISHED, "--plan-seed", 1)
    assert ran.status == 2 and "No space left" in ran.err
    assert {path: path.read_bytes() for path in Path("results").rglob("*") if path.is_file()} == before


def test_shards_say_nothing_of_where_they_were_made(cli, fake, tmp_path):
    (tmp_path / "ring.txt").write_text("...\n.#.\n...\n")
    cli("count", tmp_path / "ring.txt", "--kind", "open", "--results", tmp_path / "out")
    (path,) = (tmp_path / "out/shards").rglob("*.parquet")
    assert tmp_path.name not in str(pq.read_metadata(path).metadata) + str(pq.read_table(path).to_pylist())
    assert len(pandas.read_parquet(tmp_path / "out/shards")) == fake.size


def test_a_row_whose_number_and_text_differ_is_refused(cli, fake):
    cli("count", *UNPUBLISHED)
    pandas.read_parquet(FILE).assign(tours_text="7").to_parquet(FILE)
    ran = cli("check")
    assert ran.status == 2 and "'tours' and 'tours_text' differ" in ran.err


@pytest.mark.parametrize("name", ['a,"b"\nc', "null", "NaN", " x ", "\u265e"])
def test_any_name_is_stored_as_it_is(tmp_path, name):
    Counts(tmp_path).add([row(".../.#./...", 1, name=name)])
    assert list(pandas.read_parquet(tmp_path / "counts").board) == [name]


def test_many_graphs_do_not_list_the_folder_for_each(tmp_path, monkeypatch):
    listings, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listings.append(Path(folder).name) or listdir(folder))
    monkeypatch.setattr("knight_tours.counting.answering._FRESH_SECONDS", 1e9)
    rings = [[(v, (v + 1) % size) for v in range(size)] for size in range(3, 23)]
    assert list(kt.counts(rings, kind="closed", results=tmp_path).tours) == [1] * 20
    assert (listings.count("counts"), listings.count("shards")) == (2, 1)


def test_a_reused_count_has_the_names_of_the_file_that_was_asked(cli):
    Path("p.col").write_text("p edge 3 2\ne 1 2\ne 2 3\n")
    Path("p.edges").write_text("0 1\n1 2\n")
    cli("count", "p.col", "--kind", "open", "--start", 1)
    (again,) = cli("count", "p.edges", "--kind", "open", "--start", 0, "--json").rows
    assert (again["reused"], again["board"], again["start"]) == (True, "p.edges", "0")
    assert again["label"].startswith("open p.edges #") and "from 0" in again["label"]
    shutil.rmtree("results/counts")
    ran = cli("count", "p.edges", "--kind", "open", "--start", 0, "--json")
    assert ran.rows[0]["start"] == "0" and len(list(Path("results/shards").iterdir())) == 1
