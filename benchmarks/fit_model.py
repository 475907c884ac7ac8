"""Fit the constants of the planner's model to real sweeps, and print them beside those in use.

  python benchmarks/fit_model.py [BOARD:KIND...] [--shards N]

Random shards of each count are swept, and every level's size and time are noted. The sizes are fitted by
least squares on their logarithms, through the planner's own forecast. Many sets of factors give nearly the
same products, so a weak pull towards the constants in use chooses among them: judge by the misses. Nothing is
written; round what is worth keeping into planner/model.py.
"""

import argparse
import random
import time
from typing import NamedTuple

import numpy as np

from knight_tours.formats.questions import make_question
from tour_engine.frontier import make_plan
from tour_engine.frontier.joining import join, meeting_of
from tour_engine.frontier.layout import Layout, Pins
from tour_engine.frontier.planner import model
from tour_engine.frontier.planner.cuts import Terrain
from tour_engine.frontier.planner.forecast import Forecast
from tour_engine.frontier.schedule import make_schedule
from tour_engine.frontier.sweeper import Sweeper
from tour_engine.plans import Limits

COUNTS = ["7x7:open", "7x8:closed", "7x8:open", "8x8:closed", "7x10:closed", "8x9:closed", "8x8:open"]
PINS = 4
LEAST_STATES = 10_000
"""Smaller levels take no time, and would only distract the fit."""
PULL, ROUNDS, NUDGE = 1.0, 12, 1e-4


class Sweep(NamedTuple):
    """One shard. `steps` are the places, in both halves' orders, of the steps that make a level."""

    layout: Layout
    pins: Pins
    steps: list[int]
    edges: np.ndarray
    before: np.ndarray
    after: np.ndarray
    seconds: np.ndarray
    peak_bytes: int


class Timed(Sweeper):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.noted = []

    def step(self, source, *arguments, **named):
        size, start = source.size, time.process_time()
        level = super().step(source, *arguments, **named)
        self.noted.append((size, level.size, time.process_time() - start))
        return level


def sweeps_of(count: str, shards: int) -> list[Sweep]:
    board, _, kind = count.partition(":")
    plan = make_plan(make_question(board, kind=kind).problem, effort=0.3, pins=PINS)
    program, found = plan.programs[0], []
    edges = [len(each) for half in program.layout.decisions for each in half]
    steps = [at for at, number in enumerate(edges) if number]
    choices = list(program.layout.shards())
    for pins in random.Random(0).sample(choices, min(shards, len(choices))):
        start = time.process_time()
        with plan.workspace(Limits(6 << 30)) as space:
            if not (schedule := make_schedule(space, program, pins)):
                continue
            sweeper = Timed(space, schedule.pairs)
            last = [sweeper.last_level(sweeper.start(), stages) for stages in schedule.halves]
            join(sweeper, meeting_of(sweeper, schedule, last), schedule)
            before, after, seconds = np.array(sweeper.noted).T
            seconds *= (time.process_time() - start) / seconds.sum()  # the schedule and the join, shared out
            sweep = (steps, np.take(edges, steps), before, after, seconds, 8 * space.most_words)
            found.append(Sweep(program.layout, pins, *sweep))
    return found


def constants() -> dict[str, float]:
    """Those to fit. A table's first row is no measurement, nor is a zero."""
    tables = {"REACHED": model.REACHED, "COMPLETED": model.COMPLETED}
    cells = {
        f"{name} {row} {column}": value
        for name, table in tables.items()
        for row in range(1, len(table))
        for column, value in enumerate(table[row])
        if value
    }
    return {"SCALE": model.SCALE, "GROWTHS": model.GROWTHS[1], **cells}


def misses(sweeps: list[Sweep], values: dict[str, float]) -> np.ndarray:
    """The logarithm of forecast over fact for each large level, with these constants put into the model."""
    model.SCALE, model.GROWTHS = values["SCALE"], values["GROWTHS"] ** np.arange(len(model.GROWTHS))
    for name, value in values.items():
        if " " in name:
            table, row, column = name.split()
            getattr(model, table)[int(row)][int(column)] = value
    model.factors_for.cache_clear()
    layouts = {id(sweep.layout): sweep.layout for sweep in sweeps}
    forecasts = {key: Forecast(Terrain(each.cycles, 0), each) for key, each in layouts.items()}
    found = []
    for sweep in sweeps:
        large = sweep.after >= LEAST_STATES
        found.append(forecasts[id(sweep.layout)].levels(sweep.pins)[sweep.steps][large] / sweep.after[large])
    return np.log(np.concatenate(found))


def fit_sizes(sweeps: list[Sweep], present: dict[str, float]) -> dict[str, float]:
    """Gauss-Newton on the logarithms of the constants, in half steps."""

    def shifted(shifts: np.ndarray) -> dict[str, float]:
        return dict(zip(present, np.array([*present.values()]) * np.exp(shifts), strict=True))

    def residuals(shifts: np.ndarray) -> np.ndarray:
        return np.concatenate([misses(sweeps, shifted(shifts)), PULL * shifts])

    shifts = np.zeros(len(present))
    for _ in range(ROUNDS):
        now = residuals(shifts)
        slopes = np.array([residuals(shifts + NUDGE * unit) - now for unit in np.eye(len(shifts))]).T / NUDGE
        shifts -= np.linalg.lstsq(slopes, now)[0] / 2
    return shifted(shifts)


def fit_prices(sweeps: list[Sweep]) -> np.ndarray:
    """Seconds for each state before and after a step: a base, and more for each edge that it decides."""
    states, edges, seconds = np.hstack([(s.before + s.after, s.edges, s.seconds) for s in sweeps])
    weights = np.sqrt(states)
    terms = np.array([np.ones(len(edges)), edges]).T
    return np.linalg.lstsq(terms * weights[:, None], seconds / states * weights)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("counts", nargs="*", metavar="BOARD:KIND", default=COUNTS)
    parser.add_argument("--shards", type=int, default=4, help="of each count")
    options = parser.parse_args()
    sweeps_of("6x6:open", 1)  # so that no timed step compiles
    sweeps = [sweep for count in options.counts for sweep in sweeps_of(count, options.shards)]

    present = constants()
    fitted = fit_sizes(sweeps, present)
    base, per_edge = fit_prices(sweeps) / model.SECONDS_PER_STATE
    largest = max(sweeps, key=lambda sweep: sweep.peak_bytes)
    rows = [
        *((name, present[name], fitted[name]) for name in present),
        ("STEP_PRICE", model.STEP_PRICE, base),
        ("EDGE_PRICE", model.EDGE_PRICE, per_edge),
        ("BYTES_PER_STATE", model.BYTES_PER_STATE, largest.peak_bytes / largest.after.max()),
    ]
    print(f"{'constant':16}{'in use':>9}{'fitted':>9}")
    for name, old, new in rows:
        print(f"{name:16}{old:9.3g}{new:9.3g}")
    for name, values in (("in use", present), ("fitted", fitted)):
        found = misses(sweeps, values)
        print(
            f"{name}: {len(found)} levels of {len(sweeps)} shards are forecast {np.exp(found.mean()):.2f} "
            f"times too large, give or take a factor of {np.exp(found.std()):.2f}"
        )


if __name__ == "__main__":
    main()
