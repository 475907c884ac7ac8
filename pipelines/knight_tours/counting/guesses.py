"""What a job would do for each question, and the time that is left of it. Nothing is counted or stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from knight_tours.counting import reuse, strips
from knight_tours.question import Question
from knight_tours.question_row import QuestionRow
from knight_tours.running import plans, runner
from knight_tours.settings import Settings
from knight_tours.store.counts import Counts
from knight_tours.store.rows import Count
from tour_engine.errors import TooLarge

_Verdict = tuple[str, float | None, float | None]
_REUSE = "reuse", 0.0, 1.0


@dataclass(frozen=True, kw_only=True)
class Guess(QuestionRow):
    """The time is the planner's guess, corrected by the real times of any stored shards."""

    action: str
    guessed_cpu_seconds: float | None
    share_done: float | None


def guesses(job: Iterable[tuple[Sequence[Question], Settings]]) -> Iterator[Guess]:
    for questions, settings in job:
        store, quiet = settings.results and Counts(settings.results), replace(settings, results=None)
        runs = {question.key: store.runs(question) if store else [] for question in questions}
        found: dict[str, _Verdict] = {key: _REUSE for key in runs if reuse.reusable(runs[key], settings)}
        for group in strips.groups(questions, settings):
            wanted = [question for question in group if question.key not in found]
            if wanted and (run := strips.strip_run(wanted, group, quiet)):
                for term in (terms := strips.covered(run, wanted)):
                    guess = "strip", plans.total_cost(run.plan) / len(terms), None
                    found[term.key] = (
                        _REUSE if reuse.reusable(runs[term.key], settings, run.plan.id) else guess
                    )
        for question in questions:
            action, seconds, share = found.get(question.key) or _alone(question, settings, runs[question.key])
            yield Guess(**vars(question.row), action=action, guessed_cpu_seconds=seconds, share_done=share)


def _alone(question: Question, settings: Settings, runs: Sequence[Count]) -> _Verdict:
    stored, quiet = runner.stored_for([question.key], settings), replace(settings, results=None)
    try:
        run = runner.Run(*plans.choose_plan(question, "count", quiet, stored), quiet)
    except TooLarge:
        return "refuse", None, None
    if reuse.reusable(runs, settings, run.plan.id):
        return _REUSE
    run.adopt(stored, vouch=False)
    meter = run.progress()
    return run.plan.engine, meter.cpu_seconds_left(), meter.share
