"""Reproduce the published values, cheapest first, within a time budget, and list the rest.

The lengths of a strip are counted by one sweep. With --results, a second run carries on from the first.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from measure import KNIGHT_TOURS, measure

from knight_tours import published
from knight_tours.question import Question
from knight_tours.running import plans, strips
from knight_tours.running.settings import Settings
from knight_tours.store.counts import Counts
from tour_engine.errors import TooLarge

_QUICK_COST = 0.5
"""Counts cheaper than this share one command, and so one start-up."""


@dataclass
class Batch:
    questions: list[Question]
    cost: float

    def job_file(self) -> str:
        """Boards with the same options share a table, which lets a strip be one sweep."""
        tables = defaultdict(list)
        for question in self.questions:
            columns = question.columns()
            options = {name: columns[name] for name in ("piece", "kind", "directed", "distinct", "start")}
            lines = [
                f"{name} = {json.dumps(value)}\n" for name, value in options.items() if value is not None
            ]
            tables["".join(lines)].append(question.name)
        return "".join(f"[[count]]\nboards = {json.dumps(names)}\n{text}" for text, names in tables.items())


def cost_alone(question: Question) -> float:
    """The guess of a quick plan, which is enough for ordering."""
    try:
        plan, _ = plans.choose_plan(question, Settings(engine="frontier", effort=0.1), [])
    except TooLarge:
        return float("inf")
    return plans.total_cost(plan)


def batches(questions: list[Question]) -> list[Batch]:
    """Narrow strips as sweeps and the rest alone. A wide strip's first terms come alone, before its sweep."""
    found, swept = [], set()
    for group in strips.groups(questions, Settings()):
        try:
            sweep = strips.Sweep.of(group, group, Settings(), fresh=True)
        except TooLarge:
            continue
        if sweep is not None:
            cost = 3 * sweep.job.plan.cost((0,))
            members = [question for question in group if sweep.covers(question)]
            found.append(Batch(members, cost))
            if cost < 60:
                swept.update(question.key for question in members)
    found += [Batch([question], cost_alone(question)) for question in questions if question.key not in swept]
    quick = [question for batch in found if batch.cost < _QUICK_COST for question in batch.questions]
    slow = [batch for batch in found if batch.cost >= _QUICK_COST]
    return [Batch(quick, 0.0), *sorted(slow, key=lambda batch: batch.cost)]


def reproduce(results: Path, minutes: float, memory: str | None) -> int:
    deadline = time.monotonic() + 60 * minutes
    entries = published.shipped().entries
    counts = Counts(results)

    def statuses(question: Question) -> set[str]:
        return {row["status"] for row in counts.runs(question)}

    questions = {question.key: question for question, _ in entries if not statuses(question)}
    for batch in batches(list(questions.values())):
        batch.questions = [question for question in batch.questions if not statuses(question)]
        left = deadline - time.monotonic()
        if not batch.questions or left <= 0 or batch.cost > 2 * left:
            continue
        with tempfile.TemporaryDirectory() as folder:
            job = Path(folder, "job.toml")
            job.write_text(batch.job_file())
            limit = ["--memory", memory] if memory else []
            result = measure([KNIGHT_TOURS, "run", job, "--results", results, *limit], seconds=left)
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
    parser.add_argument("--minutes", type=float, default=45, help="the time budget (45)")
    parser.add_argument("--memory", help="as for knight-tours count")
    parser.add_argument("--results", type=Path, help="by default, a temporary folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return reproduce(options.results or Path(folder), options.minutes, options.memory)


if __name__ == "__main__":
    sys.exit(main())
