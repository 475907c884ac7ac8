"""The `run` command."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from knight_tours.api.counts import overrides
from knight_tours.cli import output
from knight_tours.cli.answers import count_all
from knight_tours.cli.options import RESULTS, Json, takes
from knight_tours.cli.table import fitted, question_columns
from knight_tours.options import StoreOptions
from knight_tours.readers.job_files import read_job_file
from knight_tours.tasks.plan import guesses
from knight_tours.text import in_time


@takes(
    "engine",
    StoreOptions,
    engine=None,
    results=(None, "The results folder. By default the file's, or 'results'."),
)
def command(
    job: Annotated[Path, Argument(metavar="JOB.toml", help="The job file.", show_default=False)],
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the questions, and the work left.")] = False,
    json: Json = False,
    **options: Any,
) -> int:
    """Count every question of a job file. Options given here override the file's.

    The file has [[count]] tables, each with boards = [...] and the options of 'count' as keys.

    Examples:
      knight-tours run pipelines/oeis.toml
      knight-tours run pipelines/records.toml --dask tcp://127.0.0.1:8786
    """
    entries = read_job_file(job, Path(RESULTS), progress=True, **overrides(options))
    if not dry_run:
        return count_all(entries, json)
    rows = [row for entry in entries for row in guesses(*entry)]
    seconds = [row["guessed_cpu_seconds"] for row in rows]
    begun = [row["action"] != "reuse" and row["share_done"] for row in rows]
    if json:
        for row in rows:
            output.print_json(row)
    else:
        costs = {
            "action": [row["action"] for row in rows],
            "time": [in_time(s) if s else "" for s in seconds],
        }
        if any(begun):
            costs["done"] = [f"{share:.1%}" if share else "" for share in begun]
            costs["time left"] = costs.pop("time")
        print(fitted(question_columns(rows) | costs), flush=True)
    basis = "is left, by the stored shards' times" if any(begun) else "in all, by the planner's guess"
    output.message(f"About {in_time(sum(filter(None, seconds)))} of processor time {basis}.")
    return output.DONE
