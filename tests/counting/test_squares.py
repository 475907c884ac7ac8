import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import pyarrow.parquet as pq
import pytest

import knight_tours as kt
from counting_fixtures import edit_count
from knight_tours.cli import main
from knight_tours.counting import squares as task
from knight_tours.formats.questions import make_question
from knight_tours.pictures.heatmap import move_heatmap, start_heatmap
from knight_tours.store import parquet, tables
from tour_engine.model.board import Board

FIVE = """\
304   0  56   0 304
  0  56   0  56   0
 56   0  64   0  56
  0  56   0  56   0
304   0  56   0 304
"""
MASK = "..#..\n#...#\n.....\n.#...\n#..##"


def squares(results, *arguments):
    return main(["squares", *map(str, arguments), "--results", str(results)])


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("3x7", {}),
        ("3x7", {"directed": False}),
        ("3x10", {"kind": "closed"}),
        ("3x10", {"kind": "closed", "directed": True}),
        ("3x10", {"kind": "closed", "start": "a3"}),
        ("3x10", {"kind": "closed", "end": "c2"}),
        ("3x4", {"kind": "unclosable", "piece": "wazir"}),
        ("3x4", {"wrap": "columns", "end": "b2"}),
        (MASK, {"start": "a5"}),
        ("1x1", {}),
        ("1x2", {"piece": "wazir"}),
        ("2x3", {}),
        ("4x4", {}),
    ],
)
def test_tables_agree_with_the_listed_tours(board, options, tmp_path):
    starts, moves = Counter(), Counter()
    closed, ends = options.get("kind") == "closed", {"start", "end"} & set(options)
    for tour in kt.tours(board, **options):
        names = tour.names
        both = {names[0], names[-1]} if options.get("directed") is False else names[:1]
        starts.update(names if closed and not ends else both)
        moves.update(map(frozenset, pairwise(names + names[:closed])))
    frame = kt.squares(board, results=tmp_path, **options)
    assert Counter(dict(zip(frame["start"], frame["tours"], strict=True))) == starts
    frame = kt.squares(board, moves=True, results=tmp_path, **options)
    assert Counter({frozenset((a, b)): tours for a, b, tours in frame.to_numpy()}) == moves


def test_the_published_table_is_matched_stored_and_reused(tmp_path, capsys, monkeypatch):
    assert squares(tmp_path, "5x5") == 0
    out, err = capsys.readouterr()
    assert out == FIVE and "matches A165134(5)" in err
    stored = pd.read_parquet(tmp_path / "squares")
    assert set(stored["status"]) == {"match"} and stored.set_index("start")["tours"]["c3"] == 64
    assert pd.read_parquet(tmp_path / "moves")["tours"].sum() == 24 * 1728
    assert stored["work"].sum() == kt.shards(tmp_path)["work"].sum() > 0

    monkeypatch.delattr(task, "table_of_run")
    assert squares(tmp_path, "5x5", "--json") == 0
    out, err = capsys.readouterr()
    assert json.loads(out.splitlines()[0]) == {"start": "a5", "row": 0, "col": 0, "tours": "304"}
    assert "reused" in err
    assert squares(tmp_path, "5x5", "--moves") == 0
    assert len(capsys.readouterr().out.splitlines()) == 48


def test_counts_past_64_bits_are_exact(tmp_path):
    for _ in ("counted", "reused"):
        frame = kt.squares("3x48", kind="closed", moves=True, results=tmp_path)
        assert frame["tours"].sum() == 144 * kt.count("3x48", kind="closed") > 144 << 64


def test_a_bare_graph_keeps_its_nodes(tmp_path):
    for _ in ("counted", "reused"):
        frame = kt.squares([(1, "b"), ("b", (3, 4))], results=tmp_path)
        assert dict(zip(frame["start"], frame["tours"], strict=True)) == {1: 1, "b": 0, (3, 4): 1}


def plant(monkeypatch, changes):
    tabulate = task.table_of_run

    def wrong(run):
        table = tabulate(run)
        return replace(table, starts=tuple(n + changes.get(v, 0) for v, n in enumerate(table.starts)))

    monkeypatch.setattr(task, "table_of_run", wrong)


@pytest.mark.parametrize(
    ("board", "changes", "words"),
    [("5x5", {0: 1, 4: -1}, "305 from a5, but A165134 has 304"), ("3x4", {0: 1}, "add up to 17, not 16")],
)
def test_a_wrong_table_is_loud_and_never_reused(board, changes, words, tmp_path, capsys, monkeypatch):
    plant(monkeypatch, changes)
    for _ in range(2):
        assert squares(tmp_path, board) == 1
        out, err = capsys.readouterr()
        assert not out and words in err
    assert [table.status for table in tables.read_tables(tmp_path)] == ["mismatch"]


def test_a_recount_that_differs_keeps_both_tables(tmp_path, capsys, monkeypatch):
    assert squares(tmp_path, "3x4") == squares(tmp_path, "3x4", "--recount") == 0
    assert len(tables.read_tables(tmp_path)) == 1
    plant(monkeypatch, {0: 1, 3: -1})
    assert squares(tmp_path, "3x4", "--recount") == squares(tmp_path, "3x4") == 1
    assert "CONFLICT" in capsys.readouterr().err
    assert list(pd.read_parquet(tmp_path / "squares")["status"]) == ["conflict"] * 24
    right, wrong = tables.read_tables(tmp_path)
    assert kt.forget(wrong.id, results=tmp_path).empty and squares(tmp_path, "3x4") == 0
    assert [table.starts for table in tables.read_tables(tmp_path)] == [right.starts]
    assert list(pd.read_parquet(tmp_path / "squares")["status"]) == ["match"] * 12


def test_a_table_must_agree_with_the_stored_count(tmp_path):
    options = {"kind": "open", "piece": "king", "results": tmp_path}
    kt.count("3x4", **options)
    total = kt.squares("3x4", **options)["tours"].sum()
    (path,) = (tmp_path / "counts").iterdir()
    edit_count(path, 7)
    with pytest.raises(kt.Inconsistent, match=f"{total} tours, but the stored count .* has 7"):
        kt.squares("3x4", **options)


@pytest.mark.parametrize("damage", ["truncate", "edit", "newer"])
def test_a_damaged_or_newer_file_is_named_and_left_alone(damage, tmp_path, capsys, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(parquet, "FORMAT", parquet.FORMAT + (damage == "newer"))
        assert squares(tmp_path, "3x4") == 0
    (path,) = (tmp_path / "moves").iterdir()
    if damage == "truncate":
        path.write_bytes(path.read_bytes()[:-20])
    elif damage == "edit":
        table = pq.read_table(path)
        edited = table.set_column(table.column_names.index("tours_text"), "tours_text", [["1"] * len(table)])
        pq.write_table(edited.replace_schema_metadata(pq.read_metadata(path).metadata), path)
    before = path.read_bytes()
    assert squares(tmp_path, "3x4") == 2
    assert path.name in capsys.readouterr().err and path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "status"), [(["5x5", "--distinct"], 2), (["5x5", "--out", "x.doc"], 2), (["20x20"], 3)]
)
def test_refusals_store_nothing(arguments, status, tmp_path):
    assert squares(tmp_path, *arguments) == status
    assert not list(tmp_path.rglob("*.parquet"))


def test_heat_maps_are_written_and_a_masks_name_stays_text(tmp_path, capsys):
    mask = tmp_path / "<b>$x^$&.txt"
    mask.write_text(MASK)
    for name, more in [("a.png", []), ("a.pdf", ["--moves"]), ("a.svg", []), ("b.svg", [])]:
        assert squares(tmp_path, mask, "--out", tmp_path / name, *more) == 0
    assert capsys.readouterr().out.split()[:3:2] == ["367", "#"]
    assert (tmp_path / "a.png").read_bytes()[1:4] == b"PNG" and (tmp_path / "a.pdf").read_bytes()[
        1:4
    ] == b"PDF"
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_a_heat_map_shows_long_counts_exactly_and_longer_ones_as_shares():
    def labels(counts):
        figure = start_heatmap(Board(1, 3), counts, sum(counts))
        return [text.get_text() for text in figure.axes[0].texts][-3:]

    assert labels([12345678901234567, 0, 1000]) == ["12,345,678,\n901,234,567", "0", "1,000"]
    assert labels([3 * 10**5000, 0, 10**5000]) == ["75%", "0", "25%"]


@pytest.mark.parametrize("board", ["5x5", "3x45"])
def test_wrapped_and_folded_moves_keep_their_whole_length(board):
    board = make_question(board, kind="open", wrap="columns").board
    edges = len(board.graph.edges)
    drawn = move_heatmap(board, [1] * edges, 1).axes[0].collections
    lines = [line for each in drawn if hasattr(each, "get_segments") for line in each.get_segments()]
    assert len(lines) > edges
    assert sum(sum((b - a) ** 2) ** 0.5 for a, b in lines) == pytest.approx(edges * 5**0.5)


@pytest.mark.parametrize("moves", [False, True])
def test_the_library_draws_a_table_that_it_gave(moves):
    table = kt.squares("5x5", moves=moves)
    axes = kt.heatmap(table.sort_values("tours"), title="Mine").axes[0]
    if moves:
        lines = [each.get_segments() for each in axes.collections if hasattr(each, "get_segments")]
        assert sum(map(len, lines)) == len(table) == 48
    else:
        assert [text.get_text() for text in axes.texts][-25:] == FIVE.split()
    assert "Mine" in axes.get_title() + axes.figure.get_suptitle() + axes.get_title("left")
    with pytest.raises(kt.BadInput, match=r"kt\.squares"):
        kt.heatmap(pd.DataFrame({"start": ["a1"], "tours": [1]}))
