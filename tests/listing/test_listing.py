import csv
import json
import math
import os
import shutil
import subprocess
import sys
import tracemalloc
from itertools import pairwise
from pathlib import Path

import joblib
import pandas as pd
import pytest
from hypothesis import given, settings

import knight_tours as kt
import naive
from knight_tours.cli import main
from knight_tours.formats.questions import make_question
from knight_tours.listing import every
from knight_tours.question import Question
from knight_tours.store import tours as formats
from strategies import conditioned_problems, problems
from tour_engine.prefix import listing
from tour_engine.prefix.forest import Forest


def question_of(problem):
    question = Question("graph", None, problem.kind, problem.directed, problem.distinct)
    vars(question)["problem"] = problem
    return question


def assert_each_tour_once(problem, rows):
    p = problem
    numbered = p.start is not None or p.end is not None
    moves = set(map(frozenset, p.graph.edges))
    for row in rows:
        assert sorted(row) == list(range(p.graph.size))
        assert moves.issuperset(map(frozenset, pairwise(row)))
        assert p.start in (None, row[0]) and p.end in (None, row[-1])
    listed, expected = (
        [
            naive.identity_of(tuple(row), p.kind, p.directed, p.distinct, numbered, p.symmetries)
            for row in each
        ]
        for each in (rows, naive.tours_of(p))
    )
    assert len(listed) == len(expected) and set(listed) == set(expected)


@settings(max_examples=120)
@given(problems())
def test_a_listing_has_the_naive_twins_tours_once_each(problem):
    blocks = every.Listing(question_of(problem), jobs=1).blocks()
    assert_each_tour_once(problem, [row for block in blocks for row in block.tolist()])


@settings(max_examples=100)
@given(problems() | conditioned_problems())
def test_shards_around_a_known_tour_cover_the_search_and_start_with_a_tour(problem):
    for tour in naive.tours_of(problem)[-1:]:
        forest = Forest(problem, symmetry=problem.distinct, bitboards=False)
        found = [forest.search(shard).paths(10**6, 20000) for shard in listing.shards_around(forest, tour)]
        assert len(found[0]) == 1 or (problem.symmetric and len(found[0]))
        assert_each_tour_once(
            problem, [row for each in found for row in listing.as_asked(problem, each).tolist()]
        )


def test_the_order_depends_on_neither_workers_nor_limit(monkeypatch):
    monkeypatch.setattr(every, "_MOST_SQUARES", 256 * 30)
    tours = list(kt.tours("5x6", jobs=1))
    assert len(set(tours)) == len(tours) == 37568
    assert list(kt.tours("5x6", jobs=3)) == tours
    with joblib.parallel_config(backend="loky", n_jobs=2):
        assert list(kt.tours("5x6", limit=20001)) == tours[:20001]


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("8x8", {}),
        ("8x8", {"kind": "closed", "start": "e4"}),
        ("12x12", {"kind": "closed", "distinct": True}),
        ("4x24", {}),
        ("4x24", {"distinct": True}),
    ],
)
def test_the_first_tours_of_hopeless_boards_come_at_once(board, options, monkeypatch):
    monkeypatch.setattr(every, "_PATIENCE_NODES", 50_000)
    shape = make_question(board, kind="open").board
    tours = list(kt.tours(board, limit=50, **options))
    assert len(set(tours)) == 50
    for tour in tours:
        assert sorted(tour) == list(shape.cells)
        assert all(b in shape.moves_from(a) for a, b in pairwise(tour))
        assert tour.closed or options.get("kind") != "closed"


def test_a_huge_search_with_no_tour_ends(monkeypatch, capsys):
    monkeypatch.setattr(every, "_PATIENCE_NODES", 50_000)
    assert main(["list", "4x40", "--kind", "closed"]) == 0
    out, err = capsys.readouterr()
    assert not out and "no tours" in err


def test_memory_does_not_grow_with_the_listing(monkeypatch):
    monkeypatch.setattr(every, "_MOST_SQUARES", 1 << 15)
    blocks = every.Listing(make_question("8x8", kind="open"), limit=500_000, jobs=1).blocks()
    held = next(blocks).nbytes
    tracemalloc.start()
    held += sum(block.nbytes for block in blocks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert held == 500_000 * 64 * 2 and peak < held / 6


def test_a_bare_graphs_tours_hold_its_nodes():
    square = [((0, 0), "b"), ("b", 3), (3, "d"), ("d", (0, 0))]
    assert [(list(tour), tour.closed) for tour in kt.tours(square, start="b", end=3)] == [
        (["b", (0, 0), "d", 3], True)
    ]


def test_odd_names_of_nodes_are_quoted(cli):
    Path("towns.edges").write_text(
        "source,target\nNew York,Zürich\nZürich,St.Ives_2\nSt.Ives_2,a-b\n", "utf-8"
    )
    words, line = ("list", "towns.edges", "--start", "New York"), '"New York" Zürich St.Ives_2 "a-b"'
    assert cli(*words).out == line + "\n"
    assert list(csv.reader(cli(*words, "--csv").out.splitlines())) == [["tour"], [line]]
    assert cli(*words, "--json").rows == [{"tour": ["New York", "Zürich", "St.Ives_2", "a-b"]}]


@pytest.mark.parametrize(
    "options",
    [
        *({"limit": -1}, {"limit": 1.5}, {"jobs": 0}, {"kind": "round"}),
        *({"out": 3}, {"out": ""}, {"features": True}, {"features": "yes", "out": "t.parquet"}),
    ],
)
def test_bad_options_fail_at_the_call_and_not_at_the_first_tour(options):
    with pytest.raises(kt.BadInput):
        kt.tours("5x5", **options)


@pytest.mark.parametrize(("board", "count"), [("5x5", 1728), ("10x3", 6096), ("1x1", 1), ("4x4", 0)])
def test_text_json_and_parquet_hold_the_same_tours(board, count, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(formats, "_SQUARES_A_GROUP", 25_000)
    names = [tour.names for tour in kt.tours(board)]
    assert len(names) == count
    assert main(["list", board]) == 0
    assert capsys.readouterr().out == "".join(" ".join(row) + "\n" for row in names)
    assert main(["list", board, "--json"]) == 0
    assert [json.loads(line)["tour"] for line in capsys.readouterr().out.splitlines()] == names
    assert main(["list", board, "--out", str(tmp_path / "new" / "t.parquet")]) == 0
    frame = pd.read_parquet(tmp_path / "new" / "t.parquet")
    assert frame.to_numpy().tolist() == names and list(frame) == [
        f"step_{n + 1}" for n in range(math.prod(map(int, board.split("x"))))
    ]
    assert os.listdir(tmp_path / "new") == ["t.parquet"]


def test_a_listing_too_large_for_the_disk_is_refused_with_its_size(tmp_path, capsys, monkeypatch):
    out = tmp_path / "t.parquet"
    out.write_text("mine")
    assert main(["list", "8x8", "--out", str(out)]) == 3
    assert "about 1.96e+16 tours would take over 2.2 PiB" in capsys.readouterr().err
    usage = shutil.disk_usage(tmp_path)._replace(free=10 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert main(["list", "6x6", "--out", str(out)]) == 3
    assert "MiB, but the disk has 10 MiB free" in capsys.readouterr().err
    assert (os.listdir(tmp_path), out.read_text()) == (["t.parquet"], "mine")
    assert main(["list", "8x8", "--out", str(out), "--limit", "100000"]) == 0
    assert len(pd.read_parquet(out)) == 100_000


def test_the_size_of_a_listing_is_the_shipped_count_or_else_an_estimate():
    def size(board, limit=None, **options):
        return every.Listing(make_question(board, **options), limit).estimate()

    assert (size("6x6"), size("6x6", kind="closed", directed=True), size("6x6", 7)) == (6637920, 19724, 7)
    assert size("5x6", through="b2-c4") == pytest.approx(
        kt.count("5x6", kind="open", through="b2-c4"), rel=0.5
    )


def test_a_redirected_listing_too_large_for_the_disk_is_refused(tmp_path, capsys, monkeypatch):
    with open(tmp_path / "t.txt", "w") as file:
        monkeypatch.setattr(sys, "stdout", file)
        assert main(["list", "8x8"]) == 3
    assert (tmp_path / "t.txt").read_text() == "" and "about 3.3 EiB" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["--json", "--csv"])
def test_a_file_goes_with_no_other_form(cli, form):
    ran = cli("list", "3x4", "--out", "t.parquet", form)
    assert (ran.status, os.listdir()) == (2, []) and f"{form} cannot go with --out" in ran.err


@pytest.mark.parametrize("name", ["t.csv", "file/t.parquet", "folder.parquet"])
def test_an_unusable_output_is_bad_input(name, tmp_path, capsys):
    (tmp_path / "file").touch()
    (tmp_path / "folder.parquet").mkdir()
    assert main(["list", "5x5", "--out", str(tmp_path / name)]) == 2
    assert name in capsys.readouterr().err


def test_a_closed_pipe_ends_a_listing_quietly():
    command = [sys.executable, "-m", "knight_tours", "list", "8x8"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.readline().split()) == 64
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
