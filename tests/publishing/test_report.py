"""The HTML report."""

import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import pytest

import knight_tours as kt
from counting_fixtures import made_up as row
from knight_tours.cli import main
from knight_tours.publishing.report import series
from knight_tours.store.counts import Counts

NAME = '<script>alert("$x^$ & y")<i>'


def camel_strip(lengths):
    """Made-up counts that grow 7 times a column, at one level for odd lengths and another for even."""
    return [row((3, n), 7**n * (5 if n % 2 else 1), piece="camel", seconds=n) for n in lengths]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag, attribute):
        return [attrs[attribute] for name, attrs in self.tags if name == tag]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    results = tmp_path_factory.mktemp("report")
    Counts(results).add(
        [
            row("6x6", 9862),
            row("8x8", 13267364410532),
            row("5x6", 9),
            row("7x9", 11, plan="a", piece="zebra"),
            row("7x9", 12, plan="b", piece="zebra"),
            row(".../.#./...", 1, name=NAME),
            row([(NAME, 2)], 1, kind="open", start=NAME),
            *camel_strip([*range(3, 9), 5999, 6001]),
        ]
    )
    (results / f"{NAME}.txt").write_text("...\n.#.\n...")
    kt.squares(results / f"{NAME}.txt", results=results)
    assert main(["report", "--results", str(results)]) == 0
    return Page((results / "report.html").read_text(encoding="utf-8"))


def test_counts_are_whole_with_status_and_links(page):
    assert re.search(r"8\u00d78\s*closed, undirected\s*13267364410532\s*match\s*A001230\(4\)", page.text)
    assert "https://oeis.org/A001230" in page.all("a", "href")
    longest = max(re.findall(r"[0-9]+", page.text), key=len)
    assert len(longest) > 5000 and int(longest[-20:]) == 5 * 7**6001 % 10**20


def test_disagreements_come_first_with_both_numbers(page):
    faults = page.text[page.text.index("A mismatch differs") : page.text.index("A closed tour is")]
    assert re.search(r"9\s*mismatch\s*A175855\(3\) has 8", faults)
    assert re.findall(r"(\d+)\s*conflict", faults) == ["11", "12"]


def test_users_text_stays_text(page):
    assert f"{NAME} (8 squares)" in page.text and f"from {NAME}" in page.text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert any(NAME in alt for alt in page.all("img", "alt"))


def test_every_picture_is_in_the_page(page):
    kinds = [alt.partition(":")[0] for alt in page.all("img", "alt")]
    assert kinds == ["Square boards", "Strips", "Tours from each square", "Tours through each move"]
    for address in page.all("img", "src"):
        svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert "7.00000" in page.text


def test_a_twisted_board_is_no_term_of_the_strip_across_it():
    rows = [row(size, 7, wrap="mobius") for n in range(4, 8) for size in ((3, n), (n, 3))]
    (strip,) = series.strips_of(rows)
    assert [each.board for each in strip.rows] == ["3x4", "3x5", "3x6", "3x7"]


def test_growth_ignores_parity_and_doubtful_counts():
    rows = camel_strip(range(1, 10))
    rows[-1] = replace(rows[-1], tours=1, status="conflict")
    (strip,) = series.strips_of(rows)
    assert [strip.length(row) for row in strip.rows] == list(range(1, 10))
    assert strip.growth == (8, pytest.approx(7), pytest.approx(0, abs=1e-9))


def test_a_strip_is_the_same_in_either_orientation():
    rows = [row((4, n), n, wrap="rows") for n in (5, 6)] + [row((n, 4), n, wrap="columns") for n in (7, 8)]
    (strip,) = series.strips_of([*rows, row((4, 9), 9, wrap="columns")])
    assert (strip.topic.wrap, strip.width, strip.rows) == ("rows", 4, rows)


def test_a_sweep_is_one_run():
    runs = series.separate_runs([*camel_strip(range(4, 9)), row("6x6", 9862), row("6x6", 9862, plan="q")])
    assert sorted(run.board for run in runs) == ["3x8", "6x6", "6x6"]


def test_an_empty_folder_gives_advice(tmp_path, capsys):
    (tmp_path / "records" / "counts").mkdir(parents=True)
    assert main(["report", "--results", str(tmp_path)]) == 2
    advice = capsys.readouterr().err
    assert "knight-tours count" in advice and f"--results {tmp_path / 'records'}" in advice
    assert not (tmp_path / "report.html").exists()


def test_only_zeros_and_an_out_file(tmp_path, capsys):
    Counts(tmp_path).add([row((4, n), 0, seconds=0.0) for n in range(1, 9)])
    out = tmp_path / "new" / "page.html"
    assert main(["report", "--results", str(tmp_path), "--out", str(out)]) == 0
    assert "8 counted" in Page(out.read_text(encoding="utf-8")).text
    assert main(["report", "--results", str(tmp_path), "--out", str(out / "below")]) == 2
    assert "is not a folder" in capsys.readouterr().err


def test_a_box_is_named_with_its_layers(tmp_path):
    kt.count("2x3x4", kind="closed", results=tmp_path)
    assert "2\u00d73\u00d74" in kt.report(tmp_path).read_text(encoding="utf-8")


def test_a_users_matplotlib_settings_change_nothing(tmp_path):
    kt.counts("5..6", results=tmp_path)
    kt.squares("3x4", results=tmp_path)
    plain = kt.report(tmp_path).read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "svg.fonttype": "none"}):
        assert kt.report(tmp_path).read_bytes() == plain
