"""The page on confirmed counts, in Markdown, with all that an editor needs to check it."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from knight_tours.notation import piece_noun
from knight_tours.published.known import is_published
from knight_tours.published.sequences import SEQUENCES
from knight_tours.publishing.cross_checks import Check
from knight_tours.question import Question
from knight_tours.store.recipes import Recipe, recipe_text
from knight_tours.store.rows import Count
from knight_tours.store.verdicts import is_proved_zero
from knight_tours.text import in_bytes, in_time, printable
from knight_tours.version import __version__

_KINDS = {
    "closed": "A closed tour is a Hamiltonian cycle of that graph.",
    "open": "An open tour is a Hamiltonian path of that graph, whether or not its ends are a move apart.",
    "unclosable": "An unclosable tour is a Hamiltonian path of that graph whose ends are not a move apart.",
}
_SEARCHED_TERMS = 200
_LONG_SECONDS = 3600
"""The reader's machine may guess over a day for a run with this much processor time, and want --force."""
_ENGINES = (
    "A *run* is one full count. Its *plan* divides it into *shards*, whose values add up. The prefix engine "
    "visits every tour. The frontier engine cuts the board in two and counts by dynamic programming over the "
    "halves, and shares no logic with the other. Two of its runs are independent if their *routes* differ: "
    "no symmetry maps a cut of one to a cut of the other, or a strip is swept in another order and modulo "
    "other primes. They still share that engine's code. *Work* is search nodes or state transitions. By "
    "Burnside's lemma, the count plus the tours that each other symmetry fixes is a multiple of the number "
    "of symmetries, among which is reversal if the tours are directed."
)
_PROVED_ZERO = (
    "A count is *zero by a theorem* if the board's colours, its squares' numbers of moves, its separate "
    "parts or Schwenk's theorem rule out every tour, so that nothing had to be counted."
)


class Thoroughness(NamedTuple):
    """`share` of a stored run's work is swept again in other orders, and the estimate gets `seconds`."""

    second_count: bool
    share: float
    seconds: float | None
    seed: int


class Evidence(NamedTuple):
    """`recipes` has the plan of each run whose shards are stored."""

    question: Question
    runs: Sequence[Count]
    recipes: Mapping[str, Recipe]
    thoroughness: Thoroughness
    checks: Sequence[Check]


def page_of(evidence: Sequence[Evidence], failures: Sequence[str]) -> str:
    """`failures` tells of the questions that have no evidence."""
    alone = len(evidence) == 1 and not failures
    return "\n\n".join(_paragraphs(evidence[0], "#") if alone else _overview(evidence, failures)) + "\n"


def _overview(evidence: Sequence[Evidence], failures: Sequence[str]) -> Iterator[str]:
    def line(each: Evidence) -> list[str]:
        row, verdicts = each.runs[-1], Counter(check.verdict for check in each.checks)
        checks = ", ".join(f"{verdicts[word]} {word}" for word in ("passed", "FAILED") if verdicts[word])
        return [row.label, row.tours_text, standing(row), row.reference or "", checks]

    yield f"# Evidence for {len(evidence) + len(failures):,} counts"
    yield _table(["question", "tours", "it is", "equal to", "other checks"], map(line, evidence))
    if any(is_proved_zero(each.runs[-1]) for each in evidence):
        yield _PROVED_ZERO
    if any(not each.checks and each.runs[-1].tours for each in evidence):
        yield "The shorter boards of a strip come from the same runs as the longest, which are checked below."
    if failures:
        yield "## In doubt or unfinished"
        yield "\n".join(f"- {_text(' '.join(failure.split()))}" for failure in dict.fromkeys(failures))
    yield _ENGINES
    for each in evidence:
        yield from (text for text in (_paragraphs(each, "##") if each.checks else ()) if text != _ENGINES)


def standing(row: Count) -> str:
    if is_proved_zero(row):
        return "zero by a theorem"
    return f"confirmed by {row.confirmations} independent runs" if row.confirmations > 1 else "counted once"


def _paragraphs(evidence: Evidence, level: str) -> Iterator[str]:
    question, row = evidence.question, evidence.runs[-1]
    failed = any(check.passed is False for check in evidence.checks)
    yield f"{level} The count of {_text(question)}"
    yield f"**{row.tours_text}**"
    yield "**It has FAILED a check.**" if failed else f"It is {standing(row)}. {_terms(question)}".rstrip()
    yield f"{level}# Definition"
    yield _definition(row)
    yield f"{level}# Runs"
    yield _table(["", *(f"run {n}" for n in range(1, len(evidence.runs) + 1))], _run_lines(evidence.runs))
    yield _ENGINES
    yield f"{level}# Checks"
    yield _table(["check", "verdict", "result"], ([c.name, c.verdict, c.result] for c in evidence.checks))
    yield f"{level}# To repeat it"
    if question.board is None:
        yield "Give the graph to `kt.count` and `kt.confirm`. Its edges are in each plan below."
    else:
        yield f"With knight-tours {__version__}, after saving each plan below under its name:"
        yield _code("sh", "\n".join(_commands(evidence)))
    for run in evidence.runs:
        if (recipe := evidence.recipes.get(run.plan)) and recipe.purpose == "count":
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
    if is_published(question):
        return f"It is published as {' and '.join(terms)}." if terms else ""
    place = f" It would be {' and '.join(terms)} in the OEIS." if terms else ""
    return f"It is this program's own count: no published value is known to it.{place}"


def _definition(row: Count) -> str:
    graph = f"The graph has {row.squares:,} vertices."
    if row.rows is not None:
        shape = f"the board `{row.mask}` (`#` is a hole)" if row.mask else f"the {_text(row.board)} board"
        graph = f"The {row.squares:,} squares of {shape} are the vertices of a graph, whose edges are the "
        graph += f"moves of the {piece_noun(str(row.piece))}."
    same = "A tour and its reverse count as " + ("two." if row.directed else "one.")
    same += " So do its images under the board's symmetries." * row.distinct
    same += " Where a cycle starts makes no difference." * (
        row.kind == "closed" and not (row.start or row.end)
    )
    further = f" Further conditions: {_text('; '.join(row.conditions()))}." if row.conditions() else ""
    kind = _KINDS[row.kind].replace("Hamiltonian", "simple") if row.lengths else _KINDS[row.kind]
    further += " Its length is the number of vertices that it visits." * bool(row.lengths)
    return f"{graph} {kind} {same}{further}"


def _run_lines(runs: Sequence[Count]) -> Iterator[list[str]]:
    def facts(run: Count) -> dict[str, object]:
        return {
            "tours": run.tours_text,
            **({"hash of the census": run.census} if run.census else {}),
            **{name: getattr(run, name) for name in ("engine", "plan", "route", "shards", "work")},
            "processor time": in_time(run.cpu_seconds),
            "memory": in_bytes(run.peak_bytes),
            "version": run.version,
            "machine": run.machine,
            "finished": f"{run.finished_at:%Y-%m-%d}",
        }

    columns = list(map(facts, runs))
    for name in columns[0]:
        yield [name, *("not recorded" if own[name] is None else str(own[name]) for own in columns)]


def _commands(evidence: Evidence) -> Iterator[str]:
    asked = printable(shlex.join(evidence.question.row.arguments()))
    count = "knight-tours census" if evidence.question.by else "knight-tours count"
    for number, run in enumerate(evidence.runs, 1):
        recipe = evidence.recipes.get(run.plan)
        again = "--recount" + " --force" * (run.cpu_seconds >= _LONG_SECONDS)
        if recipe is None:
            yield f"# The plan of run {number} is not stored, so this searches for one."
            yield f"{count} {asked} {again} --engine {shlex.quote(run.engine)}"
        elif recipe.purpose == "count":
            yield f"{count} {asked} {again} --plan {recipe.plan}.json"
        else:
            strip = recipe.question.row
            words = replace(strip, rows=None, cols=None, board=f"{strip.rows}x1..{strip.cols}").arguments()
            yield f"{count} {shlex.join(words)} {again} --plan-seed {recipe.seed}"
    yield f"knight-tours confirm {asked} {' '.join(_options(evidence.thoroughness))} --out again.md"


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
    return re.sub(r"[\\`*\[\]<>|&$~]|\b_|_\b", lambda match: f"&#{ord(match[0])};", printable(str(value)))
