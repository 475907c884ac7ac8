"""The published values, the sequences that they belong to, and b-files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knight_tours as kt
from knight_tours import BadInput
from knight_tours.formats.questions import make_question
from knight_tours.published import values as published
from knight_tours.published.bfiles import parse_terms, read_bfile
from knight_tours.published.sequences import SEQUENCES, find_sequence

SIX = SEQUENCES["A175881"]


@pytest.mark.parametrize(
    ("board", "options", "reference", "tours"),
    [
        ("8x8", {"kind": "closed"}, "A001230(4)", 13267364410532),
        ("6x6", {"kind": "closed", "directed": True}, "A001230(3)", 19724),
        ("6x6", {"kind": "closed", "start": "c3"}, "A001230(3)", 19724),
        ("6x6", {"kind": "closed", "distinct": True}, "Jelliss, Knight's Tour Notes", 1245),
        ("6x8", {"kind": "closed"}, "A175881(8)", 55488142),
        ("8x6", {"kind": "closed"}, "A193055(6)", 55488142),
        ("10x3", {"kind": "closed"}, "A070030(5)", 16),
        ("9x5", {"kind": "open"}, "A083386(9)", 2 * 264895640),
        ("1x1", {"kind": "open", "directed": False}, "A165134(1)", 1),
        ("5x5", {"kind": "open", "start": "e1"}, "A165134", 304),
        ("5x5", {"kind": "open", "end": "b2"}, "A165134", 56),
        ("######/#..../#..../#....", {"kind": "open"}, "A306282(9)", 16),
        ("/".join(["#....."] * 5), {"kind": "open", "start": "d3"}, "A165134", 64),
        ("10x3", {"kind": "closed", "symmetry": "top-bottom", "directed": True}, "A169765(10)", 8),
        ("5x6", {"kind": "closed", "symmetry": "left-right"}, "Knuth, pre-fascicle 8a", 4),
        ("2x2x2", {"kind": "open", "piece": "wazir", "directed": False}, "A193346(2)", 72),
        ("4x4", {"kind": "closed", "piece": "0,1+1,1"}, "A140519(4)", 2830),
    ],
)
def test_lookup(board, options, reference, tours):
    values = published.lookup(make_question(board, **options))
    assert values[0].reference == reference
    assert {value.tours for value in values} == {tours}


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("9x9", {"kind": "open"}),
        ("6x6", {"kind": "unclosable"}),
        ("6x6", {"kind": "closed", "wrap": "columns"}),
        ("6x6", {"kind": "closed", "piece": "camel"}),
        ("6x6", {"kind": "open", "start": "a1"}),
        ("6x6", {"kind": "closed", "start": "a1", "end": "b3"}),
        ("5x5", {"kind": "open", "start": "a1", "end": "e5"}),
        (".../.#./...", {"kind": "closed"}),
        ("3x10", {"kind": "closed", "symmetry": "top-bottom"}),
        ("3x10", {"kind": "closed", "symmetry": "left-right", "wrap": "rows"}),
        ("6x6", {"kind": "closed", "through": "a1-c2"}),
        ("6x6", {"kind": "closed", "avoid": "a1-c2"}),
        ("6x6x2", {"kind": "closed"}),
        ([(0, 1)], {"kind": "open"}),
    ],
)
def test_what_is_not_published(board, options):
    assert published.lookup(make_question(board, **options)) == []


def test_the_sources_agree_with_each_other():
    for question, value in published.shipped().entries:
        assert {other.tours for other in published.lookup(question)} == {value.tours}, value.reference


LONGEST = {"A003192", "A157416", "A307459", "A307552", "A307553", "A301576"}
"""Their terms are about the longest paths or cycles, and are shipped as the counts that follow from them."""


def test_each_term_answers_the_question_that_its_sequence_asks():
    first = {}
    for question, value in published.shipped().entries:
        name, _, index = value.reference.rstrip(")").partition("(")
        if name.startswith("A") and name not in LONGEST:
            if index:
                assert SEQUENCES[name].question(int(index)) == question, value.reference
            first.setdefault(name, index)
    for name, sequence in SEQUENCES.items():
        if not (sequence.symmetry and sequence.kind == "closed"):  # Their zeros are left out.
            assert int(first[name]) == sequence.offset + (sequence.convention(sequence.offset) is not None)


def test_sequence_names():
    assert {find_sequence(name).name for name in ("A001230", "a1230", "1230", "b001230")} == {"A001230"}
    with pytest.raises(BadInput, match=r"A000045 is not one of .*A175881"):
        find_sequence("A45")


@pytest.mark.parametrize(
    "text",
    [
        "5 8\n6 9862\n",
        "# A175881\r\n\r\n 5\t8  # the first\r\n6   9862",
        "Closed tours\nn,a(n)\n5,8\n6,9862\n,\n",
        '"6";"9862"\n"5";"8"\n5 8',
    ],
)
def test_b_files_are_read_leniently(tmp_path, text):
    path = tmp_path / "B175881 (1).txt"
    path.write_text(text, encoding="utf-16")
    bfile = read_bfile(path)
    assert bfile.terms == {5: 8, 6: 9862}
    assert bfile.values.lookup(make_question("5x6", kind="closed", directed=True)) == [
        ("A175881(5) in B175881 (1).txt", 16, False)
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("terms.txt", "1 0", "not named after an OEIS entry"),
        ("b000045.txt", "1 1", "not one of the known"),
        ("b175881.txt", "# nothing", "no terms"),
        ("b175881.txt", "1 0\n6 9,862", "line 2"),
        ("b175881.txt", "9 3.37497E+09", "plain digits"),
        ("b175881.txt", "0 0", "starts at 1"),
        ("b175881.txt", "5 8\n5 9", "second, different value"),
    ],
)
def test_bad_b_files(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_bfile(tmp_path / name)


def test_a_convention_for_one_square_is_not_compared(tmp_path):
    (tmp_path / "b140519.txt").write_text("1 1\n2 3\n")
    bfile = read_bfile(tmp_path / "b140519.txt")
    assert bfile.values.lookup(make_question(1, kind="closed", piece="king")) == []
    assert bfile.values.lookup(make_question(2, kind="closed", piece="king"))[0].tours == 3


def test_halving_does_not_hide_a_wrong_term(tmp_path):
    (tmp_path / "b118067.txt").write_text("4 17\n")
    (value,) = read_bfile(tmp_path / "b118067.txt").values.lookup(
        make_question("3x4", kind="open", directed=False)
    )
    assert value.tours < 0 and "odd" in value.reference


def test_terms_of_any_length():
    line = f"6 1{'0' * 4999}1\n"
    assert parse_terms(line, SIX, "f") == {6: 10**5000 + 1}


@given(st.dictionaries(st.integers(1, 9999), st.integers(0, 10**90), min_size=1))
def test_b_files_read_back(terms):
    assert parse_terms("".join(f"{n} {tours}\n" for n, tours in terms.items()), SIX, "f") == terms


def test_the_tours_with_the_fewest_moves_of_a_slope_are_a_quarter_of_those_of_any_slope():
    """Knuth's 59124 are for any of the four slopes. Two corners force two moves of each."""

    def beyond_the_corners(down, right):
        starts = [(r, c) for r in range(8) for c in range(8) if 0 <= r + down < 8 and c + right < 8]
        moves = [((r, c), (r + down, c + right)) for r, c in starts]
        return [move for move in moves if not any({r, c} <= {0, 7} for r, c in move)]

    def count(*slopes):
        avoid = [move for slope in slopes for move in beyond_the_corners(*slope)]
        return kt.count("8x8", kind="closed", avoid=avoid, engine="prefix", jobs=1)

    known = kt.known().query("where == 'slope_27 == 2'")["tours"].tolist()
    assert known == [count((-1, 2))] == [59124 // 4]
    assert [count((-1, 2), other) for other in ((-2, 1), (1, 2), (2, 1))] == [0, 0, 0]
