"""The `plan` command."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from knight_tours.cli import output
from knight_tours.cli.options import Board, Json, takes
from knight_tours.options import PlanOptions, QuestionOptions, RunOptions
from knight_tours.tasks.plan import DryRun, dry_run, read_planned
from knight_tours.text import in_bytes, in_time, printable

_TRUSTY_SAMPLE = 100


@takes(
    QuestionOptions,
    PlanOptions,
    RunOptions,
    kind=(None, "By default the saved plan's, or open."),
    results=(None, "Keep the sampled shards here, for 'count' to carry on from."),
)
def command(
    board: Board,
    out: Annotated[Path | None, Option("--out", metavar="FILE", help="Save the plan, as JSON.")] = None,
    sample: Annotated[
        int | None,
        Option("--sample", metavar="N", min=2, help="Run N shards. By default, a small share of the work."),
    ] = None,
    refine: Annotated[
        int,
        Option(
            "--refine",
            metavar="N",
            min=0,
            show_default=False,
            help="Improve the sweep orders in N trials on real shards; 50 will do. Stored shards stay valid.",
        ),
    ] = 0,
    seed: Annotated[int, Option("--seed", metavar="S", help="Chooses the sample and the trials.")] = 0,
    json: Json = False,
    **options: Any,
) -> None:
    """A dry run: plan a count, and estimate its time, memory and answer from a sample of its shards.

    Examples:
      knight-tours plan 8x8 --kind open
      knight-tours plan 9x10 --kind closed --refine 50 --out 9x10.plan.json
      knight-tours plan 9x10 --plan 9x10.plan.json --sample 100 --results results
    """
    figures = dry_run(*read_planned(board, options | {"progress": True}), out, sample, seed, refine)
    if json:
        output.print_json(figures.fields())
    else:
        print(_in_words(figures))


def _in_words(e: DryRun) -> str:
    recipe = e.recipe
    seconds_error = "unknown" if e.cpu_seconds_error is None else in_time(e.cpu_seconds_error)
    tours_error = "unknown" if e.tours_error is None else _scientific(e.tours_error, 1)
    lines = {
        "question": printable(str(recipe.question)),
        "engine": recipe.engine,
        "plan": recipe.plan,
        "shards": f"{e.shards:,}; {e.sampled:,} sampled, in {in_time(e.sample_cpu_seconds)}",
        "cpu_seconds": f"about {e.cpu_seconds:.3g} ({in_time(e.cpu_seconds)}, "
        f"standard error {seconds_error})",
        "the guess": f"{in_time(e.guessed_cpu_seconds / e.workers)}, unmeasured: what count goes by at first",
        "wall time": f"about {in_time(e.cpu_seconds / e.workers)} with --jobs {e.workers}",
        "peak_bytes": f"about {e.peak_bytes:.3g} ({in_bytes(e.peak_bytes)}, "
        f"likely from {in_bytes(e.peak_bytes_low)} to {in_bytes(e.peak_bytes_high)})",
        "estimate": f"about {_scientific(e.tours, 2)} tours, standard error {tours_error}; not a count",
    }
    if e.sampled < min(e.shards, _TRUSTY_SAMPLE):
        lines[""] = f"(under {_TRUSTY_SAMPLE} shards often understate their error: see --sample)"
    return "\n".join(f"{name:12} {text}" for name, text in lines.items())


def _scientific(value: Decimal, places: int) -> str:
    return f"{value:.{places}e}" if value else "0"
