"""`find`, `verify`, `draw` and `info` as they are typed, and the pictures."""

import io
import json
import pickle
import subprocess
import sys
from math import comb
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from PIL import Image

import knight_tours as kt
from knight_tours.cli import main
from knight_tours.pictures.scene import Scene
from strategies import boards
from tour_engine.model.board import Board


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, given=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        return main(line.split()), *capsys.readouterr()

    return run


def has_colour(image, colour):
    return bool((np.abs(np.asarray(image.convert("RGB"), dtype=int) - colour).max(axis=2) < 20).any())


def test_find_prints_a_bare_grid_that_verify_reads(run):
    status, grid, said = run("find 8x8 --start e4")
    assert (status, said) == (0, "") and np.loadtxt(io.StringIO(grid))[4, 4] == 1
    assert "from e4" in run("verify -", grid)[1]


def test_json_carries_the_board(run):
    _, line, _ = run("find ..#/.../... --piece king --wrap rows --kind closed --json")
    status, verdict, _ = run("verify - --json --kind closed", line)
    assert status == 0 and json.loads(verdict)["squares"] == len(json.loads(line)["tour"]) == 8


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("find 5x5 --kind closed", 1, "No closed tour of 5x5 exists: both sides are odd"),
        ("find 41 --method warnsdorff --tie-break order", 3, "gave up"),
        ("find 99999", 3, "limit"),
        ("find 5 --passes 1", 2, "only with --method warnsdorff"),
        ("find 5 --trials 0", 2, "from 1"),
        ("find 5 --all", 2, "needs --complete"),
        ("find 5 --explain --out stages.png", 2, ".html or .gif"),
        ("find 31 --explain --out stages.gif", 3, "900 squares"),
        ("find 5..7", 2, "range"),
        ("find 8 --complete absent.txt", 2, "cannot read absent.txt"),
        ("verify absent.txt", 2, "cannot read absent.txt"),
        ("draw example:jaenisch --out tour.jpg", 2, ".svg, .png, .pdf or .gif"),
        ("draw example:jaenisch", 2, "--out"),
        ("draw example:jaenisch --out tour.svg --tour 0", 2, "from 1"),
        ("find 101 --out walk.gif", 3, "too large to draw"),
        ("find", 2, "give a board"),
        ("find --trials 2", 2, "board"),
        ("find 5 --origin 0", 2, "without --complete"),
        ("find 5 --holes .", 2, "use --free"),
        ("find 5 --limit 3", 2, "--limit cannot be used without --all"),
        ("find 5 --trials 2 --explain", 2, "--explain cannot be used with --trials"),
        ("find 5 --trials 2 --all", 2, "--all cannot be used with --trials"),
        ("find 5 --trials 2 --method euler --passes 2", 2, "only with --method warnsdorff"),
        ("find --complete example:euler-60 --all --method euler", 2, "--method cannot be used with --all"),
        ("find --complete example:euler-60 --all --limit 0", 2, "from 1"),
        ("verify example:jaenisch --free X", 2, "use --holes"),
        ("verify example:jaenisch --kind open --symmetry eulerian", 2, "is for closed tours"),
        ("info 5 --kind closed", 2, "--kind"),
        ("draw example:jaenisch --out tour.svg --tour 2", 2, "holds 1 tour"),
    ],
)
def test_failures_have_their_status(run, line, status, words):
    result = run(line)
    assert result[:2] == (status, "") and words in result[2]


def test_a_tour_on_each_line(run):
    good = " ".join(kt.find(5).names)
    text = f"{good}\n{good.rsplit(maxsplit=1)[0]}\n{good}\n"
    status, out, said = run("verify -", text)
    assert status == 1 and "2: Not a tour" in out and "2 of 3" in said
    assert run("draw - --out tour.svg", text)[0] == 2
    assert run("draw - --out tour.svg --tour 3", text)[0] == 0


def test_find_loads_nothing_heavy():
    script = "import sys; from knight_tours.cli import main; main(['find', '8']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "numpy" in loaded.split() and not {"numba", "pandas", "matplotlib"} & set(loaded.split())


def test_info(run):
    facts = json.loads(run("info 8x8 --json")[1])
    assert (facts["squares"], facts["moves"], len(facts["symmetries"])) == (64, 168, 8)
    assert facts["closed"] is facts["open"] is True and int(facts["bound"]) == comb(168, 63)
    assert "Closed tours: no" in run("info 4x9")[1] and "Open tours: yes" in run("info 4x9")[1]
    assert "from a1 to h8: no; a1 and h8 have the same colour" in run("info 8 --start a1 --end h8")[1]
    assert "Closed tours: yes" in run("info 3x5 --wrap both")[1]
    assert "not known" in run("info 99999 --piece zebra")[1]


def test_info_gives_the_known_counts(run):
    known = {"kind": "closed", "directed": False, "tours": "9862", "source": "A001230(3)"}
    assert known in json.loads(run("info 6 --json")[1])["known"]
    assert {**known, "tours": 9862} in kt.info(6)["known"]
    text = run("info 8")[1]
    assert "13267364410532" in text and max(map(len, text.splitlines())) <= 80


@given(boards().filter(lambda board: board.squares))
def test_info_counts_the_boards_moves(board):
    assert kt.info(board)["moves"] == len(board.graph.edges)


def test_svg_is_repeatable_and_shows_in_a_notebook(run, tmp_path):
    for name in ("a", "b"):
        assert run(f"draw example:jaenisch --out {name}.svg --numbers")[0] == 0
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert ElementTree.fromstring(kt.find(5)._repr_svg_()).tag.endswith("svg")
    assert kt.find(200)._repr_svg_() is None


def test_only_a_wrong_move_is_red(run, tmp_path):
    for moves, red in (("a1 b3 c5", False), ("a1 b3 c4", True)):
        status, _, said = run("draw - --board 5 --out path.png", moves)
        assert status == 0 and "Not a tour" in said
        assert has_colour(Image.open(tmp_path / "path.png"), (0xD7, 0x19, 0x1C)) == red
    assert run("draw - --out none.png", "1 1/2 3/4 5")[0] == 1 and not (tmp_path / "none.png").exists()


def test_a_gif_has_a_frame_for_each_square(tmp_path):
    kt.find("3x4").draw(tmp_path / "walk.gif")
    with Image.open(tmp_path / "walk.gif") as walk:
        walk.seek(5)
        assert walk.n_frames == 12 and has_colour(walk, (0x1B, 0x7F, 0x5C))


def test_a_wrapped_move_leaves_by_the_edge():
    scene = Scene(Board(3, 8, wrap="columns"))
    halves = scene.add_moves([((0, 7), (1, 1))], "blue")[1].get_path().vertices.tolist()
    assert halves == [[7.5, 0.5], [9.5, 1.5], [1.5, 1.5], [-0.5, 0.5]]


def test_too_large_to_draw(tmp_path):
    with pytest.raises(kt.TooLarge, match="10,000"):
        kt.find(101).draw(tmp_path / "walk.gif")


def test_a_tour_is_an_immutable_sequence():
    tour = kt.find(".../.#./...", start="a3", end="c2")
    assert (len(tour), tour[0], tour[-1], tour[:2]) == (8, (0, 0), (1, 2), ((0, 0), (2, 1)))
    assert str(tour) == "1 6 3\n4 # 8\n7 2 5" and tour.closed and (1, 1) not in tour
    assert {pickle.loads(pickle.dumps(tour))} == {tour} == {kt.verify(tour).tour}


def test_a_failed_pass_prints_its_path(run):
    status, line, _ = run("find 41 --method warnsdorff --tie-break order --json")
    record = json.loads(line)
    assert (status, record["tour"], record["passes"]) == (3, None, 1)
    assert record["length"] == len(record["path"]) < 41 * 41
    assert json.loads(run("find 5 --method depth-first --json")[1])["backtracks"] == 33951
    assert "took 1 pass." in run("find 8 --method warnsdorff")[2]


def test_trials_as_rows_and_a_heat_map(run, tmp_path):
    status, out, _ = run("find 5 --trials 3 --tie-break random,roth --json --out rates.png")
    rows = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and len(rows) == 50 and Image.open(tmp_path / "rates.png").width > 500
    assert {row["successes"] for row in rows if row["start"] == "b1"} == {0}
    assert len(run("find 5 --trials 3 --csv")[1].splitlines()) == 26
    assert (
        run("find 5 --trials 3 --start a1")[1] == "warnsdorff, ties: roth: 3 of 3 trials from a1 (100.0%)\n"
    )


def test_completions_say_whether_they_are_all(run):
    assert "unique" in run("find --complete - --all", ". . . 1/. . . ./12 . . .")[2]
    status, out, said = run("find 5 --complete - --all --limit 3", "a1")
    assert status == 0 and "There are more" in said and "3 of 3" in run("verify -", out)[2]
    _, out, said = run("find 5 --complete - --all --json --limit 64", "c3")
    assert len(out.splitlines()) == 64 and "all 64" in said


def test_stages_as_a_page_and_a_gif(run, tmp_path):
    (tmp_path / "<b>.txt").write_text("....\n....\n....")
    stages = kt.find("3x4", method="warnsdorff").stages
    for name in ("page.html", "film.gif"):
        assert run(f"find <b>.txt --method warnsdorff --explain --out {name}")[0] == 0
    page = (tmp_path / "page.html").read_text()
    assert page.count("<img") == len(stages) == Image.open(tmp_path / "film.gif").n_frames
    assert "tour of &lt;b&gt;" in page and stages[3].caption in page
    assert ElementTree.fromstring(stages[3]._repr_svg_()).tag.endswith("svg")
    assert stages[:2]._repr_html_().count("<img") == 2
    assert run("find 3 --method depth-first --start a1 --explain --out none.html")[0] == 1
    assert "Dead end" in (tmp_path / "none.html").read_text()


def test_pictures_without_a_file():
    tour = kt.find(5)
    assert len(tour.draw(arrows=True).svg) > len(tour.draw().svg)
    assert ElementTree.fromstring(kt.draw(tour[:7], board=5, origin=0)._repr_svg_()).tag.endswith("svg")


def test_sums_on_an_oblong_board_are_told_without_a_name():
    both = str(kt.verify("1 7 6 4/8 2 3 5", piece="king+knight+0,2+0,3"))
    assert both.endswith("Every row sums to 18, and every column to 9.")
    assert str(kt.verify("1 2 3/6 5 4", piece="wazir")).endswith("column sums to 7, but the rows differ.")
