"""The functions for counting, and the columns that make pandas safe."""

import math
import runpy
from pathlib import Path

import pytest

import knight_tours as kt

ROOT = Path(__file__).parents[2]


def test_a_strip_shares_one_runs_cost(tmp_path):
    counts = kt.counts("3x690..700:2", kind="closed", results=tmp_path)
    assert counts.equals(kt.load(tmp_path)) and counts.equals(
        kt.counts("3x690..700:2", kind="closed", results=tmp_path)
    )
    assert set(counts["shared_by"]) == {6} and counts["cpu_seconds"].nunique() == 1
    assert set(counts["tours_float"]) == {math.inf} and type(counts["tours"][0]) is int


def test_released_terms_know_how_many_share_their_run():
    counts = kt.load(ROOT / "tests" / "release" / "results").set_index("board")["shared_by"]
    assert (counts["3x12"], counts["5x5"]) == (4, 1)


def test_labels_differ_and_ratios_are_safe(tmp_path):
    boards = ["4x4", ".../.#./...", "..#/.../...", [(0, 1), (1, 2)], [(0, 1), (1, 2), (2, 0)]]
    kt.counts(boards, kind=["closed", "open"], results=tmp_path)
    kt.counts("4x4", piece="king", results=tmp_path)
    kt.counts("4x4", wrap="both", results=tmp_path)
    counts = kt.load(tmp_path).set_index("label")
    assert counts.index.is_unique and len(counts) == 12
    assert (1 / counts["tours_float"])["open 4x4, directed"] == math.inf


def test_counts_raises_only_after_counting_all_that_it_can(tmp_path):
    with pytest.raises(kt.TooLarge):
        kt.counts(["999", "5"], results=tmp_path)
    assert list(kt.load(tmp_path)["tours"]) == [1728]


def test_a_job_file_from_run_to_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job.toml").write_text('[[count]]\nboards = ["5x6"]')
    assert list(kt.run("job.toml")["tours"]) == [8, 37568] and not Path("results").exists()
    assert list(kt.run("job.toml", dry_run=True)["action"]) == ["frontier"] * 2
    kt.run("job.toml", results="one", engine="prefix")
    kt.run("job.toml", results="two")
    assert list(kt.merge(["one", "two"], results="results")["confirmations"]) == [2] * 4
    assert len(kt.check(recompute=1)) == 4 and "2&nbsp;independent runs" in kt.report().read_text("utf-8")
    Path("b175855.txt").write_text("3 9\n")
    with pytest.raises(kt.Inconsistent, match="MISMATCH"):
        kt.check(bfile="b175855.txt")


def test_plan_gives_an_estimate_and_no_count():
    figures = kt.plan("6x6", kind="closed")
    assert figures["estimated_tours"] == 9862 and "tours" not in figures


def test_a_bfile_of_any_family(tmp_path, caplog):
    text = kt.bfile("3x4..8:2", start="top-left", offset=2, out=tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == text and "from top-left" in text.splitlines()[0]
    assert text.splitlines()[2:] == [f"{n} {kt.count((3, 2 * n), start='a3')}" for n in (2, 3, 4)]
    with pytest.raises(kt.BadInput, match="goes with a range"):
        kt.bfile("A070030", terms=3, kind="closed")


def test_a_bfile_warns_of_long_terms(monkeypatch, caplog):
    monkeypatch.setattr("knight_tours.publishing.bfile._MOST_DIGITS", 3)
    kt.bfile("A070030", terms=8)
    assert "--terms 6 stops there" in caplog.text


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match=r"count\(\) got an unexpected keyword argument 'knid'"):
        kt.count("5x5", knid="open")
    with pytest.raises(TypeError, match="'engine'"):
        kt.tours("5x5", engine="prefix")


def test_the_shipped_records_are_those_of_the_folder():
    ship = runpy.run_path(str(ROOT / "results" / "ship.py"))
    assert ship["SHIPPED"].read_text(encoding="utf-8") == ship["shipped_text"]()
    known = kt.known()
    assert (
        known.query("ours")["confirmations"].min() >= 1
        and known.query("not ours")["confirmations"].isna().all()
    )
    assert "A001230(4)" in set(known["source"])
