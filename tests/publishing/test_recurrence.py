"""The `recurrence` command and function."""

from pathlib import Path

import pytest

import knight_tours as kt
from knight_tours.published.values import Published
from knight_tours.publishing.recurrence.family import read_family


def test_a070030_is_as_published(cli):
    ran = cli("recurrence", "A070030", "--json")
    (row,) = ran.rows
    assert (ran.status, row["order"], row["from"], row["proved"]) == (0, 21, 23, False)
    assert row["coefficients"][:7] == ["6", "64", "-200", "-1000", "3016", "3488", "-24256"]
    assert row["coefficients"][-1] == "131072" and row["checked_terms"] >= 100
    assert row["growth_per_column"] == pytest.approx(3.1194904567551021, rel=1e-14)
    assert row["growth"] == pytest.approx(3.1194904567551021**2, rel=1e-14)
    assert (row["board"], row["rows"], row["cols"], row["kind"]) == ("3x2N", 3, None, "closed")
    assert row["generating_function"].startswith("(16*x^5 + 80*x^6 - 544*x^7") and not list(Path().iterdir())


def test_a_recurrence_predicts_a_longer_strip_whichever_way_it_lies():
    found = kt.recurrence("Nx3", kind="closed", directed=True)
    assert (found.order, found.term(10)) == (42, 32)
    assert found.fitted_terms + found.checked_terms < 400
    assert found.term(400) == kt.count("3x400", kind="closed", directed=True)


def test_the_order_modulo_a_prime_takes_as_many_terms_as_it_needs(cli):
    ran = cli("recurrence", "3xN", "--modulo", 1000003, "--json")
    assert (ran.rows[0]["order"], ran.rows[0]["coefficients"], ran.rows[0]["growth"]) == (172, None, None)
    assert "300 terms are too few" in ran.err


def test_in_words(cli):
    """A ladder has n*n - n + 2 paths, from its second rung on."""
    out = cli("recurrence", "2xN", "--piece", "wazir", "--undirected").out
    assert "a(n) = 3*a(n-1) - 3*a(n-2) + a(n-3)\n" in out and "3, from n = 5" in out and "not proved" in out
    assert "(x + x^2 - x^3 + x^4) / (1 - 3*x + 3*x^2 - x^3)" in out
    assert "a(n) = 0\n" in cli("recurrence", "3xN", "--kind", "closed", "--piece", "1,1").out


def test_lengths_that_no_strip_counts_are_counted_alone(monkeypatch):
    """A ladder has n paths from a corner."""
    monkeypatch.setattr("tour_engine.recurrences.SPARE_TERMS", 6)
    found = kt.recurrence("2xN", piece="wazir", start="top-right", jobs=1)
    assert (found.coefficients, found.term(1000), found.fields()["start"]) == ((2, -1), 1000, "top-right")


def test_the_terms_begin_where_the_squares_exist():
    assert read_family("3xN", {"start": "d1"}).offset == 4
    assert read_family("a169769", {}).offset == 4


@pytest.mark.parametrize("modulo", [None, 101])
def test_a_term_that_differs_from_a_published_one_is_a_fault(monkeypatch, modulo):
    def lookup(question):
        return [Published("Somebody", 177)] if question.name == "3x12" else []

    monkeypatch.setattr("knight_tours.published.values.lookup", lookup)
    with pytest.raises(kt.Inconsistent, match="Somebody is 177"):
        kt.recurrence("A070030", modulo=modulo)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["3x8"], 2, "write N for its length"),
        (["NxN"], 2, "not a strip"),
        (["A001230"], 2, "no strip"),
        (["A306282"], 2, "no strip"),
        (["A070030", "--kind", "open"], 2, "--kind"),
        (["3xN", "--start", "a9"], 2, "off the"),
        (["3xN", "--modulo", "100"], 2, "prime"),
        (["3xN", "--modulo", 2**61 - 1], 2, "below 2^45"),
        (["7xN", "--modulo", "101"], 3, "--force"),
        (["5xN", "--distinct"], 3, "--force"),
        (["9xN", "--force"], 3, "years"),
        (["20xN"], 3, "too wide"),
    ],
)
def test_refusals(cli, words, status, cause):
    ran = cli("recurrence", *words)
    assert (ran.status, ran.out) == (status, "") and cause in ran.err
