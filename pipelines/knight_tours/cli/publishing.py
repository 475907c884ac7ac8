"""The commands that check and publish counts."""

import knight_tours as kt
from knight_tours.cli import output
from knight_tours.cli.output import Form
from knight_tours.cli.parsing import BOARD, RESULTS, Argument, Given, command
from knight_tours.options import MachineOptions, Option, QuestionOptions, RunOptions, switch
from knight_tours.published.sequences import SEQUENCES
from knight_tours.text import plural, printable


@command(
    None,
    "results",
    MachineOptions,
    bfile=Option("FILE", "Also compare with an OEIS b-file, such as b175881.txt. Repeatable.", list),
    recompute=Option("N", "Count N random stored shards again.", int),
    seed=Option("S", "Makes that choice repeatable.", int),
)
def check(form: Form, results: str = RESULTS, **options: Given) -> None:
    """Compare the stored counts with published values and each other.

    It changes nothing.

    Examples:
      knight-tours check
      knight-tours check --results results/records --bfile b175881.txt
      knight-tours check --results results/records --recompute 10
    """
    from knight_tours.cli.table import print_counts
    from knight_tours.publishing.check import checked

    print_counts(checked(results, **options), form)


@command(
    BOARD,
    QuestionOptions,
    RunOptions,
    "effort",
    out=Option("FILE.md", "Write the evidence here."),
    checks_only=switch("Leave out the second full count."),
    reorder=Option("PERCENT", "The share of the work to sweep in other orders. By default, 2.", float),
    seconds=Option("S", "For the estimate. By default, from 2 to 60.", float),
    seed=Option("S", "For the estimate and the shards.", int),
    plan=Option("FILE", "A saved plan for the second count. It says the kind too."),
)
def confirm(board: str, form: Form, results: str = RESULTS, **options: Given) -> None:
    """Count again by an independent route, and write the evidence.

    The first count is made too, unless it is stored. An interrupted count resumes.

    Examples:
      knight-tours confirm 7x7 --kind open --out open-7x7.md
      knight-tours confirm 8x8 --kind closed --checks-only --reorder 10
    """
    from knight_tours.cli.table import print_counts

    print_counts(kt.confirm(board, results=results, **options).rows, form)


@command(
    Argument("SEQUENCE|RANGE", f"Boards, such as 6x2..40:2, or one of {', '.join(sorted(SEQUENCES))}."),
    QuestionOptions,
    RunOptions,
    "engine",
    "recount",
    terms=Option("N", "How many. A sequence needs this.", int),
    offset=Option("N", "A range's first index. By default, 1.", int),
    out=Option("FILE", "Write the b-file here, once every term is there."),
)
def bfile(sequence: str, results: str = RESULTS, **options: Given) -> None:
    """Count an OEIS sequence or a range of boards as a b-file.

    Terms are stored, reused and compared with published values like any count.

    Examples:
      knight-tours bfile A175881 --terms 20
      knight-tours bfile A169764 --terms 1000 --out b169764.txt
      knight-tours bfile 5x3..20 --start top-left --offset 3
    """
    from knight_tours.publishing.bfile import lines

    if "out" in options:
        kt.bfile(sequence, results=results, **options)
    else:
        for line in lines(sequence, results=results, **options):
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
    made by 'squares', and each engine's time and memory.

    Examples:
      knight-tours report
      knight-tours report --results results/records --out records.html
    """
    print(kt.report(**options))
