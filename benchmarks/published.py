"""Reproduce the published values, cheapest first, within a time budget, and list the rest.

The lengths of a strip are counted by one plan. With --results, a second run carries on from the first.
"""

import argparse
import json
import sys
import tempfile
import time
from bisect import insort
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from measure import KNIGHT_TOURS, measure

from knight_tours.counting import strips
from knight_tours.published import values as published
from knight_tours.question import Question
from knight_tours.running import plans
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts
from tour_engine.errors import TooLarge

_QUICK_COST = 2.0
"""Counts that cost this much together share one command, and so one start-up."""


@dataclass
class Batch:
    questions: list[Question]
    cost: float

    def job_file(self) -> str:
        """Neighbours with the same options share a table, which lets a strip have one plan."""
        return "".join(
            f"[[count]]\nboards = {json.dumps([question.name for question in same])}\n{options}"
            for options, same in groupby(self.questions, _options)
        )


def _options(question: Question) -> str:
    columns = vars(question.row) | {"length": question.row.lengths}
    names = ("piece", "wrap", "kind", "directed", "distinct", "start", "end", "symmetry", "length", "where")
    return "".join(f"{name} = {json.dumps(columns[name])}\n" for name in names if columns[name] is not None)


def cost_alone(question: Question) -> float:
    """The guess of a quick plan, which is enough for ordering."""
    settings = Settings() if question.where or question.lengths else Settings(engine="frontier", effort=0.1)
    try:
        plan, _ = plans.choose_plan(question, "count", settings, [])
    except TooLarge:
        return float("inf")
    return plans.total_cost(plan)


def batches(questions: list[Question]) -> list[Batch]:
    """Narrow strips whole and the rest alone. A wide strip's first terms come alone, before the whole."""
    found, swept = [], set()
    for group in strips.groups(questions, Settings()):
        try:
            run = strips.strip_run(group, group, Settings())
        except TooLarge:
            continue
        if run is not None:
            cost, members = 3 * run.plan.cost((0,)), strips.covered(run, group)
            found.append(Batch(members, cost))
            if cost < 60:
                swept.update(question.key for question in members)
    found += [Batch([question], cost_alone(question)) for question in questions if question.key not in swept]
    joined = [Batch([], 0.0)]
    for batch in sorted(found, key=lambda batch: batch.cost):
        if joined[-1].cost + batch.cost > _QUICK_COST:
            joined.append(Batch([], 0.0))
        joined[-1].questions += batch.questions
        joined[-1].cost += batch.cost
    return joined


def reproduce(results: Path, minutes: float, memory: str | None, sources: tuple[str, ...]) -> int:
    deadline = time.monotonic() + 60 * minutes
    entries = [each for each in published.shipped().entries if each[1].reference.startswith(sources or "")]
    counts = Counts(results)

    def statuses(question: Question) -> set[str]:
        return {row.status for row in counts.runs(question)}

    questions = {question.key: question for question, _ in entries if not statuses(question)}
    queue = batches(list(questions.values()))
    while queue:
        batch = queue.pop(0)
        batch.questions = [question for question in batch.questions if not statuses(question)]
        left = deadline - time.monotonic()
        if not batch.questions or left <= 0 or batch.cost > 2 * left:
            continue
        with tempfile.TemporaryDirectory() as folder:
            job = Path(folder, "job.toml")
            job.write_text(batch.job_file())
            limit = ["--memory", memory] if memory else []
            cap = min(left, 60 + 5 * batch.cost)
            result = measure([KNIGHT_TOURS, "run", job, "--results", results, *limit], seconds=cap)
        if result.stopped:  # The guess was too low. Cheaper counts go first, and this one resumes later.
            insort(queue, Batch(batch.questions, 2 * cap), key=lambda batch: batch.cost)
        done = sum(bool(statuses(question)) for question in batch.questions)
        print(f"{done:4} of {len(batch.questions):4} up to {batch.questions[-1]}: {result}", flush=True)
        if result.status != 0 and not result.stopped:
            print(result.stderr, end="", flush=True)
    rest = [(question, value) for question, value in entries if statuses(question) != {"match"}]
    spent = minutes - (deadline - time.monotonic()) / 60
    print(f"Reproduced {len(entries) - len(rest)} of {len(entries)} published values in {spent:.1f} minutes.")
    for question, value in rest:
        print(f"  {', '.join(statuses(question)).upper() or 'not reached'}: {value.reference}, {question}")
    return 1 if any(statuses(question) for question, _ in rest) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="such as A234623; by default all")
    parser.add_argument("--minutes", type=float, default=45, help="the time budget (45)")
    parser.add_argument("--memory", help="as for knight-tours count")
    parser.add_argument("--results", type=Path, help="by default, a temporary folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return reproduce(
            options.results or Path(folder), options.minutes, options.memory, tuple(options.sources)
        )


if __name__ == "__main__":
    sys.exit(main())
