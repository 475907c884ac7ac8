"""The `bfile` command."""

import re

import pytest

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
    } | {"A308131": {1: 0}, "A140519": {1: 1}}.get(name, {})
    quick = [n for n in expected if sequence.question(n).squares <= QUICK_SQUARES] or sorted(expected)[:3]
    indexes = range(sequence.offset, max(quick) + 1)
    # The entries of symmetric tours are shipped without the lengths that have no closed tour.
    lines = [f"{n} {expected.get(n, 0) if sequence.symmetry else expected[n]}\n" for n in indexes]
    assert bfile(name, "--terms", len(lines))[:2] == (0, "".join(lines))


def test_a_long_sequence_is_one_sweep_and_is_reused(bfile, tmp_path):
    import knight_tours as kt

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
        (["knight", "--terms", 3], 2, "not an OEIS number"),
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
