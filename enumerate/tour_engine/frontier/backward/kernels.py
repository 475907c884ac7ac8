"""The kernels that go back through stored levels. They number a level's states block after block."""

from typing import Any, NamedTuple

import numpy as np

from tour_engine.frontier.blocks import block
from tour_engine.frontier.join import Meeting, add_product
from tour_engine.frontier.pairings import ARRAY_PAIRS, Tools, apply, closes, copies, pairs_after
from tour_engine.frontier.ranks import map_ranks
from tour_engine.frontier.words import choice_of, doubling, operation_of, pack, pairs_in, source_of, unpack
from tour_engine.native.bits import Array, signed, unsigned
from tour_engine.native.jit import bare_kernel, helper
from tour_engine.native.vectors import BYTE_LANES

BLOCK, STATE, CHOICE = range(3)
"""A walker: its block (-1 once it is rejected), its state's place there, and the choice that it undid."""


class Numbered(NamedTuple):
    """A level's blocks, the states before each of them, and the bits of its counts."""

    blocks: Array
    numbers: Array
    bits: int


class Between(NamedTuple):
    """Two levels, and the stage that leads from one to the other."""

    words: Array
    source: Numbered
    target: Numbered
    links: Array
    firsts: Array


@helper
def _find(states: Array, rank: int, bits: int) -> int:
    """The place of a rank in a sorted block."""
    return signed(np.searchsorted(states, pack(rank, 0, bits)))


@bare_kernel
def pull(
    step: Between, ways: Array, source_ways: Array, flows: Array, tools: Tools, index: int, budget: int
) -> int:
    """Add the completions of the target's states, from block `index` on, into those of the source's.

    Each choice's tours go into three words of `flows`. Returns the next block, after about `budget` states.
    """
    words, source, target, cells, work = step.words, step.source, step.target, tools.cells, 0
    while index < len(target.blocks) and work < budget:
        links, own = step.links[step.firsts[index] : step.firsts[index + 1]], ways[target.numbers[index] :]
        ends, in_array = block(words, target.blocks, index), pairs_after(links[0]) <= ARRAY_PAIRS
        for at in range(len(ends) * in_array):
            cells[unsigned(unpack(ends[unsigned(at)], target.bits)[0])] = own[unsigned(at)]
        for link in links:
            code, twice, choice = operation_of(link), unsigned(doubling(link)), choice_of(link)
            start, flow = tools.table_starts[code], (flows[choice, 0], flows[choice, 1], flows[choice, 2])
            states = block(words, source.blocks, source_of(link))
            out = source_ways[source.numbers[source_of(link)] :]
            for at in range(len(states)):
                rank, count = unpack(states[unsigned(at)], source.bits)
                if start >= 0:
                    rank = signed(tools.tables[unsigned(start + rank)])  # A dropped one finds a cell of 0.
                elif not copies(code):
                    if at % BYTE_LANES == 0:
                        map_ranks(states[at : at + BYTE_LANES], code, source.bits, tools.ranking)
                    rank = tools.ranking.ranks[at % BYTE_LANES]
                    if rank < 0:
                        continue
                after = (cells[unsigned(rank)] if in_array else own[_find(ends, rank, target.bits)]) << twice
                out[unsigned(at)] += after
                flow = add_product(flow, unsigned(count), after)
            flows[choice, 0], flows[choice, 1], flows[choice, 2] = flow
            work += len(states)
        for at in range(len(ends) * in_array):
            cells[unsigned(unpack(ends[unsigned(at)], target.bits)[0])] = 0
        index += 1
    return index


@bare_kernel
def pick_states(meeting: Meeting, weights: Array, ways: Array, marks: Array, walkers: Array) -> None:
    """Put a walker on the second half's state at which the running count of tours passes each sorted mark."""
    total, placed, number = (unsigned(0), unsigned(0), unsigned(0)), 0, 0
    for b in range(len(weights)):
        for at, state in enumerate(block(meeting.words, meeting.second, b)):
            count = unpack(state, meeting.second_bits)[1] * weights[b]
            total, number = add_product(total, unsigned(count), ways[number]), number + 1
            while (
                placed < len(marks) and (marks[placed, 2], marks[placed, 1], marks[placed, 0]) < total[::-1]
            ):
                walkers[placed, BLOCK], walkers[placed, STATE] = b, at
                placed += 1


@bare_kernel
def pick_partners(meeting: Meeting, walkers: Array, marks: Array, tools: Tools) -> None:
    """Move each walker across the cut, to the closing state at which the running count passes its mark."""
    for w in range(len(walkers)):
        b, mark = walkers[w, BLOCK], marks[w]
        second = unpack(block(meeting.words, meeting.second, b)[walkers[w, STATE]], meeting.second_bits)[0]
        for at, state in enumerate(block(meeting.words, meeting.first, b)):
            rank, count = unpack(state, meeting.first_bits)
            if closes(rank, second, pairs_in(meeting.patterns[b]), tools):
                if mark < unsigned(count):
                    walkers[w, STATE] = at
                    break
                mark -= unsigned(count)


@helper
def _step_back(step: Between, walker: Array, mark: Any, tools: Tools) -> None:
    b = walker[BLOCK]
    wanted = unpack(block(step.words, step.target.blocks, b)[walker[STATE]], step.target.bits)[0]
    for link in step.links[step.firsts[b] : step.firsts[b + 1]]:
        for at, state in enumerate(block(step.words, step.source.blocks, source_of(link))):
            rank, count = unpack(state, step.source.bits)
            if apply(operation_of(link), rank, tools) == wanted:
                if mark < unsigned(count << doubling(link)):
                    walker[BLOCK], walker[STATE], walker[CHOICE] = source_of(link), at, choice_of(link)
                    return
                mark -= unsigned(count << doubling(link))
    walker[BLOCK] = -1


@bare_kernel
def step_back(step: Between, walkers: Array, marks: Array, tools: Tools) -> None:
    """Move each walker to the source state where the running count passes its mark, or else reject it."""
    for w in range(len(walkers)):
        if walkers[w, BLOCK] >= 0:
            _step_back(step, walkers[w], marks[w], tools)


@bare_kernel
def list_transitions(step: Between, tools: Tools, out: Array) -> int:
    """Write a row for each transition: its target and source state, its choice and doubling. Say how many."""
    words, source, target, size = step.words, step.source, step.target, 0
    for index in range(len(target.blocks)):
        links = step.links[step.firsts[index] : step.firsts[index + 1]]
        ends, in_array = block(words, target.blocks, index), pairs_after(links[0]) <= ARRAY_PAIRS
        for at in range(len(ends) * in_array):
            tools.touched[unpack(ends[at], target.bits)[0]] = at
        for link in links:
            for at, state in enumerate(block(words, source.blocks, source_of(link))):
                rank = apply(operation_of(link), unpack(state, source.bits)[0], tools)
                if rank >= 0:
                    to = signed(tools.touched[rank]) if in_array else _find(ends, rank, target.bits)
                    out[size, 0] = target.numbers[index] + to
                    out[size, 1] = source.numbers[source_of(link)] + at
                    out[size, 2], out[size, 3], size = choice_of(link), doubling(link), size + 1
    return size


@bare_kernel
def list_closing(meeting: Meeting, tools: Tools, out: Array) -> int:
    """Write a row for each two states that make a cycle: their block, and their places. Say how many."""
    size = 0
    for b, pattern in enumerate(meeting.patterns):
        for one, ours in enumerate(block(meeting.words, meeting.first, b)):
            first = unpack(ours, meeting.first_bits)[0]
            for other, theirs in enumerate(block(meeting.words, meeting.second, b)):
                if closes(first, unpack(theirs, meeting.second_bits)[0], pairs_in(pattern), tools):
                    out[size, 0], out[size, 1], out[size, 2], size = b, one, other, size + 1
    return size
