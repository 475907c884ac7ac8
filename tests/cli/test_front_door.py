"""What all commands share: help, exit statuses, the public names, and awkward boards."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import knight_tours as kt
from knight_tours.cli import main
from knight_tours.cli.dispatch import COMMANDS

ROOT = Path(__file__).parents[2]


def test_help_shows_examples_and_loads_nothing_heavy():
    program = f"""
import sys
from knight_tours.cli import main
for command in [[], *([name] for name in {list(COMMANDS)})]:
    assert main([*command, "--help"]) == 0
    assert not {{"numba", "pandas", "matplotlib"}} & sys.modules.keys(), command
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if len(line) > 80] == []
    for name in COMMANDS:
        assert re.search(
            rf"^ +knight-tours {name}\b", done.stdout.partition(f"usage: knight-tours {name} ")[2], re.M
        )


def test_counting_and_checking_do_not_import_pandas(tmp_path):
    program = """
import sys
from knight_tours.cli import main
for line in ["count 5", "count 5", "squares 3x4", "check", "merge results --results other"]:
    assert main(line.split()) == 0 and "pandas" not in sys.modules, line
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_help_lists_a_functions_options():
    assert "plan_seed" in kt.count.__doc__ and "plan_seed" not in kt.estimate.__doc__


def test_the_version_is_the_distributions(capsys):
    assert main(["--version"]) == 0
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert capsys.readouterr().out == f"knight-tours {version}\n"


def test_the_public_names_exist():
    for name in set(kt.__all__) - {"__version__"}:
        assert getattr(kt, name).__name__ == name
    assert not hasattr(kt, "cuont")


@pytest.fixture
def count(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*args):
        status = main(["count", *args, "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line)["tours"] for line in out.splitlines()], err

    return run


@pytest.mark.parametrize(
    ("args", "tours"),
    [
        (["3x3"], ["0", "0"]),
        (["..#../#####/..#.."], ["0", "0"]),
        (["4x4", "--piece", "1,9"], ["0", "0"]),
        (["#./##"], ["0", "1"]),
        (["3 \u0445 4", "--kind", "open"], ["16"]),
    ],
)
def test_awkward_boards_have_their_count(count, args, tours):
    assert count(*args)[:2] == (0, tours)


def test_a_mask_is_echoed_once(count, tmp_path):
    (tmp_path / "ring.txt").write_text("Ring\r\n1 1 1\r\n1 0 1\r\n1 1 1", encoding="utf-16")
    status, tours, messages = count("ring.txt", "--free", "1")
    assert (status, tours) == (0, ["1", "16"])
    assert messages.count("Read ring.txt as 3x3 with 8 squares.") == 1


@pytest.mark.parametrize(
    ("args", "status", "cause"),
    [
        (["8y8"], 2, "neither a board size"),
        (["0x3"], 2, "side of 0"),
        (["##/##"], 2, "no squares"),
        (["5", "--start", "f1"], 2, "off the 5x5 board"),
        ([".../.#./...", "--end", "b2"], 2, "is a hole"),
        (["5", "--piece", "0,0"], 2, "no move"),
        (["5", "--knid", "open"], 2, "did you mean '--kind'"),
        (["5", "--jobs", "many"], 2, "--jobs"),
        (["."], 2, "directory"),
        ([], 2, "BOARD"),
        (["/".join(["." * 501] * 500)], 3, "250,000 cells"),
        (["99999", "--kind", "open"], 3, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_their_cause(count, args, status, cause):
    result = count(*args)
    assert result[:2] == (status, []) and cause in result[2]


def test_an_unknown_command_suggests_the_nearest(capsys):
    assert main(["cuont", "5"]) == 2
    assert "did you mean 'count'?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (kt.NoTour("why"), 1, "why"),
        (kt.Inconsistent("why"), 1, "error: why"),
        (kt.BadInput("a\x1b[2Jb"), 2, r"a\x1b[2Jb"),
        (PermissionError(13, "Permission denied", "somewhere"), 2, "somewhere: Permission denied"),
        (kt.TooLarge("why"), 3, "error: why"),
        (MemoryError(), 3, "--memory"),
        (KeyboardInterrupt(), 130, "Interrupted"),
        (ZeroDivisionError("why"), 4, "ZeroDivisionError: why"),
    ],
)
def test_exit_statuses(monkeypatch, capsys, error, status, words):
    def failing():
        raise error

    monkeypatch.setattr(kt, "report", failing)
    assert main(["report"]) == status
    assert words in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "knight_tours", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")
