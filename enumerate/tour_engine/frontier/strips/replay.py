"""Replaying a strip's schedule without returning to Python, whose calls cost more than a narrow level does.

The free memory is three equal *regions*, each of which holds one level. The main sweep alternates between
two of them. A tail must leave the main level alone, and alternates between the other two.
"""

from typing import NamedTuple

from tour_engine.frontier.pairings import Tools
from tour_engine.frontier.states import Arithmetic, Sums, further_shift, make_blocks
from tour_engine.frontier.words import unpack
from tour_engine.native.bits import Array
from tour_engine.native.jit import bare_kernel, helper

LINKS, LINK_COUNT, FIRSTS, TARGETS, SOURCE, REGION, TERM = range(7)
"""An instruction: its stage, the regions that it reads and writes, and the term that it ends in, or -1."""
START, STOP, SCALE, MOST = range(4)
"""A region: its addresses, its level's scale, and its largest level so far."""
AT, TARGET, CURSOR, SHIFT, WORK = range(5)
"""The progress: the instruction; its level's next block, words so far and shift; all the work."""

_further_shift = helper(further_shift)


class Replay(NamedTuple):
    """`links` and `firsts` view `words` in their own types. `terms[t]` is a count and its scale."""

    words: Array
    links: Array
    firsts: Array
    instructions: Array
    regions: Array
    blocks: Array
    terms: Array


@bare_kernel
def run(replay: Replay, bits: int, modulus: int, tools: Tools, progress: Array, budget: int) -> bool:
    """Carry on for about `budget` transitions; False if a level does not fit.

    Stored bounds depend on when a level that overflows starts again, which is after each such budget.
    """
    regions, stop = replay.regions, progress[WORK] + budget
    while progress[AT] < len(replay.instructions) and progress[WORK] < stop:
        order = replay.instructions[progress[AT]]
        source, region, blocks = order[SOURCE], regions[order[REGION]], replay.blocks[order[REGION]]
        links = replay.links[order[LINKS] : order[LINKS] + order[LINK_COUNT]]
        arithmetic = Arithmetic(bits, bits, modulus, progress[SHIFT])
        sums = Sums(replay.words, replay.blocks[source], links, replay.firsts[order[FIRSTS] :], arithmetic)
        span = progress[TARGET], order[TARGETS], region[START] + progress[CURSOR], region[STOP], budget
        progress[TARGET], cursor, need, work, seen = make_blocks(sums, tools, blocks, span)
        if need:
            return False
        progress[CURSOR], progress[WORK] = cursor - region[START], progress[WORK] + work
        region[MOST] = max(region[MOST], progress[CURSOR])
        shift = _further_shift(seen, bits)
        if shift:
            progress[TARGET], progress[CURSOR], progress[SHIFT] = 0, 0, progress[SHIFT] + shift
        elif progress[TARGET] == order[TARGETS]:
            region[SCALE] = regions[source, SCALE] + progress[SHIFT]
            if order[TERM] >= 0 and progress[CURSOR]:
                replay.terms[order[TERM], 0] = unpack(replay.words[region[START]], bits)[1]
                replay.terms[order[TERM], 1] = region[SCALE]
            progress[AT], progress[TARGET], progress[CURSOR], progress[SHIFT] = progress[AT] + 1, 0, 0, 0
    return True
