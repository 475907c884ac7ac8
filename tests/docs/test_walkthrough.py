"""The frontier engine's walkthrough shows the numbers that the engine makes."""

import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "frontier-walkthrough.md"


def test_the_walkthrough_runs_as_printed():
    failed, tried = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert tried > 60
    assert not failed
