"""`--length`, `--one-way` and the riders, in every command that takes them."""

import math
import shlex
from collections import Counter
from itertools import pairwise, permutations, product
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import knight_tours as kt
from knight_tours.formats.questions import make_question
from knight_tours.listing import sifting
from knight_tours.running import plans
from knight_tours.single import best

ARCS = [("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("d", "a"), ("b", "d"), ("d", "b")]


@pytest.mark.parametrize("kind", ["closed", "open", "unclosable"])
@pytest.mark.parametrize("length", ["any", 6, "1..4"])
def test_length_means_the_same_in_every_command(kind, length, tmp_path):
    asked = {"kind": kind, "length": length}
    tours = list(kt.tours("3x5", **asked))
    assert len(set(tours)) == len(tours) == kt.count("3x5", **asked) > 0
    assert kt.census("3x5", by="length", **asked).set_index("length")["tours"].to_dict() == Counter(
        map(len, tours)
    )
    assert set(kt.sample("3x5", n=30, seed=1, **asked)) <= set(tours)
    assert all(kt.verify(tour, **asked) for tour in [*tours[::7], kt.find("3x5", **asked)])
    assert kt.squares("3x5", moves=True, **asked)["tours"].sum() == sum(
        len(t) - (kind != "closed") for t in tours
    )
    kt.tours("3x5", out=(path := tmp_path / "tours.parquet"), features=True, **asked)
    table = pd.read_parquet(path)
    assert [
        [name for name in row if isinstance(name, str)] for row in table.filter(like="step_").to_numpy()
    ] == [t.names for t in tours]
    assert table["turns"].tolist() == kt.features(tours)["turns"].tolist()
    assert kt.verify(path, nth=len(tours), **asked).tour == tours[-1]


def test_short_tours_are_printed_and_read_back(cli):
    asked = ["--kind", "closed", "--length", "4..6"]
    lines = cli("list", "4x4", *asked).out.splitlines()
    assert [line.split() for line in lines] == [
        row["tour"] for row in cli("list", "4x4", *asked, "--json").rows
    ]
    assert {len(line.split()) for line in lines} == {4, 6}
    Path("tour.txt").write_text(grid := cli("find", "4x4", *asked).out)
    assert "." in grid and "of the 16 squares" in cli("verify", "tour.txt", *asked).out
    assert cli("verify", "tour.txt").status == 1
    assert "not 8 to 16" in cli("verify", "tour.txt", "--length", "8..99").out
    assert kt.verify("a1 b3 d4 c2 a1", length="any").symmetry_sentences


def test_equal_lengths_are_one_question_and_a_whole_tour_has_none():
    def key(length, kind="open"):
        return make_question("3x4", kind=kind, length=length).key

    assert key(12) == key("12..20") == key(None) != key(11) and key("any") == key(" 2 .. 99") != key("1..12")
    assert key("any", "closed") == key("1..12", "closed")
    assert kt.count("3x4", length=13) == kt.count("3x4", kind="closed", length=2) == 0


def test_counts_are_compared_with_the_oeis_and_confirmed(cli):
    rows = cli("count", "3..5", "--kind", "closed", "--length", "any", "--json").rows
    assert [(row["reference"], row["lengths"]) for row in rows] == [
        (f"A234623({n})", "any") for n in (3, 4, 5)
    ]
    Path("job.toml").write_text('[[count]]\nboards = ["3x3..9"]\nkind = "open"\nlength = "5..7"\n')
    assert (
        kt.confirm("job.toml", results="results", out="page.md").confirmations == 2
        and cli("check").status == 0
    )
    assert "--length 5..7" in Path("page.md").read_text() and "simple path" in Path("page.md").read_text()
    for entry in ("A186441", "A212715", "A096970", "A268838"):
        assert "4 terms" in cli("bfile", entry, "--terms", 4).err and cli("check").status == 0


def test_a_sample_of_set_lengths_may_be_sifted(monkeypatch):
    monkeypatch.setattr(sifting, "_PATIENT_SECONDS", 0.0)
    monkeypatch.setattr(sifting, "_QUICK_SECONDS", 0.0)
    monkeypatch.setattr(sifting, "_SECONDS_A_DRAW", 0.0)
    asked = {"kind": "closed", "length": "6..8"}
    assert set(kt.sample("4x4", n=2000, seed=1, **asked)) == set(kt.tours("4x4", **asked))


@pytest.mark.parametrize(("kind", "squares"), [("open", 11), ("closed", 8)])
def test_the_longest_uncrossed_tour(kind, squares, monkeypatch):
    asked = {"kind": kind, "length": "any", "where": "crossings == 0"}
    tour = kt.find("5x5", most="length", **asked)
    assert (tour.best, tour.optimal, len(tour)) == (("length", squares), True, squares)
    monkeypatch.setattr(best, "_WORTH_TRYING", 0)
    annealed = kt.find("5x5", **asked | {"length": squares}, start=tour.names[0])
    assert len(annealed) == squares and kt.features(annealed)["crossings"].item() == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.edges", "".join(f"{a} {b}\n" for a, b in ARCS)),
        ("g.edges", "# directed\n" + "".join(f"{a} -> {b}\n" for a, b in ARCS)),
        ("g.edges", "Source,Target,Type\n" + "".join(f"{a},{b},Directed\n" for a, b in ARCS)),
        ("g.graphml", "\n".join(nx.generate_graphml(nx.DiGraph(ARCS)))),
    ],
    ids=["plain", "arrows", "table", "graphml"],
)
def test_a_one_way_file_is_its_digraph(cli, name, text):
    Path(name).write_text(text)
    paths = {path for path in permutations("abcd") if set(pairwise(path)) <= set(ARCS)}
    closed, every = cli("count", name, "--one-way", "--json").rows
    assert (closed["directed"], int(every["tours"])) == (True, len(paths))
    assert 4 * int(closed["tours"]) == sum((path[-1], path[0]) in ARCS for path in paths)
    assert closed["question"] == make_question(nx.DiGraph(ARCS), kind="closed").key
    assert (
        set(map(tuple, kt.tours(name, one_way=True)))
        == paths
        == set(map(tuple, kt.sample(name, one_way=True, n=99)))
    )
    found = list(kt.find(name, one_way=True, start="a"))
    assert kt.verify(found, board=name, one_way=True) and not kt.verify(found[::-1], board=name, one_way=True)
    assert cli("confirm", name, "--one-way").status == cli("check").status == 0


def test_a_hole_stops_a_rider_and_a_visited_square_does_not():
    assert kt.count("1x4", piece="rook") == 24 and kt.count("..#..", piece="rook") == 0
    assert kt.count("..#../.....", piece="rook", start="a2", end="e2", length=2) == 0
    assert (
        kt.count("1x5", piece="rook", wrap="columns")
        == kt.count("..#...", piece="rook", wrap="columns")
        == 120
    )
    assert kt.count("2x2", piece="queen") == kt.count("2x2", piece="bishop+rook+wazir") == 24
    assert kt.count("3x5", piece="nightrider", length=2) == kt.count("3x5", length=2) + 4
    assert not kt.verify("a1 b1 d1", board="..#.", piece="rook") and kt.verify("a1 c1 b1", piece="rook")
    tour = kt.find("..#./..../.#..", piece="rook+knight", kind="closed")
    assert kt.verify(tour) and kt.info("..#.", piece="rook")["moves"] == 1
    assert kt.census("3x3", piece="rook", by="angle_0")["tours"].sum() == kt.count("3x3", piece="rook")


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("count 5x5 --length 0", 2, "--length must be any"),
        ("count 5x5 --length 9..4", 2, "--length must be any"),
        ("count 6x6 --length any --symmetry half-turn", 2, "counted by folding"),
        ("count 5x5 --one-way", 2, "is for a graph's edges"),
        ("count 99x99 --piece rook", 3, "sides of at most 32"),
        ("estimate 9x9 --length any", 2, "cannot follow"),
        ("find 5x5 --length 5 --method euler", 2, "search of their own"),
        ("find 5x5 --kind closed --length 5", 1, "with length 5 exists"),
        ("count 12x12 --length any", 3, "knight-tours find 12x12"),
    ],
)
def test_refusals(cli, line, status, cause):
    ran = cli(*shlex.split(line))
    assert ran.status == status and cause in ran.err


def test_the_whirling_tours_of_the_chessboard():
    """Every move goes anticlockwise about the centre. Knuth counted 1120."""
    squares = list(product(range(-7, 8, 2), repeat=2))
    moves = [(a, b) for a, b in permutations(squares, 2) if math.dist(a, b) == math.hypot(2, 4)]
    whirling = [(a, b) for a, b in moves if a[0] * b[1] > a[1] * b[0]]
    assert kt.count(whirling, kind="closed", one_way=True) == 1120


def test_short_paths_of_a_large_board_need_no_plan_of_the_frontier_engine(monkeypatch):
    monkeypatch.setattr(plans, "frontier_plan", None)
    assert kt.count("8x8", length=3) == 1672
