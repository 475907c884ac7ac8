"""`find`, `verify`, `draw` and `info` on boxes, twisted boards, graph files, Parquet and with conditions."""

import json

import pandas as pd
import pytest

import knight_tours as kt
from knight_tours.cli import main
from tour_engine.model.board import Board


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(words, status=0, into=None):
        assert main(words.split()) == status
        printed = capsys.readouterr()
        if into:
            (tmp_path / into).write_text(printed.out)
        return printed.out or printed.err

    return command


def test_a_box_is_read_in_every_form(run, tmp_path):
    tour = kt.find("3x4x2", kind="closed")
    assert str(tour).startswith("Layer 1\n") and tour.grid[tour[5][2]][tour[5][0]][tour[5][1]] == 6
    from_one = " ".join(",".join(str(x + 1) for x in cell) for cell in tour)
    for written in (tour, str(tour), list(tour), tour.names, "\n".join(tour.names), from_one):
        assert kt.verify(written).tour == tour
    for written in (tour.grid, str(tour).replace("Layer 1", "").replace("Layer 2", "")):
        assert kt.verify(written, board=(3, 4, 2)).tour == tour
    run("find 3x4x2 --wrap mobius --json", into="tour.json")
    assert "of 3x4x2" in run("verify tour.json")
    run("list 2x3x4 --limit 3 --jobs 1", into="tours.txt")
    assert run("verify tours.txt").count("tour of the 24 squares of 2x3x4") == 3


def test_faults_in_a_box():
    names = kt.find("3x4x2").names
    assert "is not a knight's move" in kt.verify([names[1], names[0], *names[2:]]).fault
    assert kt.verify(names[:-1], board="3x4x2").fault.endswith(f"unvisited: {names[-1]}")
    assert "off the 3x4x2 board" in kt.verify("a1:1 a2:3", board="3x4x2").fault
    for text, cause in (
        ("a1:1 b3 c1:1", "has a layer"),
        ("Layer 1\n1 2\nLayer 2\n3 4 5", "same number"),
        ("Layer 1\n1 2\nLayer 3\n3 4", "in order"),
    ):
        with pytest.raises(kt.BadInput, match=cause):
            kt.verify(text)


def test_a_box_can_be_completed():
    tour = kt.find("2x3x4", seed=1)
    puzzle = str(tour).replace(" 5", " .").replace("12", " .").replace("13", " .")
    assert tour in list(kt.completions(puzzle))


@pytest.mark.parametrize("method", ["depth-first", "backtracking", "warnsdorff", "euler", "patching"])
@pytest.mark.parametrize(("board", "wrap"), [("2x3x4", None), ("3x5", "mobius"), ("4x4", "klein")])
def test_general_methods_take_boxes_and_twists(method, board, wrap):
    tour = kt.find(board, wrap=wrap, method=method)
    assert kt.verify(tour.names, board=board, wrap=wrap) and "<svg" in tour.stages[-1].draw().svg


def test_a_twist_is_no_plain_wrap():
    tour = kt.find("5x5", kind="closed", wrap="mobius")
    assert kt.verify(str(tour), wrap="mobius").closed and not kt.verify(
        str(tour), wrap="columns", kind="closed"
    )


def test_verify_reports_features_and_demands_conditions(run):
    record = json.loads(run("verify example:jaenisch --json --symmetry eulerian"))
    (row,) = kt.features(kt.verify("example:jaenisch").tour).to_dict("records")
    assert record["symmetries"] == row["symmetries"] == "half-turn eulerian"
    assert record["symmetry_sentences"] == ["a half turn maps moves 1-32 onto 33-64"]
    assert row.items() <= record.items()
    assert f"Crossings: {row['crossings']}." in run("verify example:jaenisch --symmetry half-turn")
    assert "lacks the symmetry bergholtian" in run("verify example:jaenisch --symmetry bergholtian", 1)
    assert "it has a symmetry" in run("verify example:jaenisch --symmetry none --kind closed", 1)
    assert "it makes the move a1-c2" in run("verify example:jaenisch --avoid a1-c2", 1)
    run("verify example:jaenisch --through c6-d4")
    assert "does not make the move d4-e6" in run("verify example:jaenisch --through d4-e6", 1)


def test_parquet_files_of_tours(run, tmp_path):
    run("list 3x4 --wrap mobius --piece king --limit 5 --features --jobs 1 --out tours.parquet")
    assert run("verify tours.parquet").count("tour of the 12 squares") == 5
    run("draw tours.parquet --tour 5 --out last.svg")
    assert "choose one" in run("draw tours.parquet --out last.svg", 2)
    run("list 5x5 --start c3 --jobs 1 --out tours.parquet")
    frame = pd.read_parquet("tours.parquet").astype(str).iloc[[7]]
    frame.to_parquet("one.parquet")
    assert kt.verify(tmp_path / "one.parquet").tour.names == list(frame.iloc[0])
    frame.assign(step_2="a1").to_parquet("wrong.parquet")
    assert "step 1 on c3 to step 2 on a1" in run("verify wrong.parquet", 1)
    frame.iloc[:0].to_parquet("empty.parquet")
    frame.drop(columns="step_1").to_parquet("other.parquet")
    (tmp_path / "text.parquet").write_text("a1 c2")
    for name, cause in (("empty", "no tours"), ("other", "no column step_1"), ("text", "as a Parquet file")):
        assert cause in run(f"verify {name}.parquet", 2)


def test_graph_files(run, tmp_path):
    (tmp_path / "g.edges").write_text("a b\nb c\nc d\nd a\na c")
    assert run("find g.edges --start b --through a-c --avoid a-b", into="tour.txt").split() == list("bcad")
    assert "An open tour of the 4 nodes of the graph, from b to d" in run("verify tour.txt --board g.edges")
    assert "it makes the move a-c" in run("verify tour.txt --board g.edges --avoid a-c", 1)
    run("list g.edges --kind closed --jobs 1 --out tours.parquet")
    assert "A closed tour" in run("verify tours.parquet --board g.edges --kind closed")
    assert "needs a board" in run("draw tour.txt --board g.edges --out g.svg", 2)
    facts = json.loads(run("info g.edges --through a-c --json"))
    assert (facts["moves"], facts["closed"], facts["open"]) == (5, False, True)
    edges = [(1, 2), (2, 3), (3, 1)]
    assert kt.verify([1, 2, 3, 1], board=edges).closed and kt.verify(kt.find(edges), board=edges)
    assert kt.verify("NAME : t\nTOUR_SECTION\n1\n3\n2\n-1\nEOF", board=edges).tour[:] == (1, 3, 2)
    for nodes, fault in (
        ([1, 2], "stops"),
        ([1, 2, 1], "returns"),
        ([1, 1], "not an edge"),
        ([1, 5], "not a node"),
    ):
        assert fault in kt.verify(nodes, board=edges).fault


def test_info(run):
    text = " ".join(run("info 8x8 --symmetry quarter-turn").split())
    assert "Closed tours with symmetry quarter-turn: no; if a quarter turn" in text
    assert kt.info(8, symmetry="half-turn")["known"][0]["tours"] == 2432932
    assert kt.info("6x7", symmetry="eulerian")["open"] is False
    assert len(kt.info(8, through="a1-c2 a1-b3")["symmetries"]) == 2
    cube = kt.info("3x3x3")
    assert (len(cube["symmetries"]), cube["moves"], cube["open"]) == (48, 72, False)


@pytest.mark.parametrize("wrap", ["mobius", "klein"])
def test_info_counts_the_moves_of_twisted_boards(wrap):
    for rows in range(1, 6):
        for cols in range(1, 7):
            assert kt.info((rows, cols), wrap=wrap)["moves"] == len(Board(rows, cols, wrap=wrap).graph.edges)
