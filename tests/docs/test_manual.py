"""The manual's examples run as they are printed, and all that it points to is there."""

import re
import runpy
import sys

import nbformat
import pytest

import knight_tours as kt
from docs.examples import BLOCK, NOTEBOOKS, PAGES, ROOT, executed, rerun, untimed
from knight_tours.cli.dispatch import COMMANDS
from knight_tours.records import columns
from knight_tours.store.rows import Count


def name_of(path):
    return str(path.relative_to(ROOT))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_print_what_the_page_shows(page):
    assert untimed(rerun(page)) == untimed(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("results/records/**/*.md")], ids=name_of)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(target))
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings]
            assert anchor in anchors, link


def test_every_file_that_the_manual_or_the_code_names_is_there():
    homes = [ROOT, ROOT / "pipelines/knight_tours", ROOT / "enumerate/tour_engine", ROOT / "enumerate"]
    named = {name for page in PAGES for name in re.findall(r"`([\w/]+/\w+\.py)\b", prose(page))}
    for folder in ("benchmarks", "enumerate", "pipelines"):
        for path in (
            each for ending in ("py", "toml", "md") for each in (ROOT / folder).rglob(f"*.{ending}")
        ):
            named.update(re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8")))
    assert len(named) > 30
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []


def test_the_reference_has_every_public_name_and_column():
    python, results = (prose(ROOT / "docs" / "reference" / f"{name}.md") for name in ("python", "results"))
    assert [name for name in kt.__all__ if f"`kt.{name}" not in python] == ["__version__"]
    assert [name for name in columns(Count) if f"`{name}`" not in results] == []


def test_the_examples_in_the_help_have_only_options_that_exist():
    lines = re.findall(r"knight-tours (\w+) ([^|\n]*)", "\n".join(each.help for each in COMMANDS.values()))
    assert len(lines) > 40
    for name, words in lines:
        flags = {flag.replace("-", "_") for flag in re.findall(r"(?<!\S)--?([a-z][\w-]*)", words)}
        assert flags <= {*COMMANDS[name].options, "json", "csv", "undirected"}, words


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_a_notebook_runs_and_is_stored_with_its_pictures(path):
    def shown(notebook):
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
        return [sorted(output["data"]) for output in outputs if "data" in output]

    stored = shown(nbformat.read(path, as_version=4))
    assert stored == shown(executed(path)) and any("image/" in kind for kinds in stored for kind in kinds)


def test_the_analysis_example(tmp_path, monkeypatch, capsys):
    for board in ("3x10", "12x3", "3x13", "5x5"):
        kt.count(board, kind="closed", results=tmp_path)
    monkeypatch.setattr(sys, "argv", ["analysis.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "results" / "analysis.py"), run_name="__main__")
    assert capsys.readouterr().out.split()[-6:] == ["knight", "closed", "False", "3", "12", f"{11**0.5:f}"]
