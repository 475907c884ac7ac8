"""The commands that count. Each imports its own work, so that the others do not slow its start."""

from pathlib import Path

import knight_tours as kt
from knight_tours.cli import output
from knight_tours.cli.output import Form
from knight_tours.cli.parsing import BOARD, BOARDS, RESULTS, Argument, Given, command
from knight_tours.options import (
    ByOptions,
    CensusOptions,
    CountOptions,
    MachineOptions,
    Option,
    PlanOptions,
    QuestionOptions,
    RunOptions,
    StoreOptions,
    switch,
)
from knight_tours.records import fields
from knight_tours.text import decimal_text, in_bytes, in_time, printable


@command(
    BOARDS, CountOptions, kind=Option("KIND", "closed, open or unclosable. Without it, closed and open.")
)
def count(boards: list[str], form: Form, **options: Given) -> int:
    """Count tours, store the counts, and compare them with the OEIS.

    A stored count is reused, and an interrupted one resumes where it stopped.

    Examples:
      knight-tours count 8x8 --kind closed
      knight-tours count 6x1..50 --kind closed
      knight-tours count 5x5 --kind open --start a1
      knight-tours count 8x8 --kind open --part 1/4 --results part1
    """
    from knight_tours.cli.answers import print_outcomes
    from knight_tours.counting.count import outcomes

    return print_outcomes(outcomes(boards, {"results": RESULTS} | options, usual_kind=None), form)


@command(
    Argument("JOB.toml", "The job file."),
    "engine",
    StoreOptions,
    dry_run=switch("Only list the questions, and the work left."),
)
def run(job_file: str, form: Form, dry_run: bool = False, **options: Given) -> int:
    """Count every question of a job file.

    The file has [[count]] tables, each with boards = [...] and the options of
    'count' as keys. Options given here override the file's.

    Examples:
      knight-tours run pipelines/oeis.toml
      knight-tours run pipelines/records.toml --dask tcp://127.0.0.1:8786
    """
    from knight_tours.cli.answers import print_outcomes
    from knight_tours.cli.table import print_table
    from knight_tours.counting.asking import read_job
    from knight_tours.counting.count import job_outcomes
    from knight_tours.counting.guesses import guesses

    tables = read_job(job_file, options, Path(RESULTS))
    if not dry_run:
        return print_outcomes(job_outcomes(tables), form)
    rows = list(guesses(tables))
    seconds = [row.guessed_cpu_seconds or 0 for row in rows]
    done = [f"{row.share_done:.1%}" if row.share_done and row.action != "reuse" else "" for row in rows]
    if form == "text":
        left = [in_time(each) if each else "" for each in seconds]
        print_table(rows, {"action": [row.action for row in rows], "done": done, "time left": left})
    else:
        output.print_rows(map(fields, rows), form)
    basis = "is left, by the stored shards' times" if any(done) else "in all, by the planner's guess"
    output.message(f"About {in_time(sum(seconds))} of processor time {basis}.")
    return output.DONE


@command(
    BOARD,
    QuestionOptions,
    ByOptions,
    PlanOptions,
    RunOptions,
    out=Option("FILE", "Save the plan, as JSON."),
    sample=Option("N", "Run N shards. By default, a small share of the work.", int),
    refine=Option("N", "Improve the sweep orders in N trials on real shards; 50 will do.", int),
    seed=Option("S", "Chooses the sample and the trials.", int),
    results=Option("DIR", "Keep the sampled shards here, for 'count' to carry on from."),
)
def plan(board: str, form: Form, **options: Given) -> None:
    """Plan a count, and measure its time and memory on a sample.

    Examples:
      knight-tours plan 8x8 --kind open
      knight-tours plan 9x10 --kind closed --refine 50 --out 9x10.plan.json
      knight-tours plan 9x10 --plan 9x10.plan.json --sample 100 --results results
    """
    cost: dict[str, Given] = kt.plan(board, **options)
    if form != "text":
        return output.print_rows([cost], form)
    error = "unknown" if cost["cpu_seconds_error"] is None else in_time(cost["cpu_seconds_error"])
    memory = [in_bytes(cost[name]) for name in ("peak_bytes", "peak_bytes_low", "peak_bytes_high")]
    output.print_facts(
        {
            "question": printable(cost["label"]),
            "plan": f"{cost['plan']}, for the {cost['engine']} engine",
            "shards": f"{cost['shards']:,}",
            "sample": f"{cost['sampled']:,} of them, in {in_time(cost['sample_cpu_seconds'])}",
            "processor": f"about {in_time(cost['cpu_seconds'])}, standard error {error}",
            "the guess": f"{in_time(cost['guessed_cpu_seconds'])}, unmeasured: what count goes by at first",
            "wall time": f"about {in_time(cost['wall_seconds'])} with --jobs {cost['workers']}",
            "memory": "about {}, likely from {} to {}".format(*memory),
        }
    )


@command(Argument("DIR", "The results folders of the parts.", "+"), "results", MachineOptions)
def merge(folders: list[str], form: Form, results: str = RESULTS, **options: Given) -> None:
    """Gather the parts counted on other machines.

    Each count or table that they complete is stored.

    Examples:
      knight-tours count 8x8 --kind closed --part 1/2 --results part1
      knight-tours count 8x8 --kind closed --part 2/2 --results part2
      knight-tours merge part1 part2
    """
    from knight_tours.cli.table import print_counts
    from knight_tours.counting.merge import merged

    print_counts(merged(folders, results, options), form)


@command(
    Argument("PLAN", "The run's plan, as a conflict or 'check --json' names it; or a table's eight digits."),
    "results",
    question=Option("HASH", "Which run, if those of several questions have that plan."),
)
def forget(name: str, form: Form, results: str = RESULTS, **options: Given) -> None:
    """Set one run and its shards aside, as to end a conflict.

    Nothing is deleted: they move to a results folder under set-aside/.

    Examples:
      knight-tours forget 13e6396cd09f0a80
    """
    from knight_tours.cli.table import print_counts
    from knight_tours.counting.runs import forgotten

    print_counts(forgotten(name, results, **options), form)


@command(BOARD, CensusOptions, out=Option("FILE", "Also draw one feature or two: .png, .svg or .pdf."))
def census(board: str, form: Form, out: str | None = None, **options: Given) -> None:
    """Count the tours by their features, such as their crossings.

    The features are those of 'list --features', and length, start and end.

    Examples:
      knight-tours census 6x6 --kind closed --by crossings,turns --out census.png
      knight-tours census 8x8 --kind closed --by slope_27
      knight-tours census 5x5 --by start,end --where 'angle_180 == 0' --csv
    """
    from knight_tours.counting.census import census_rows

    columns, rows = census_rows(board, out, {"results": RESULTS} | options)
    output.print_columns(columns, rows) if form == "text" else output.print_rows(rows, form)


@command(
    BOARD,
    QuestionOptions,
    StoreOptions,
    moves=switch("Count the tours through each move instead."),
    out=Option("FILE", "Also draw a heat map: .png, .svg or .pdf."),
    distinct=switch("Refused: turning a tour changes its squares."),
)
def squares(board: str, form: Form, moves: bool = False, out: str | None = None, **options: Given) -> None:
    """Count the tours from each square, or through each move.

    Both tables are stored.

    Examples:
      knight-tours squares 5x5
      knight-tours squares 7x7 --out starts.png
      knight-tours squares 8x8 --kind closed --moves --json
    """
    from knight_tours.counting.squares import table_for
    from knight_tours.notation import laid_out

    table = table_for(board, moves, out, {"results": RESULTS} | options)
    question, entries = table.question, table.entries(moves=moves)
    if form != "text":
        output.print_rows(entries, form)
    elif question.board and not moves:
        print(
            laid_out(question.board, dict(zip(question.cells, map(decimal_text, table.starts), strict=True)))
        )
    else:
        output.print_columns(["from", "to", "tours"] if moves else ["start", "tours"], entries, heading=False)


@command(
    BOARD,
    QuestionOptions,
    MachineOptions,
    seconds=Option("S", "Work for at most this long, after planning. By default, 10.", float),
    seed=Option("N", "Another seed gives an independent run.", int),
)
def estimate(board: str, form: Form, **options: Given) -> None:
    """Estimate a count that is far beyond counting.

    The estimate has no bias, and comes with its standard error. Four times the
    time about halves the error. An estimate is never stored.

    Examples:
      knight-tours estimate 12x12 --kind closed
      knight-tours estimate 20x20 --start a1 --seconds 60
      knight-tours estimate 10x10 --kind closed --wrap both --json
    """
    found = kt.estimate(board, **options)
    method = f"{found.replicates:,} replicates of {found.states:,} states, seed {found.seed}"
    if found.trusted and found.replicates == 1:
        method = "every state fitted, so only rounding is lost; 'count' is exact"
    facts = {
        "question": printable(str(found.question)),
        "estimate": str(found),
        "": "not a count" if found.trusted else "not a count, and its error cannot be trusted",
        "method": method,
        "processor": in_time(found.cpu_seconds),
    }
    output.print_facts(facts) if form == "text" else output.print_rows([found.fields()], form)
    if not found.trusted:
        output.message(f"The error cannot be trusted: {found.doubt}.\nMore --seconds may help.")
