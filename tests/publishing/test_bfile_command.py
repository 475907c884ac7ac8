"""The `bfile` command."""

import re
from pathlib import Path

import pytest

import knight_tours as kt
from knight_tours.cli import main
from knight_tours.published import values as published
from knight_tours.published.bfiles import read_bfile
from knight_tours.published.sequences import SEQUENCES

QUICK_SQUARES = 25


@pytest.fixture
def bfile(tmp_path, capsys):
    def run(*args):
        status = main(["bfile", *map(str, args), "--results", str(tmp_path / "results")])
        out, err = capsys.readouterr()
        return status, re.sub("(?m)^#.*\n", "", out), err

    return run


@pytest.mark.parametrize("name", SEQUENCES)
def test_the_first_terms_of_every_sequence(bfile, name):
    sequence = SEQUENCES[name]
    expected = {
        int(value.reference[8:-1]): value.tours
        for _, value in published.shipped().entries
        if value.reference.startswith(f"{name}(")
    } | {"A308131": {1: 0}, "A140519": {1: 1}, "A212715": {1: 1}, "A140518": {1: 1}}.get(name, {})
    quick = [n for n in expected if sequence.question(n).squares <= QUICK_SQUARES] or sorted(expected)[:3]
    indexes = range(sequence.offset, max(quick) + 1)
    # The entries of symmetric tours are shipped without the lengths that have no closed tour.
    lines = [f"{n} {expected.get(n, 0) if sequence.symmetry else expected[n]}\n" for n in indexes]
    assert bfile(name, "--terms", len(lines))[:2] == (0, "".join(lines))


def test_a_long_sequence_is_one_sweep_and_is_reused(bfile, tmp_path):
    out = tmp_path / "b070030.txt"
    assert bfile("A070030", "--terms", 23, "--out", out, "--jobs", 2, "--memory", "2GiB")[:2] == (0, "")
    assert out.read_bytes().endswith(b"\n23 10145938076107491328\n")
    assert list(read_bfile(out).terms) == list(range(1, 24))
    assert kt.load(tmp_path / "results").query("cols >= 20")["plan"].nunique() == 1
    status, text, messages = bfile("A070030", "--terms", 23)
    assert (status, text.splitlines()) == (0, out.read_text().splitlines()[2:])
    assert "23 reused" in messages


def test_terms_that_nobody_has_published_are_marked_as_ours(cli):
    cli("count", "5x60..66:2", "--kind", "closed", "--plan-seed", 1)
    cli("count", "5x60..66:2", "--kind", "closed", "--plan-seed", 2)
    assert cli("bfile", "A175855", "--terms", 34).out.splitlines()[-2:] == [
        "# a(31) to a(33): our own count, with no published value known; confirmed by 2 independent runs.",
        "# a(34): our own count, with no published value known; counted once.",
    ]


def test_a_mismatch_ends_the_file_and_spares_the_old_one(bfile, tmp_path, monkeypatch):
    true_lookup = published.lookup
    planted = [published.Published("A165134(3)", 7)]
    monkeypatch.setattr(published, "lookup", lambda q: planted if q.name == "3x3" else true_lookup(q))
    status, text, messages = bfile("A165134", "--terms", 4)
    assert (status, text) == (1, "1 1\n2 0\n")
    assert "counted 0, but A165134(3) is 7" in messages
    (out := tmp_path / "b165134.txt").write_text("older")
    assert bfile("A165134", "--terms", 4, "--out", out)[0] == 1
    assert out.read_text() == "older"


def test_a_term_out_of_reach_says_how_far_it_got(bfile):
    status, text, messages = bfile("A140519", "--terms", 3, "--memory", "1MiB")
    assert status == 3
    done = len(text.splitlines())
    assert done < 3 and f"A140519({done + 1}): " in messages


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        (["A000045", "--terms", 3], 2, "not one of the known sequences"),
        (["knight", "--terms", 3], 2, "neither a board size"),
        (["A001230"], 2, "--terms"),
        (["A001230", "--terms", 0], 2, "terms"),
        (["A001230", "--terms", 2, "--out", "."], 2, "it is a folder"),
        (["A001230", "--terms", 1000], 3, "2000x2000"),
    ],
)
def test_bad_requests_count_nothing(bfile, tmp_path, args, status, cause):
    result = bfile(*args)
    assert result[:2] == (status, "") and cause in result[2]
    assert not (tmp_path / "results").exists()


RINGS = [".../.#./...", "..../.##./....", "..../..../...."]


def test_any_list_of_boards_is_a_sequence(cli):
    Path("cube.edges").write_text("\n".join(f"{v} {v ^ bit}" for v in range(8) for bit in (1, 2, 4)))
    ran = cli("bfile", *RINGS, "cube.edges", "5x5..6", "--kind", "closed", "--offset", 0)
    expected = [kt.count(board, kind="closed") for board in [*RINGS, "cube.edges", "5x5", "5x6"]]
    assert re.findall(r"(?m)^[^#].*", ran.out) == [f"{n} {tours}" for n, tours in enumerate(expected)]
    assert "# a(3): closed tours of cube" in ran.out and expected[3:] == [6, 0, 8]
    assert kt.bfile([*RINGS, "cube.edges", "5x5..6"], kind="closed", offset=0) == ran.out


def test_a_job_file_is_a_sequence_of_one_kind_in_its_own_folder(cli):
    tables = '[[count]]\nboards = ["3x4"]\n[[count]]\nboards = ["3x3..4"]\npiece = "wazir"\n'
    Path("job.toml").write_text(f'results = "own"\n{tables}')
    ran = cli("bfile", "job.toml")
    assert ran.status == 2 and "closed and open tours" in ran.err
    assert cli("bfile", "job.toml", "--kind", "open", "--data").out == "16, 40, 124\n"
    assert cli("bfile", "job.toml", "--kind", "open", "--data", "--terms", 2).out == "16, 40\n"
    assert len(kt.load("own")) == 3 and not Path("results").exists()
    assert cli("bfile", "job.toml", "5x5").status == 2


def test_the_data_line_keeps_conventions_and_says_how_much_fits(cli):
    assert cli("bfile", "A308131", "--terms", 5, "--data").out == "0, 0, 0, 0, 864\n"
    ran = cli("bfile", "A070030", "--terms", 30, "--data")
    terms, fitting = ran.out.strip().split(", "), int(re.search(r"--terms (\d+)", ran.err)[1])
    assert len(terms) == 30 and len(", ".join(terms[:fitting])) <= 260 < len(", ".join(terms[: fitting + 1]))


def test_a_range_that_starts_too_small_for_its_ends_says_so(cli):
    ran = cli("bfile", "1..5", "--start", "top-left", "--end", "bottom-right")
    assert ran.status == 2 and "of 1x1" in ran.err and "begin the range after it" in ran.err


def test_any_file_is_checked_against_its_boards(cli):
    boards = ("3x4..9", "--start", "top-left")
    terms = re.sub("(?m)^#.*\n", "", cli("bfile", *boards, "--offset", 4).out)
    Path("theirs.txt").write_text(f"3 7\n{terms}10 7\n")
    ran = cli("check", "--bfile", "theirs.txt", *boards, "--offset", 4, "--json")
    assert ran.status == 0 and "theirs.txt has 8 terms: 6 compared with stored counts, and 6 equal" in ran.err
    assert (ran.rows[0]["status"], ran.rows[0]["reference"]) == ("match", "a(4) in theirs.txt")
    assert cli("check", "--bfile", "theirs.txt", *boards).status == 1
    Path("theirs.txt").write_text(terms)
    assert set(kt.check(bfile="theirs.txt", boards="3x4..9", start="top-left")["status"]) == {"match"}


def test_graphs_are_checked_too(cli):
    Path("two.g6").write_text("C~\nD~{\n")
    cli("count", "two.g6", "--kind", "closed")
    for terms, status in (("1 3\n2 12\n", 0), ("1 3\n2 13\n", 1)):
        Path("theirs").write_text(terms)
        assert cli("check", "--bfile", "theirs", "two.g6", "--kind", "closed").status == status


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--bfile terms.txt", "Add the boards that it counts"),
        ("5x5", "--results FOLDER"),
        ("--offset 2", "--offset describes"),
        ("--bfile terms.txt 5..6 --kind closed", "nothing to compare"),
        ("--bfile terms.txt A165134 --kind closed", "contradicts"),
    ],
)
def test_a_check_that_could_compare_nothing_is_refused(cli, words, cause):
    cli("count", "5x5", "--kind", "open")
    Path("terms.txt").write_text("5 1728\n")
    ran = cli("check", *words.split())
    assert ran.status == 2 and cause in ran.err
    assert cli("check", "--bfile", "terms.txt", "A165134").status == 0


def test_a_bfile_says_what_its_masks_are_and_which_terms_are_confirmed(cli):
    assert cli("confirm", "4x3..5", "--start", "top-left").status == 0
    said = cli("bfile", "4x3..5", "--start", "top-left", "--offset", 3).out
    assert "# a(3) to a(5), apart from zeros: our own count" in said and "\n4 0\n" in said
    ran = cli("bfile", "..../.##./....", ".../.#./...", "--piece", "king")
    assert "# a(2): open tours of .../.#./... by the king, directed." in ran.out
    assert "in the order given" in ran.err
