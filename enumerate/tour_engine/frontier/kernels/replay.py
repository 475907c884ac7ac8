"""Replaying a strip's schedule without returning to Python, whose calls cost more than a narrow level does.

The free memory is two regions with two ends each, so four *places*. The main sweep alternates between the
regions; a tail, which must leave the main level alone, alternates between the ends of the idle one.
"""

from typing import NamedTuple

from tour_engine.frontier.kernels.blocks import unpack
from tour_engine.frontier.kernels.pairings import Scratch, Tables
from tour_engine.frontier.kernels.states import LINK, SHIFT, WORK, Arithmetic, sweep
from tour_engine.frontier.kernels.words import Array
from tour_engine.jit import bare_kernel

FIRST_LINK, LINKS, TARGETS, SOURCE, PLACE, TERM = range(6)
"""An instruction: its stage, the places it reads and writes, and the term that it ends in, or -1."""
BASE, TIP, SCALE, MOST = range(4)
"""A place: where its levels start, where its level ends, that level's scale, and its largest size so far."""


class Replay(NamedTuple):
    """`links` views the workspace as signed words. `terms[t]` gets a count and its scale."""

    instructions: Array
    links: Array
    places: Array
    bounds: Array
    terms: Array


@bare_kernel
def run(
    words: Array,
    replay: Replay,
    at: int,
    arithmetic: Arithmetic,
    tables: Tables,
    scratch: Scratch,
    progress: Array,
    budget: int,
) -> int:
    """Carry on from instruction `at` for about `budget` transitions. Returns the next one, or -1 if full."""
    places, stop = replay.places, progress[WORK] + budget
    while at < len(replay.instructions) and progress[WORK] < stop:
        order = replay.instructions[at]
        source, place = order[SOURCE], order[PLACE]
        links = replay.links[order[FIRST_LINK] : order[FIRST_LINK] + order[LINKS]]
        limit = places[source, TIP] if source == place ^ 1 else places[place ^ 1, BASE]
        before, after = replay.bounds[source], replay.bounds[place]
        after[0] = places[place, BASE]
        if not sweep(words, before, links, after, limit, arithmetic, tables, scratch, progress, budget):
            return -1
        if progress[LINK] < len(links):
            continue
        tip = places[place, TIP] = after[order[TARGETS]]
        places[place, SCALE] = places[source, SCALE] + progress[SHIFT]
        places[place, MOST] = max(places[place, MOST], abs(tip - after[0]))
        if order[TERM] >= 0 and tip != after[0]:
            replay.terms[order[TERM], 0] = unpack(words[min(tip, after[0])], arithmetic.count_bits)[1]
            replay.terms[order[TERM], 1] = places[place, SCALE]
        progress[:WORK] = 0
        at += 1
    return at
