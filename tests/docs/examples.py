"""Runs the examples of a page or a notebook. As a script, it writes their outputs into the files named.

A page's blocks run in order, in a folder that has only `pipelines/` and `results/records/`. A `console` block
has commands after `$`, each followed by all that it prints; a `pycon` block is a doctest; `sh` and `python`
blocks need only succeed. A comment on the line before a block changes that:

<!-- small: 9x10=6x8 50=2 -->    replace these words, so that a long example runs at a small size
<!-- status: 1 -->               the exit status of the block's commands
<!-- file: ring.txt -->          save the block under this name
<!-- not run: REASON -->         for what installs, or runs the tests
<!-- generated: NAME -->         the block is what `GENERATED` makes from the code
"""

import doctest
import io
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from knight_tours.cli import main
from knight_tours.published.sequences import SEQUENCES

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
BLOCK = re.compile(r"(?ms)^(?:<!-- ([a-z ]+): ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$")
GENERATED = {
    "knight-tours --help": lambda: shell("knight-tours --help"),
    "sequences": lambda: "".join(
        f"{name}  {entry.title}{f', from n = {entry.offset}' * (entry.offset != 1)}\n"
        for name, entry in sorted(SEQUENCES.items())
    ),
}
_TIME = re.compile(r"(?m) +([0-9.]+ s|time)$")
_PROGRESS = re.compile(r"(?m)^(Compiling .*|.* \.\.\.|.*% done, .*|.*directed: \d+)\n")
"""Lines that only a slow machine prints."""


def shell(script, status=0):
    """All that it prints. A lone command of ours runs in this process, which is quicker."""
    if script.startswith("knight-tours") and not re.search(r"[|<>$\n]", script):
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            ended, printed = main(shlex.split(script, comments=True)[1:]), said.getvalue()
    else:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            env = {"PORT": str(spare.getsockname()[1]), "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
        words = ["bash", "-eo", "pipefail", "-c", f"trap 'kill $(jobs -p) 2>&- || :; wait' EXIT\n{script}"]
        ran = subprocess.run(
            words, env=os.environ | env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        ended, printed = ran.returncode, ran.stdout
    assert ended == status, f"{script}\n{printed}"
    return _PROGRESS.sub("", printed)


def _session(body, names):
    printed = ""
    for example in doctest.DocTestParser().get_examples(body):
        with redirect_stdout(said := io.StringIO()):
            exec(compile(example.source, "<example>", "single"), names)
        first, *more = example.source.splitlines()
        printed += "".join([f">>> {first}\n", *(f"... {line}\n" for line in more), said.getvalue()])
    return re.sub(r"(?m) +$", "", printed) + "\n"


def _block(match, names):
    """The block as it should stand."""
    note, detail, language, body = match.groups()
    small, status = body, int(detail) if note == "status" else 0
    for old, new in (pair.split("=") for pair in detail.split()) if note == "small" else ():
        small = re.sub(rf"\b{old}\b", new, small)
    if note == "generated":
        body = GENERATED[detail]()
    elif note == "file":
        Path(detail).write_text(body, encoding="utf-8")
    elif note == "not run" or language in ("text", "json"):
        pass
    elif language == "console":
        body = "".join(f"$ {line}\n{shell(line, status)}" for line in re.findall(r"(?m)^\$ (.*)", body))
    elif language == "pycon":
        body = _session(body, names)
    elif language == "python":
        exec(small, names)
    else:
        assert language == "sh", f"a block must say what it is: {body}"
        for script in [small] if "&\n" in small else small.splitlines():
            shell(script, status)
    return match[0][: match.start(4) - match.start()] + body + "```"


def rerun(page):
    """The page's text, with the outputs of today."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "pipelines", "pipelines", ignore=shutil.ignore_patterns("knight_tours"))
        if "results/records" in (text := page.read_text(encoding="utf-8")):
            shutil.copytree(ROOT / "results" / "records", "results/records")
        names = {}
        return BLOCK.sub(lambda match: _block(match, names), text)


def untimed(text):
    return _TIME.sub("", text)


def executed(path):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        NotebookClient(notebook, timeout=600, resources=resources, record_timing=False).execute()
    return notebook


if __name__ == "__main__":
    for path in (Path(name).resolve() for name in sys.argv[1:]):
        text = nbformat.writes(executed(path)) + "\n" if path.suffix == ".ipynb" else rerun(path)
        path.write_text(text, encoding="utf-8")
