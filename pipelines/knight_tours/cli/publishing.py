"""The commands that check and publish counts."""

from pathlib import Path

import knight_tours as kt
from knight_tours.cli import output
from knight_tours.cli.output import Form
from knight_tours.cli.parsing import RESULTS, Argument, Given, command
from knight_tours.options import MachineOptions, Option, QuestionOptions, switch
from knight_tours.publishing.options import BFileOptions, CheckOptions, ConfirmOptions
from knight_tours.text import plural, printable

_BOARDS = "sizes, ranges such as 6x2..40:2, mask files or graph files; or a job file"


@command(
    Argument("BOARD", f"What a --bfile counts, unless its name says so: {_BOARDS}.", "*"),
    CheckOptions,
    "results",
)
def check(boards: list[str] | None, form: Form, results: str = RESULTS, **options: Given) -> None:
    """Compare the stored counts with published values and each other.

    It changes nothing.

    Examples:
      knight-tours check
      knight-tours check --bfile b175881.txt
      knight-tours check --bfile mine.txt 5x3..20 --kind closed --offset 3
      knight-tours check --results results/records --recompute 10
    """
    from knight_tours.cli.table import print_counts
    from knight_tours.publishing.check import checked

    print_counts(checked(results, boards or (), options), form)


@command(Argument("BOARD", f"One or more {_BOARDS}.", "+"), ConfirmOptions)
def confirm(boards: list[str], form: Form, **options: Given) -> None:
    """Count again by an independent route, and write the evidence.

    The first count is made too, unless it is stored. An interrupted count resumes.

    Examples:
      knight-tours confirm 7x7 --kind open --out open-7x7.md
      knight-tours confirm 5x3..12 --start top-left --out evidence.md
      knight-tours confirm 8x8 --kind closed --checks-only --reorder 10
    """
    from knight_tours.cli.table import print_counts
    from knight_tours.publishing.confirm import confirmed

    rows = confirmed(boards, options, Path(RESULTS)).rows
    print_counts(list({row.question: row for row in rows}.values()) if form == "text" else rows, form)


@command(Argument("SEQUENCE", f"An OEIS number such as A175881; or {_BOARDS}.", "+"), BFileOptions)
def bfile(sequence: list[str], **options: Given) -> None:
    """Count an OEIS sequence or any list of boards as a b-file.

    Terms are stored, reused and compared with published values like any count.

    Examples:
      knight-tours bfile A175881 --terms 20
      knight-tours bfile A001230 --terms 4 --data
      knight-tours bfile 5x3..20 --start top-left --offset 3 --out b.txt
      knight-tours bfile ring1.txt ring2.txt ring3.txt --kind closed
    """
    from knight_tours.publishing.bfile import lines

    for line in lines(sequence, options, Path(RESULTS)):
        if "out" not in options:
            print(line, end="", flush=True)


@command(
    Argument("STRIP", "An OEIS number, or a size with N for the length: 3xN, 3x2N."),
    QuestionOptions,
    MachineOptions,
    modulo=Option("P", "Give the order alone, modulo this prime: far faster.", int),
    force=switch("Go ahead with work that is estimated at over an hour."),
)
def recurrence(strip: str, form: Form, **options: Given) -> None:
    """Fit a strip's linear recurrence, generating function and growth.

    It counts as many terms as the fit takes, and checks it on at least 100 more.
    That is no proof. Nothing is stored.

    Examples:
      knight-tours recurrence A070030
      knight-tours recurrence 4xN --kind open --undirected --json
      knight-tours recurrence 5xN --kind closed --modulo 1000000007
    """
    found = kt.recurrence(strip, **options)
    if form != "text":
        return output.print_rows([found.fields()], form)
    facts = {"strip": f"{printable(str(found.family))}; a(n) is at N = n, from n = {found.family.offset}"}
    if not found.modulus:
        facts |= {"recurrence": found.formula, "g.f.": found.generating_function}
    modulo = f" modulo {found.modulus}" if found.modulus else ""
    facts["order"] = f"{found.order}{modulo}, from n = {found.first}"
    if found.growth is not None:
        each = f" ({found.growth_per_column:.14g} a column)" if found.family.step > 1 else ""
        facts["growth"] = f"{found.growth:.14g} a term{each}"
    fitted = plural(found.fitted_terms, "term")
    facts["evidence"] = f"fitted to {fitted} and checked on {found.checked_terms:,} more; not proved"
    output.print_facts(facts)


@command(None, "results", out=Option("FILE", "By default, report.html in the results folder."))
def report(**options: Given) -> None:
    """Write one self-contained HTML page on a results folder.

    It shows the counts and their status, their growth, heat maps of the tables
    made by 'squares', and the time and memory of the longest runs.

    Examples:
      knight-tours report
      knight-tours report --results results/records --out records.html
    """
    print(kt.report(**options))
