"""The page on a confirmed count, in Markdown, with all that an editor needs to check it."""

import re
import shlex
from collections.abc import Iterable, Iterator

from knight_tours.counting.standing import is_proved_zero
from knight_tours.published.sequences import SEQUENCES
from knight_tours.publishing.confirm import Evidence, Thoroughness
from knight_tours.question import Question, conditions, in_arguments
from knight_tours.store.parquet import Row
from knight_tours.store.recipes import recipe_text
from knight_tours.text import in_bytes, in_time, plural, printable
from knight_tours.version import __version__

VERDICTS = {True: "passed", False: "FAILED", None: "no verdict"}
_KINDS = {
    "closed": "A closed tour is a Hamiltonian cycle of that graph.",
    "open": "An open tour is a Hamiltonian path of that graph, whether or not its ends are a move apart.",
    "unclosable": "An unclosable tour is a Hamiltonian path of that graph whose ends are not a move apart.",
}
_SEARCHED_TERMS = 200
_LONG_SECONDS = 3600
"""The reader's machine may guess over a day for a run with this much processor time, and want --force."""
_ENGINES = (
    "The prefix engine visits every tour. The frontier engine counts them by dynamic programming over the "
    "two halves of a cut, and shares no logic with it. Runs by one engine are independent if their *routes* "
    "differ: their cuts are no images of each other, or a strip is swept in another order and modulo other "
    "primes. They still share that engine's code. *Work* is search nodes or state transitions."
)


def evidence_page(evidence: Evidence) -> str:
    return "\n\n".join(_paragraphs(evidence)) + "\n"


def _paragraphs(evidence: Evidence) -> Iterator[str]:
    question, row = evidence.question, evidence.row
    failed = any(check.passed is False for check in evidence.checks)
    agreeing = (
        f"confirmed by {row['confirmations']} independent runs"
        if row["confirmations"] > 1
        else "counted once"
    )
    agreeing += ", and zero by a theorem" * is_proved_zero(row)
    yield f"# The count of {_text(question)}"
    yield f"**{row['tours']}**"
    yield f"{'**It has FAILED a check.**' if failed else f'It is {agreeing}.'} {_terms(question)}".rstrip()
    yield "## Definition"
    yield _definition(row)
    yield "## Runs"
    yield _table(["", *(f"run {n}" for n in range(1, len(evidence.runs) + 1))], _run_lines(evidence.runs))
    yield _ENGINES
    yield "## Checks"
    yield _table(
        ["check", "verdict", "result"], ([c.name, VERDICTS[c.passed], c.result] for c in evidence.checks)
    )
    yield "## To repeat it"
    if question.board is None:
        yield "Give the graph to `kt.count` and `kt.confirm`. Its edges are in each plan below."
    else:
        yield f"With knight-tours {__version__}, after saving each plan below under its name:"
        yield _code("sh", "\n".join(_commands(evidence)))
    for run in evidence.runs:
        if (recipe := evidence.recipes.get(run["plan"])) and recipe.purpose == "count":
            yield f"`{recipe.plan}.json`"
            yield _code("json", recipe_text(recipe).rstrip())


def _terms(question: Question) -> str:
    terms = [
        f"{name}({n})"
        for name, sequence in SEQUENCES.items()
        if (sequence.kind, sequence.directed) == (question.kind, question.directed)
        for n in range(sequence.offset, _SEARCHED_TERMS)
        if (term := sequence.question(n)).squares == question.squares and term.outline == question.outline
    ]
    return f"In the OEIS it is {' and '.join(terms)}." if terms else ""


def _definition(row: Row) -> str:
    graph = f"The graph has {row['squares']:,} vertices."
    if row["rows"] is not None:
        shape = (
            f"the board `{row['mask']}` (`#` is a hole)"
            if row["mask"]
            else f"the {_text(row['board'])} board"
        )
        graph = f"The {row['squares']:,} squares of {shape} are the vertices of a graph, whose edges are the "
        graph += f"moves of the {row['piece']}."
    same = "A tour and its reverse count as " + ("two." if row["directed"] else "one.")
    same += " So do its images under the board's symmetries." * row["distinct"]
    same += " Where a cycle starts makes no difference." * (
        row["kind"] == "closed" and not row["start"] and not row["end"]
    )
    further = f" Further conditions: {_text('; '.join(conditions(row)))}." if conditions(row) else ""
    return f"{graph} {_KINDS[row['kind']]} {same}{further}"


def _run_lines(runs: list[Row]) -> Iterator[list[str]]:
    def line(name: str, cells: Iterable[object]) -> list[str]:
        return [name, *("not recorded" if cell is None else str(cell) for cell in cells)]

    for name in ("tours", "engine", "plan", "route", "shards", "work"):
        yield line(name, (run[name] for run in runs))
    shared = [f", for {plural(run['shared_by'], 'length')}" * ((run["shared_by"] or 1) > 1) for run in runs]
    yield line(
        "processor time", (in_time(r["cpu_seconds"] or 0) + s for r, s in zip(runs, shared, strict=True))
    )
    yield line("memory", (run["peak_bytes"] and in_bytes(run["peak_bytes"]) for run in runs))
    yield line("version", (run["version"] for run in runs))
    yield line("machine", (run["machine"] for run in runs))
    yield line("finished", (f"{run['finished_at']:%Y-%m-%d}" for run in runs))


def _commands(evidence: Evidence) -> Iterator[str]:
    asked = printable(shlex.join(in_arguments(evidence.row)))
    for number, run in enumerate(evidence.runs, 1):
        recipe = evidence.recipes.get(run["plan"])
        again = "--recount" + " --force" * ((run["cpu_seconds"] or 0) >= _LONG_SECONDS)
        if recipe is None:
            yield f"# The plan of run {number} is not stored, so this searches for one."
            yield f"knight-tours count {asked} {again} --engine {shlex.quote(run['engine'])}"
        elif recipe.purpose == "count":
            yield f"knight-tours count {asked} {again} --plan {recipe.plan}.json"
        else:
            strip = recipe.question.columns()
            words = in_arguments(strip | {"board": f"{strip['rows']}x1..{strip['cols']}"})
            yield f"knight-tours count {shlex.join(words)} {again} --plan-seed {recipe.seed}"
    yield f"knight-tours confirm {asked} {' '.join(_options(evidence.thoroughness))} --out evidence.md"


def _options(thoroughness: Thoroughness) -> Iterator[str]:
    if not thoroughness.second_count:
        yield "--checks-only"
    if thoroughness.seconds:
        yield f"--seconds {thoroughness.seconds:g}"
    yield f"--reorder {float(100 * thoroughness.share):g} --seed {thoroughness.seed}"


def _table(head: list[str], lines: Iterable[list[str]]) -> str:
    rows = [list(map(_text, head)), ["---"] * len(head), *(list(map(_text, line)) for line in lines)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _code(language: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _text(value: object) -> str:
    """A user's name stays text, and is neither Markdown nor HTML."""
    return re.sub(r"[\\`*\[\]<>|#&$~]|\b_|_\b", lambda match: f"&#{ord(match[0])};", printable(str(value)))
