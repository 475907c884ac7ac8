"""The commands `count`, `run`, `check`, `plan` and `merge`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from knight_tours.cli import options, output
from knight_tours.cli.counting_output import Answers, estimate_json, estimate_text
from knight_tours.cli.long_running import long_running
from knight_tours.question import Question, make_question, make_questions
from knight_tours.running import checking, merging, plans
from knight_tours.running.counting import count_questions, for_saved_plan, on_cluster
from knight_tours.running.estimates import estimate
from knight_tours.running.job import Job
from knight_tours.running.settings import Settings, make_settings
from knight_tours.store.counts import Counts, complaints, judge_all
from knight_tours.store.recipes import read_recipe, save_recipe
from knight_tours.store.shards import job_folders, read_jobs
from tour_engine.errors import BadInput, Inconsistent

Engine = Annotated[
    str | None,
    Option("--engine", metavar="auto|prefix|frontier", help="By default, auto: whichever is faster."),
]
Recount = Annotated[bool, Option("--recount", help="Ignore stored counts and shards.")]
Force = Annotated[bool, Option("--force", help="Go ahead with a count estimated at over a day.")]
PlanFile = Annotated[Path | None, Option("--plan", metavar="FILE", help="A plan saved by 'plan --out'.")]
PlanSeed = Annotated[
    int | None,
    Option(
        "--plan-seed", metavar="N", help="Search for another plan, to confirm a count. The usual one is 0."
    ),
]
PartOf = Annotated[str | None, Option("--part", metavar="I/N", help="Count only part I of N, for 'merge'.")]
Dask = Annotated[str | None, Option("--dask", metavar="ADDRESS", help="Count on this Dask scheduler.")]


def count(
    boards: options.Boards,
    kind: options.Kinds = None,
    directed: options.Directed = None,
    distinct: options.Distinct = False,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    engine: Engine = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    results: options.Results = options.RESULTS,
    recount: Recount = False,
    force: Force = False,
    plan: PlanFile = None,
    plan_seed: PlanSeed = None,
    part: PartOf = None,
    dask: Dask = None,
    json: options.Json = False,
) -> int:
    """Count tours, store the counts, and compare them with the published values.

    A stored count is reused, and an interrupted one resumes where it stopped.

    Examples:
      knight-tours count 8x8 --kind closed
      knight-tours count 6x1..50 --kind closed
      knight-tours count 5x5 --kind open --start a1
      knight-tours count 8x8 --kind open --memory 8GiB --part 1/4 --results part1
    """
    settings = make_settings(
        engine="auto" if engine is None else engine,
        jobs=jobs,
        memory=memory,
        results=results,
        recount=recount,
        force=force,
        plan=plan,
        plan_seed=plan_seed,
        part=part,
        dask=dask,
        progress=True,
    )
    questions = [
        question
        for board in boards
        for each in (("closed", "open") if kind is None else (kind,))
        for question in make_questions(
            board,
            kind=each,
            directed=directed,
            distinct=distinct,
            start=start,
            end=end,
            piece=piece,
            wrap=wrap,
            free=free,
        )
    ]
    return _count([(for_saved_plan(questions, settings), settings)], json)


def run(
    job: Annotated[Path, Argument(metavar="JOB.toml", help="The job file.", show_default=False)],
    engine: Engine = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    results: Annotated[
        Path | None,
        Option("--results", metavar="DIR", help="The results folder. By default the file's, or 'results'."),
    ] = None,
    recount: Recount = False,
    force: Force = False,
    part: PartOf = None,
    dask: Dask = None,
    json: options.Json = False,
) -> int:
    """Count every question of a job file. Options given here override the file's.

    The file has [[count]] tables, each with boards = [...] and the options of 'count' as keys.

    Examples:
      knight-tours run pipelines/oeis.toml
      knight-tours run pipelines/records.toml --dask tcp://127.0.0.1:8786
    """
    from knight_tours.readers.jobs import read_job

    given = {"engine": engine, "jobs": jobs, "memory": memory, "results": results, "part": part, "dask": dask}
    given |= {"recount": recount or None, "force": force or None}
    tables = []
    for table in read_job(job).counts:
        chosen: dict[str, Any] = {"results": options.RESULTS, "progress": True}
        for layer in (vars(table), given):
            chosen |= {name: value for name, value in layer.items() if value is not None}
        del chosen["questions"]
        settings = make_settings(**chosen)
        tables.append((for_saved_plan(table.questions, settings), settings))
    return _count(tables, json)


def check(
    results: options.Results = options.RESULTS,
    bfile: Annotated[
        list[Path] | None,
        Option("--bfile", metavar="FILE", help="Also compare with an OEIS b-file, such as b175881.txt."),
    ] = None,
    recompute: Annotated[
        int | None, Option("--recompute", metavar="N", min=1, help="Count N random stored shards again.")
    ] = None,
    seed: Annotated[int | None, Option("--seed", metavar="S", help="Makes that choice repeatable.")] = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    json: options.Json = False,
) -> int:
    """Compare the stored counts with the published values and with each other. Changes nothing.

    Examples:
      knight-tours check
      knight-tours check --results results/records --bfile b175881.txt
      knight-tours check --results results/records --recompute 10
    """
    from knight_tours.readers.bfiles import read_bfile

    settings = make_settings(jobs=jobs, memory=memory, progress=True)
    bfiles = [read_bfile(path) for path in bfile or ()]
    rows = judge_all(Counts(results).everything(), [file.lookup for file in bfiles])
    answers = Answers(json)
    stored = []
    try:
        stored = read_jobs(job_folders(results))
    except Inconsistent as error:
        answers.fail(str(error), output.NO)
    if not (rows or answers.status or (recompute and stored)):
        raise BadInput(f"there are no counts to check in {results}: make some with 'knight-tours count'")
    faults = complaints(rows)
    for suspects, fault in list(checking.contradictions(rows)):
        faults.append(fault)
        for row in suspects:
            row["status"] = "conflict"
    answers.report(rows, faults)
    tally = Counter(row["status"] for row in rows)
    output.message(
        f"Counts checked: {len(rows):,}" + "".join(f", {n:,} {word}" for word, n in tally.items()) + "."
    )
    for file in bfiles:
        shared = checking.compared(rows, file.lookup)
        if not shared and not answers.status:
            raise BadInput(f"no count in {results} is a term of {file.name}, so there is nothing to compare")
        output.message(f"Counts compared with {file.name}: {shared:,}.")
    if recompute:
        with long_running():
            recounted, faults = checking.recompute(stored, recompute, seed, settings)
            faults += checking.wrong_totals(stored, rows)
        for fault in faults:
            answers.fail(fault, output.NO)
        if not recounted and not answers.status:
            raise BadInput(f"there are no shards to recompute in {results}")
        output.message(f"Shards counted again: {recounted:,}" + ("." if faults else ", all as stored."))
    return answers.status


def plan(
    board: options.Board,
    kind: Annotated[
        str | None,
        Option("--kind", metavar="closed|open|unclosable", help="By default the saved plan's, or open."),
    ] = None,
    directed: options.Directed = None,
    distinct: options.Distinct = False,
    start: options.Start = None,
    end: options.End = None,
    piece: options.Piece = "knight",
    wrap: options.Wrap = None,
    free: options.Free = None,
    engine: Engine = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    out: Annotated[Path | None, Option("--out", metavar="FILE", help="Save the plan, as JSON.")] = None,
    plan: PlanFile = None,
    plan_seed: PlanSeed = None,
    effort: Annotated[
        float | None, Option("--effort", metavar="X", help="Search for the plan X times as long as usual.")
    ] = None,
    sample: Annotated[
        int | None,
        Option("--sample", metavar="N", min=2, help="Run N shards. By default, a small share of the work."),
    ] = None,
    seed: Annotated[int, Option("--seed", metavar="S", help="Chooses the sample.")] = 0,
    results: Annotated[
        Path | None,
        Option(
            "--results", metavar="DIR", help="Keep the sampled shards here, for 'count' to carry on from."
        ),
    ] = None,
    force: Force = False,
    dask: Dask = None,
    json: options.Json = False,
) -> int:
    """A dry run: plan a count, and estimate its time, memory and answer from a sample of its shards.

    Examples:
      knight-tours plan 8x8 --kind open
      knight-tours plan 9x10 --kind closed --effort 10 --out 9x10.plan.json
      knight-tours plan 9x10 --plan 9x10.plan.json --sample 100 --results results
    """
    settings = make_settings(
        engine="auto" if engine is None else engine,
        jobs=jobs,
        memory=memory,
        results=results,
        force=force,
        plan=plan,
        plan_seed=plan_seed,
        effort=effort,
        dask=dask,
        progress=True,
    )
    if kind is None:
        kind = read_recipe(settings.plan).question.kind if settings.plan else "open"
    question = make_question(
        board,
        kind=kind,
        directed=directed,
        distinct=distinct,
        start=start,
        end=end,
        piece=piece,
        wrap=wrap,
        free=free,
    )
    with long_running():
        stored = []
        if settings.results:
            Counts(settings.results).prepare()
            stored = read_jobs(job_folders(settings.results, [question.key]))
        chosen, recipe = plans.choose_plan(question, settings, stored)
        if out is not None:
            save_recipe(recipe, out)
            output.message(f"Saved the plan in {out}.")
        with on_cluster(settings):
            figures = estimate(Job(chosen, recipe, settings, stored), sample=sample, seed=seed)
    if json:
        output.print_json(estimate_json(recipe, figures) | question.columns())
    else:
        print(estimate_text(recipe, figures))
    return output.DONE


def merge(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="The results folders of the parts.", show_default=False)
    ],
    results: options.Results = options.RESULTS,
    json: options.Json = False,
) -> int:
    """Gather the parts counted on other machines, and store each count that they complete.

    Examples:
      knight-tours count 8x8 --kind closed --part 1/2 --results part1
      knight-tours count 8x8 --kind closed --part 2/2 --results part2
      knight-tours merge part1 part2
    """
    answers = Answers(json)
    with long_running():
        merged = merging.merge(folders, results)
    for lack in merged.unfinished:
        answers.fail(lack, output.UNFINISHED)
    answers.report(merged.rows, complaints(merged.rows))
    return answers.status


def _count(tables: Sequence[tuple[Sequence[Question], Settings]], json: bool) -> int:
    answers = Answers(json)
    several = sum(len(questions) for questions, _ in tables) > 1
    try:
        with long_running():
            for questions, settings in tables:
                answers.take(count_questions(questions, settings), settings, several=several)
    finally:
        answers.finish()
    return answers.status
