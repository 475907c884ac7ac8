"""Exactly uniform random tours, from the frontier engine's sampler.

The sample is the successful attempts in the order in which their shards were picked. All chance is spent in
this process or seeded from here, so neither the number of workers nor the order in which they finish can
change it.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Generator
from dataclasses import replace
from itertools import accumulate, islice
from random import Random
from typing import TYPE_CHECKING, cast

import numpy as np

from knight_tours.counting.answering import count_questions
from knight_tours.question import Question
from knight_tours.running import memory, plans, runner
from knight_tours.settings import Settings
from knight_tours.store.tours import Block
from tour_engine.errors import NoTour
from tour_engine.plans import Shard

if TYPE_CHECKING:
    from tour_engine.frontier.backward.sampler import Sampler

_MOST_SQUARES_A_ROUND = 1 << 23
_TOURS_A_BLOCK = 4096


def random_tours(
    question: Question, n: int, seed: int, settings: Settings, reserve: int = 0
) -> Generator[Block, None, None]:
    """`n` independent tours, so with repeats. Raises `NoTour` if there is none to draw.

    `reserve` is the memory that the caller needs for the blocks. With a results folder, the weights are kept
    there, and so are the draws until the sample is complete.
    """
    if n == 0:
        return
    weighing = runner.run_of(question, "weights", settings)
    sampler = cast("Sampler", weighing.plan)
    most = _MOST_SQUARES_A_ROUND // question.squares
    own = memory.interpreter_bytes()
    if settings.memory:  # Refuse now, and not after the weighing or some rounds.
        needed = reserve + sampler.shared_bytes + sampler.bytes_for(min(n, most))
        memory.share_out(settings.memory, own, needed, 1, threads=True)
    weighing.title = f"{question}: weighing"
    weights = cast(dict[Shard, int], weighing.complete())
    shards, bounds = list(weights), list(accumulate(weights.values()))
    chance, logs = Random(f"sample {seed}"), []
    tried = found = 0
    while found < n:
        if not shards or (tried and not found and _rounds_are_futile(question, settings, tried)):
            raise NoTour(f"There is no tour to draw: the count of {question} is 0.")
        attempts = min(_enough(n - found, tried, found), most)
        picks = [shards[bisect_right(bounds, chance.randrange(bounds[-1]))] for _ in range(attempts)]
        plan = sampler.draws({shard: (k, chance.getrandbits(31)) for shard, k in Counter(picks).items()})
        recipe = plans.recipe_of(question, plan, settings)
        drawing = runner.start(plan, recipe, settings, runner.stored_for([question.key], settings, plan.id))
        # Later rounds reuse what earlier ones freed, which the system may still count as this process's.
        drawing.title, drawing.own_bytes = f"{question}: drawing", max(own, weighing.own_bytes) + reserve
        drawn = drawing.complete()
        assert drawn is not None
        tours = islice((tour for shard in picks if (tour := next(drawn[shard])) is not None), n - found)
        while block := list(islice(tours, _TOURS_A_BLOCK)):
            found += len(block)
            yield np.array(block, np.int16)
        tried += attempts
        logs.append(drawing.log)
        del drawing, drawn
    for log in filter(None, logs):
        log.discard()


def _enough(wanted: int, tried: int, found: int) -> int:
    """Attempts that will very likely do, since each round sweeps its shards again."""
    if not tried:
        return wanted
    return math.ceil((wanted + 3 * math.sqrt(wanted) + 2) * 1.1 * (tried + 1) / (found + 0.5))


def _rounds_are_futile(question: Question, settings: Settings, tried: int) -> bool:
    """A sampler cannot tell that it will reject every attempt, but a count can."""
    if tried < 100:
        return False
    return next(count_questions([question], replace(settings, results=None))).tours() == 0
