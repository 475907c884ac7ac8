"""Questions: defaults, meaningless combinations, graphs from Python, and keys."""

import networkx as nx
import numpy as np
import pytest

import naive
from knight_tours import BadInput, TooLarge
from knight_tours.formats.questions import make_question, make_questions

RING = ".../.#./..."


@pytest.mark.parametrize(
    ("options", "directed"),
    [
        ({"kind": "closed"}, False),
        ({"kind": "open"}, True),
        ({"kind": "unclosable"}, True),
        ({"kind": "closed", "directed": True}, True),
        ({"kind": "open", "directed": False}, False),
        ({"kind": "open", "distinct": True}, False),
        ({"kind": "closed", "start": "a1"}, True),
        ({"kind": "closed", "end": "a1"}, True),
    ],
)
def test_default_direction(options, directed):
    assert make_question("6x6", **options).directed is directed


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        (6, {"start": "a1", "end": "6,1"}, "same square"),
        (6, {"start": "a1", "directed": False}, "--undirected cannot"),
        (6, {"end": "a1", "distinct": True}, "--distinct cannot"),
        (6, {"directed": True, "distinct": True}, "--directed cannot"),
        (6, {"kind": "close"}, "did you mean 'closed'"),
        (6, {"wrap": "torus"}, "columns, rows, both"),
        (6, {"directed": "no"}, "true or false"),
        (6, {"start": (0, 6)}, r"runs from \(0, 0\) to \(5, 5\)"),
        (6, {"start": (-1, 0)}, "off the 6x6 board"),
        (6, {"start": 7}, "not a square"),
        (6, {"start": "centre"}, "no centre square"),
        (6, {"start": "topleft"}, "did you mean 'top-left'"),
        ("2..8:0", {}, "step of 0"),
        (6, {"piece": (1, 2)}, "must be text"),
        (6, {"start": "g1"}, "off the 6x6 board"),
        (RING, {"end": "b2"}, "b2 is a hole"),
        ("5..7", {}, "range of 3 boards"),
        ("8y8", {}, "neither a board size"),
        ("", {}, "neither a board size"),
        (-1, {}, "neither a board size"),
        (None, {}, "not a board"),
        (True, {}, "not a board"),
        (8.0, {}, "not a board"),
        ([], {}, "no nodes"),
        ([(1, 2, 3)], {}, "not an edge"),
        (["5x5", "ab"], {}, "not an edge"),
        ([(1, [2])], {}, "not an edge"),
        ([(1, float("nan"))], {}, "not an edge"),
        ([(1, 2)], {"start": 3}, "not a node"),
        ([(1, 2)], {"distinct": True}, "distinct needs a board"),
        ([(1, 2)], {"piece": "king"}, "piece needs a board"),
        ([(1, 2)], {"wrap": "rows"}, "wrap needs a board"),
        (nx.DiGraph([(1, 2)]), {"directed": False}, "one-way graph"),
    ],
)
def test_meaningless_questions(board, options, cause):
    with pytest.raises(BadInput, match=cause):
        make_question(board, **{"kind": "open", **options})


@pytest.mark.parametrize(
    ("mask", "tours"), [(RING, 2), ("...#/.#../..#./#...", 0), ("..#../#...#/...../.#.../#..##", 367)]
)
def test_masks_with_known_answers(tmp_path, mask, tours):
    (tmp_path / "shape.txt").write_text(mask.replace("/", "\n"))
    question = make_question(tmp_path / "shape.txt", kind="open", start="1,1")
    assert (question.name, question.row.mask) == ("shape", mask)
    assert len(naive.tours_of(question.problem)) == tours


@pytest.mark.parametrize(
    ("text", "names"),
    [("2..8:2", "2x2 4x4 6x6 8x8"), ("6x2..7:2", "6x2 6x4 6x6"), ("3..5:2x4..9:5", "3x4 3x9 5x4 5x9")],
)
def test_ranges_with_a_step(text, names):
    assert [question.name for question in make_questions(text)] == names.split()


@pytest.mark.parametrize(
    ("square", "names"),
    [
        ("top-left", "a3 a3"),
        ("Top right", "e3 g3"),
        ("bottom_left", "a1 a1"),
        ("bottom-right", "e1 g1"),
        ("centre", "c2 d2"),
        ("center", "c2 d2"),
        ((0, 1), "b3 b3"),
        (np.array([2, 0]), "a1 a1"),
    ],
)
def test_squares_that_follow_the_size(square, names):
    assert [each.row.end for each in make_questions("3x5..7:2", end=square)] == names.split()


def test_a_mask_is_not_named_like_a_rectangle(tmp_path):
    (tmp_path / "8x8.txt").write_text("..#")
    assert make_question(str(tmp_path / "8x8.txt"), kind="open").name == "mask-8x8"


def test_a_huge_board_is_cheap_until_its_graph_is_wanted():
    question = make_question("999999999", kind="open", start="a1")
    assert question.row.squares == 999999999**2
    with pytest.raises(TooLarge, match="limit is 20,000"):
        _ = question.problem


def test_keys_of_a_long_strip_build_no_graph():
    questions = make_questions("3x1..2000", kind="closed")
    assert len({question.row.question for question in questions}) == 2000
    assert not any({"cells", "graph"} & vars(question.board).keys() for question in questions)
    assert questions[-1].problem.graph.size == 6000


def test_keys_never_change():
    """Every stored result depends on these."""
    assert make_question(8, kind="closed").key == "4053981e3dbe5140acd07e14104de136"
    assert (
        make_question(RING, kind="open", start="a3", piece="king", wrap="rows").key
        == "46c5aad8201933479a717687a01e421b"
    )
    assert (
        make_question([("a", "b"), ("b", "c")], kind="open", end="c").key
        == "0531981d5cfd9add71910e2511e1da68"
    )


def test_a_key_ignores_names_and_spellings(tmp_path):
    (tmp_path / "plain").write_text("....\n....\n....")
    keys = {
        make_question("3x4", kind="open", start="a1").key,
        make_question((3, 4), kind="OPEN", start="3,1", piece="2,1", directed=True, wrap="none").key,
        make_question(tmp_path / "plain", kind="open", start="A1").key,
    }
    assert len(keys) == 1


def test_a_key_tells_every_option_apart():
    changes = [
        *({"board": board} for board in ("3x4", "4x3", "..../.#../....", "..../..#./....")),
        *({"kind": kind, "directed": True} for kind in ("closed", "unclosable")),
        *({"wrap": wrap} for wrap in ("rows", "columns", "both")),
        *({option: square} for option in ("start", "end") for square in ("a1", "a3")),
        {"directed": False},
        {"distinct": True},
        {"piece": "camel"},
    ]
    keys = {make_question(**{"board": "3x4", "kind": "open", **change}).key for change in changes}
    assert len(keys) == len(changes)


def test_forms_of_a_graph():
    edges = [(0, 1), (1, 2), (2, 0)]
    forms = [
        edges,
        iter([[2, 0], [0, 2], [1, 1], [2, 1], [1, 0]]),
        {0: [1, 2], 1: [2]},
        nx.cycle_graph(3),
        nx.MultiGraph(edges + edges),
    ]
    questions = [make_question(form, kind="closed") for form in forms]
    assert len({question.key for question in questions}) == 1
    assert questions[0].problem.graph.edges == ((0, 1), (0, 2), (1, 2))


def test_isolated_nodes_count_and_any_label_serves():
    graph = nx.Graph([("x", (1, 2)), ((1, 2), 0)])
    question = make_question(graph, kind="open", start=0, end="x")
    (path,) = naive.tours_of(question.problem)
    assert [question.labels[vertex] for vertex in path] == [0, (1, 2), "x"]
    assert (question.row.start, question.row.end) == ("0", "x")
    graph.add_node("alone")
    assert naive.tours_of(make_question(graph, kind="open").problem) == []


def test_a_question_in_words():
    question = make_question("5x6", kind="open", piece="camel", wrap="both", start="a1", end="1,6")
    assert str(question) == "open 5x6 camel, wrap both, from a1 to f5, directed"
