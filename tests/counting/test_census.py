"""`census`, and `--where` in every command that takes it."""

import shlex
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import knight_tours as kt
from knight_tours.counting import answering
from knight_tours.counting.census import compared
from knight_tours.formats.questions import make_question
from knight_tours.listing import sifting

CLOSED = ["6x6", "--kind", "closed"]


@pytest.fixture(scope="module")
def every():
    """The closed tours of 6x6, with their features."""
    tours = list(kt.tours("6x6", kind="closed"))
    return kt.features(tours).assign(tour=tours)


def counted(frame, *names):
    return sorted([*row, n] for row, n in Counter(frame[list(names)].itertuples(index=False)).items())


def test_a_census_has_the_columns_asked_for_and_is_reused(cli, every):
    ran = cli("census", *CLOSED, "--by", "turns, Crossings", "--json", "--out", "census.png")
    assert [[row["turns"], row["crossings"], int(row["tours"])] for row in ran.rows] == counted(
        every, "turns", "crossings"
    )
    assert "add up to the count, 9862" in ran.err and Path("census.png").read_bytes().startswith(b"\x89PNG")
    other = kt.census("6x6", kind="closed", by=["crossings", "turns"], results="results")
    assert (
        other.to_numpy().tolist() == counted(every, "crossings", "turns") and type(other["tours"][0]) is int
    )
    assert kt.load(runs=True)["status"].tolist() == ["match", "match"]
    assert pd.read_parquet("results/census")["tours"].sum() == 9862
    assert "Census: closed 6x6, by crossings,turns" in kt.report().read_text(encoding="utf-8")


def test_a_census_by_ends_names_its_squares(tmp_path):
    table = kt.census("5x5", by="start,end", out=tmp_path / "ends.svg").set_index(["start", "end"])["tours"]
    assert table.to_dict() == Counter((tour.names[0], tour.names[-1]) for tour in kt.tours("5x5"))
    triangle = kt.census([("a", "b"), ("b", "c"), ("a", "c")], by=["end", "length"])
    assert triangle.to_numpy().tolist() == [[node, 3, 2] for node in "abc"]


def test_parts_merge_and_both_engines_confirm_a_census(cli, every):
    asked = [*CLOSED, "--by", "angle_90"]
    for part in "12":
        assert (
            cli("census", *asked, "--engine", "frontier", "--part", f"{part}/2", "--results", part).status
            == 0
        )
    assert cli("merge", "1", "2").status == 0
    assert (
        kt.confirm("6x6", kind="closed", by="angle_90", results="results", out="page.md").confirmations == 2
    )
    assert (
        cli("merge", "results", "--results", "copy").status == cli("check", "--results", "copy").status == 0
    )
    stored = kt.census("6x6", kind="closed", by="angle_90", results="copy")
    assert stored.to_numpy().tolist() == counted(every, "angle_90")
    assert "knight-tours census 6x6 --kind closed --by angle_90 --recount" in Path("page.md").read_text()


def test_runs_with_one_total_and_other_rows_conflict_until_one_is_forgotten(cli, monkeypatch):
    asked = [*CLOSED, "--by", "turns"]
    assert cli("census", *asked, "--engine", "frontier").status == 0
    with monkeypatch.context() as patch:
        patch.setattr("tour_engine.plans.CountPlan.census", lambda *_: {(30,): 9862})
        assert cli("census", *asked, "--engine", "prefix").status == 1
    assert cli("check").status == 1 and len(list(Path("results/census").iterdir())) == 2
    kt.forget(kt.load(runs=True).query("engine == 'prefix'")["plan"].item())
    assert cli("check").status == 0 and len(list(Path("results/census").iterdir())) == 1


def test_rows_that_do_not_add_up_to_the_count_are_an_error(cli, monkeypatch):
    real = answering.make_row
    monkeypatch.setattr(answering, "make_row", lambda q, tours, *rest: real(q, tours + (not q.by), *rest))
    ran = cli("census", "5x5", "--start", "a1", "--end", "a5", "--by", "turns")
    assert ran.status == 1 and "the rows add up to" in ran.err and not ran.out
    assert cli("check").status == 1


def test_an_altered_or_missing_file_of_rows_is_an_error(cli):
    for feature in ("turns", "angle_90"):
        cli("census", *CLOSED, "--by", feature)
    one, other = Path("results/census").iterdir()
    one.replace(other)
    ran = cli("check")
    assert ran.status == 1 and "are missing" in ran.err and "is not the census that was counted" in ran.err
    assert cli("census", *CLOSED, "--by", "turns", "--recount").status == 0


def test_a_census_is_compared_with_published_extremes():
    question = make_question(8, kind="closed", by="angle_180")
    assert len(compared(question, {(0,): 196464725912, (19,): 112})[0]) == 3
    assert [
        len(compared(question, {(0,): 196464725912, (19,): 112, (most,): 1})[1]) for most in (18, 20)
    ] == [0, 1]


@pytest.mark.parametrize(
    "where", [["angle_180==0"], ["crossings <= 55.5", "slope_27 != 9"], ["turns > 34 and length >= 36"]]
)
def test_where_means_the_same_in_every_command(where, every):
    asked, kept = {"kind": "closed", "where": where}, every.assign(length=36).query(" and ".join(where))
    assert 0 < len(kept) == kt.count("6x6", **asked) < len(every)
    assert set(kt.tours("6x6", **asked)) == set(kept["tour"])
    assert set(kt.sample("6x6", n=20, seed=1, **asked)) <= set(kept["tour"])
    assert len(kt.features(kt.find("6x6", **asked)).assign(length=36).query(" and ".join(where))) == 1
    assert kt.squares("6x6", moves=True, **asked)["tours"].sum() == 36 * len(kept)
    assert kt.census("6x6", by="angle_53", **asked).to_numpy().tolist() == counted(kept, "angle_53")


def test_a_count_with_where_is_stored_apart_and_is_not_published(cli):
    cli("count", *CLOSED)
    (row,) = cli("count", *CLOSED, "--where", "turns<36", "--json").rows
    assert (row["where"], row["status"]) == ("turns < 36", "unpublished") and cli("check").status == 0
    assert kt.counts("3x10..14:2", kind="closed", where="turns < 0")["tours"].tolist() == [0, 0, 0]


@pytest.mark.parametrize("quick", [0.0, 5.0], ids=["sifted", "picked"])
def test_a_sample_with_where_is_uniform(quick, monkeypatch):
    monkeypatch.setattr(sifting, "_QUICK_SECONDS", quick)
    monkeypatch.setattr(sifting, "_SECONDS_A_DRAW", 0.0)
    asked = {"start": "a1", "where": "angle_180 >= 2"}
    seen = Counter(kt.sample("5x5", n=4000, seed=2, **asked))
    mean = 4000 / (size := kt.count("5x5", **asked))
    assert (
        len(seen) == size
        and sum((n - mean) ** 2 / mean for n in seen.values()) < size + 5 * (2 * size) ** 0.5
    )


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("census 6x6", 2, "needs --by and some features: crossings"),
        ("census 6x6 --by bends", 2, "The choices are crossings, turns, angle_37"),
        ("census 6x6 --kind closed --by end", 2, "has no ends"),
        ("census 6x6 --undirected --by start", 2, "needs directed"),
        ("census 6x6 --distinct --by slope_27", 2, "cannot go with --distinct"),
        ("census 6x6 --by turns,crossings,angle_90 --out a.png", 2, "one feature or two"),
        ("count 6x6 --where '__import__(\"os\")'", 2, "one of == != < <= > >=, and a number"),
        ("count 6x6 --where 'turns = 3'", 2, "is no condition"),
        ("count 6x6 --where 'start == 3'", 2, "is no feature"),
        ("estimate 6x6 --where 'turns == 3'", 2, "cannot follow --where"),
        ("census 8x8 --by crossings", 3, "sample 8x8 --kind open -n 1000 --features"),
        ("census 10x10 --kind closed --by angle_90", 3, "would take about"),
        ("sample 5x5 --where 'turns == 0'", 1, "no tour to draw"),
    ],
)
def test_refusals(cli, line, status, cause):
    ran = cli(*shlex.split(line))
    assert ran.status == status and cause in ran.err
