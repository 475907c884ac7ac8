"""The functions for counting, and the columns that make pandas safe."""

import math
import runpy
from functools import partial
from pathlib import Path

import pytest

import knight_tours as kt

ROOT = Path(__file__).parents[2]


def test_the_terms_of_a_strip_share_their_runs_cost(tmp_path):
    counts = kt.counts("3x690..700:2", kind="closed", results=tmp_path)
    assert counts.drop(columns="reused").equals(kt.load(tmp_path))
    assert kt.counts("3x690..700:2", kind="closed", results=tmp_path).equals(counts.assign(reused=True))
    assert set(counts["tours_float"]) == {math.inf} and type(counts["tours"][0]) is int
    shards = kt.shards(tmp_path)
    assert counts["work"].sum() == shards["work"].sum() > 0
    assert counts["cpu_seconds"].sum() == pytest.approx(shards["cpu_seconds"].sum(), abs=1e-5)


def test_a_saved_plan_says_the_kind_or_is_refused(tmp_path):
    kt.plan("5x6", kind="closed", out=(plan := tmp_path / "plan.json"))
    assert kt.count("5x6", plan=plan) == 8 and list(kt.counts("5x6", plan=plan)["tours"]) == [8]
    for kind in ("open", ["closed", "open"]):
        with pytest.raises(kt.BadInput, match="is a plan for closed 5x6"):
            kt.counts("5x6", kind=kind, plan=plan)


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


def test_plan_gives_costs_and_nothing_like_a_count():
    figures = kt.plan("6x6", kind="closed")
    assert figures["cpu_seconds"] > 0 and not [name for name in figures if "tours" in name]


def test_plan_samples_the_pieces_of_a_long_count_that_has_one_shard(tmp_path, monkeypatch):
    monkeypatch.setattr("knight_tours.counting.plan._LONGEST_SECONDS", 1e-4)
    figures = kt.plan("6x8", kind="closed", results=tmp_path)
    assert figures["shards"] == 1 < figures["sampled"] < 50
    assert kt.count("6x8", kind="closed", results=tmp_path) == 55488142


def test_a_bfile_of_any_family(tmp_path, caplog):
    text = kt.bfile("3x4..8:2", start="top-left", offset=2, out=tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == text and "from top-left" in text.splitlines()[0]
    assert text.splitlines()[2:5] == [f"{n} {kt.count((3, 2 * n), start='a3')}" for n in (2, 3, 4)]
    assert text.splitlines()[5:] == [
        "# a(2) to a(4), apart from zeros: our own count, with no published value known; counted once."
    ]


@pytest.mark.parametrize("function", [partial(kt.bfile, terms=5), kt.recurrence])
@pytest.mark.parametrize("option", [{"kind": "open"}, {"directed": True}, {"piece": "king"}, {"start": "a1"}])
def test_an_option_that_contradicts_a_sequence_is_refused(function, option):
    with pytest.raises(kt.BadInput, match=f"--{min(option)} contradicts"):
        function("A070030", **option)


def test_an_option_may_repeat_what_a_sequence_says():
    assert kt.bfile("A070030", terms=5, kind="closed", directed=False).endswith("\n5 16\n")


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
    tens = known.query("label == 'closed 10x10, undirected'")[["ours", "confirmations", "source"]]
    assert tens.to_numpy().tolist() == [[True, 2, "our confirmed record"]]
    (kings,) = known.query("ours and label == 'closed 10x10 king, undirected'").itertuples()
    assert (kings.confirmations, kings.source) == (1, "our unconfirmed record")
    (eights,) = known.query("source == 'A001230(4)'").itertuples()
    assert (eights.tours, eights.ours) == (13267364410532, False)
    assert known.query("not ours")["confirmations"].isna().all()
