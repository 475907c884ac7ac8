"""Symmetries, set moves, boxes and twists as users write them, and as results keep them."""

import json

import pytest

import knight_tours as kt
from knight_tours.cli import main
from knight_tours.formats.questions import make_question, questions_on
from knight_tours.question import Question

QUESTIONS = [
    *(("3x4", {"wrap": wrap}) for wrap in ("none", "columns", "both", "mobius", "klein")),
    *(("3x4", {"symmetry": name}) for name in ("half-turn", "left-right", "top-bottom", "any", "none")),
    *(("3x4", {option: moves}) for option in ("through", "avoid") for moves in ("a1-c2", "a1-c2 d3-b2")),
    ("3x4", {"through": "a1-c2", "avoid": "b1-d2", "start": "a1"}),
    ("3x4", {"avoid": "a1-c2 d3-b2", "symmetry": "half-turn", "distinct": True}),
    ("3x4x2", {}),
    ("3x4x2", {"start": "a1:2", "through": "a1:1-c1:2"}),
    ("3x4x2", {"wrap": "mobius"}),
    ("..../.#../....", {"avoid": "a1-c2"}),
]


@pytest.mark.parametrize(
    "moves",
    ["a1-c2", "C2 \u2013 a1", "bottom-left-c2", "6,1-5,3", ("a1", "c2"), ((5, 0), (4, 2)), [["c2", (5, 0)]]],
)
def test_spellings_of_a_move(moves):
    assert make_question(6, through=moves).row.through == "a1-c2"


@pytest.mark.parametrize(
    "moves", ["a1-c2 b1-d2", "b1-d2, a1-c2", ["a1-c2", "d2-b1"], ["a1-c2", "b1-d2", ("c2", "a1")]]
)
def test_spellings_of_several_moves(moves):
    assert make_question(6, avoid=moves).key == make_question(6, avoid=["c2-a1", "b1-d2"]).key


@pytest.mark.parametrize(
    ("square", "name"),
    [("a1:2", "a1:2"), ("3,1,2", "a1:2"), ((2, 0, 1), "a1:2"), ("top-right", "e3:1"), ("centre", "c2:2")],
)
def test_squares_of_a_box(square, name):
    assert make_question("3x5x3", start=square).row.start == name


def test_a_box_of_one_layer_is_the_flat_board():
    assert make_question("3x4x1", start="a1:1") == make_question("3x4", start="a1")


@pytest.mark.parametrize(
    ("board", "options", "cause"),
    [
        ("5x6", {"symmetry": "quarter-turn"}, "5x6 lacks the symmetry quarter-turn"),
        ("5x5", {"symmetry": "diagonal", "wrap": "klein"}, "lacks the symmetry"),
        ("#../.../...", {"symmetry": "diagonal"}, "lacks the symmetry"),
        ("6x6", {"symmetry": "half"}, "unknown symmetry"),
        ("6x6", {"symmetry": "any", "start": "a1"}, "cannot go with --start"),
        ("6x6", {"symmetry": "eulerian"}, "is for closed tours"),
        ("6x6", {"symmetry": "half-turn", "through": "a1-c2"}, "add --through d5-f6"),
        ("6x6", {"through": "a1-a2"}, "a1-a2 is not a move of the knight on 6x6"),
        ("6x6", {"through": "a1-c9"}, "off the 6x6 board"),
        ("6x6", {"through": "a1"}, "a move such as a1-c2"),
        ("6x6", {"avoid": 3}, "a move such as a1-c2"),
        ("6x6", {"through": "a1-c2", "avoid": "c2-a1"}, "both --through and --avoid"),
        ("3x3x3", {"distinct": True}, "is a box"),
        ("3x3x3", {"symmetry": "any"}, "is a box"),
        ("3x3x3", {"start": "a1"}, "needs a layer"),
        ("3x3x3", {"start": "a1:4"}, "has 3 layers"),
        ("3x3x3", {"start": (0, 0)}, "row, column, layer"),
        ([(1, 2)], {"symmetry": "none"}, "symmetry needs a board"),
        ([(1, 2), (2, 3)], {"avoid": (1, 3)}, "1-3 is not a move"),
    ],
)
def test_refusals(board, options, cause):
    with pytest.raises(kt.BadInput, match=cause):
        make_question(board, **options)


def test_the_diagonal_mirror_keeps_a1():
    assert make_question(".../.../#..", symmetry="diagonal").symmetry == "diagonal"


def test_a_symmetry_of_closed_tours_asks_for_no_open_ones():
    assert [question.kind for question in questions_on(["6x7"], None, symmetry="eulerian")] == ["closed"]


def test_questions_are_told_apart_and_read_back():
    questions = [make_question(board, **options) for board, options in QUESTIONS]
    for name in (lambda q: q.key, str, lambda q: q.outline):
        assert len(set(map(name, questions))) == len(questions)
    for question in questions:
        assert Question.from_row(question.row) == question
        assert Question.from_json(json.loads(json.dumps(question.to_json()))) == question
    assert [each.board.wrap for each in questions if each.strip] == ["none", "columns"]


def test_the_command_line_asks_each_question_again(tmp_path, capsys):
    for board, options in QUESTIONS:
        question = make_question(board, **options)
        words = [
            "count",
            *question.row.arguments(),
            "--results",
            str(tmp_path),
            "--json",
            "--jobs",
            "1",
        ]
        assert main(words) == 0
        row = json.loads(capsys.readouterr().out)
        assert row["question"] == question.key
        if question.squares <= 12:
            assert int(row["tours"]) == sum(1 for _ in kt.tours(board, jobs=1, **options))
    assert main(["check", "--results", str(tmp_path)]) == 0
    assert len(kt.load(tmp_path)) == len(QUESTIONS)


def test_keys_never_change():
    """Every stored result depends on these."""
    assert (
        make_question("3x4x2", through="a1:1-c1:2", avoid="a1:1-c2:1", wrap="klein").key
        == "a94583130db031a85a86dde53c1a2b7f"
    )
    assert make_question(8, kind="closed", symmetry="half-turn").key == "974b2c6759f0f866422473329ad33120"


@pytest.mark.parametrize(
    ("board", "options", "tours"),
    [
        ("6x7", {"kind": "closed", "symmetry": "eulerian"}, 526),
        ("6x7", {"kind": "closed", "symmetry": "bergholtian"}, 38),
        ("6x7", {"kind": "closed", "symmetry": "top-bottom"}, 530),
        ("6x6", {"kind": "closed", "symmetry": "quarter-turn", "distinct": True}, 5),
        ("6x6", {"kind": "closed", "symmetry": "none", "distinct": True}, 1245 - 22),
        ("10x10", {"kind": "closed", "symmetry": "quarter-turn", "distinct": True, "piece": "giraffe"}, 50),
        ("3x9", {"symmetry": "any", "distinct": True}, 12),
        ("2x2x2", {"piece": "wazir"}, 144),
        ("3x3x3", {}, 0),
    ],
)
@pytest.mark.parametrize("engine", ["frontier", "prefix"])
def test_published_counts(board, options, tours, engine):
    assert kt.count(board, engine=engine, jobs=1, **options) == tours
