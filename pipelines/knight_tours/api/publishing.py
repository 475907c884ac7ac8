"""From a count to a publication: what is known, the cost, the evidence, the b-file."""

import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from knight_tours import disk
from knight_tours.api.frames import counts_frame, frame
from knight_tours.counting.plan import dry_run, read_planned
from knight_tours.options import (
    CountOptions,
    FilePath,
    PlanOptions,
    QuestionOptions,
    RunOptions,
    keywords,
    whole_number,
)
from knight_tours.published import known as shipped
from knight_tours.published import values
from knight_tours.publishing import bfile as bfiles
from knight_tours.publishing import confirm as confirming
from knight_tours.publishing.evidence import evidence_page
from knight_tours.question import COLUMNS
from knight_tours.settings import make_settings
from knight_tours.store import derived
from knight_tours.text import decimal_text, exact_int

if TYPE_CHECKING:
    from pandas import DataFrame


class _ConfirmOptions(QuestionOptions, RunOptions): ...


class _DryRunOptions(_ConfirmOptions, PlanOptions): ...


def known() -> "DataFrame":
    """Every count that the package ships, with its `source`. Those that are `ours` have `confirmations`."""
    entries = [(question, value.tours, value.reference, None) for question, value in values.shipped().entries]
    own = [
        (record.question, record.tours, record.source, record.confirmations) for record in shipped.records()
    ]
    rows = []
    for question, tours, source, confirmations in [*entries, *own]:
        row = question.columns() | {
            "tours": decimal_text(tours),
            "source": source,
            "ours": bool(confirmations),
        }
        rows.append(row | derived.derived(row, []) | {"confirmations": confirmations})
    return frame(rows, (*COLUMNS, ("tours", "text"), ("source", "text"), ("ours", "flag"), *derived.COLUMNS))


@keywords
def plan(
    board: object,
    *,
    out: FilePath | None = None,
    sample: int | None = None,
    refine: int = 0,
    seed: int = 0,
    **options: Unpack[_DryRunOptions],
) -> dict[str, Any]:
    """A dry run of a count: the fields of `knight-tours plan --json`. `out` saves the plan."""
    size, path = sample and whole_number("sample", sample, 2), None if out is None else Path(out).expanduser()
    seed, trials = whole_number("seed", seed), whole_number("refine", refine, 0)
    return dry_run(*read_planned(board, options), path, size or None, seed, trials).fields()


@dataclass(frozen=True)
class Confirmation:
    """`runs` has the columns of `load`. `page` is the evidence, as Markdown, which a notebook shows."""

    tours: int
    confirmations: int
    runs: "DataFrame" = field(repr=False, compare=False)
    page: str = field(repr=False)

    def _repr_markdown_(self) -> str:
        return self.page


@keywords
def confirm(
    board: object,
    *,
    out: FilePath | None = None,
    checks_only: bool = False,
    reorder: float = 2.0,
    seconds: float | None = None,
    seed: int = 0,
    plan: FilePath | None = None,
    effort: float | None = None,
    **options: Unpack[_ConfirmOptions],
) -> Confirmation:
    """Count by two independent routes and run the other checks. Raises `Inconsistent` if any fails.

    With `results`, a stored count is the first of the two, and the second is stored and resumes.
    """
    question, settings = read_planned(board, {"plan": plan, "effort": effort, **options})
    checks = confirming.read_thoroughness(checks_only, reorder, seconds, seed)
    if out is not None:
        disk.require_writable(Path(out).expanduser())
    with tempfile.TemporaryDirectory() as scratch:
        evidence = confirming.confirm(
            question, replace(settings, results=settings.results or Path(scratch)), checks
        )
    page, row = evidence_page(evidence), evidence.row
    if out is not None:
        disk.write_file(Path(out).expanduser(), page.encode())
    if evidence.shortfall:
        raise evidence.shortfall
    return Confirmation(exact_int(row["tours"]), row["confirmations"], counts_frame(evidence.runs), page)


@keywords
def bfile(
    sequence: str,
    *,
    terms: int | None = None,
    offset: int | None = None,
    out: FilePath | None = None,
    **options: Unpack[CountOptions],
) -> str:
    """The b-file of an OEIS sequence such as `"A175881"`, or of a range such as `"6x2..40:2"`, as text."""
    family, settings = bfiles.read_family(sequence, terms, offset, options), make_settings(**options)
    if out is not None:
        disk.require_writable(Path(out).expanduser())
    text = "".join([family.comment, *bfiles.lines(family, settings)])
    if out is not None:
        disk.write_file(Path(out).expanduser(), text.encode("ascii"))
    return text
