"""One shard in plain Python, for counts so small that they end before the kernels would be compiled.

It follows the same rules as the kernels and gives the same values. Patterns are the same words, but a state
is just a tuple with each slot's mate, or the slot itself where it is no loose end.
"""

from collections import defaultdict
from collections.abc import Collection

from tour_engine.frontier.layout import Pins
from tour_engine.frontier.patterns import Rule, completing
from tour_engine.frontier.rules import Program
from tour_engine.frontier.words import LOOSE, SLOTS
from tour_engine.plans import Limits

_BYTES_PER_ITEM = 400
"""For a link or a state, with its place in a list or a dictionary."""

Mates = tuple[int, ...]
Level = dict[int, dict[Mates, int]]
"""By pattern and pairing, the ways to get there."""
Link = tuple[int, int, int, int, int]
"""The source and target patterns, the two slots that the choice connects, and whether it counts twice."""


class Outgrown(Exception):
    """The shard is worth compiling the kernels for, or too large for its memory in this form."""


class PlainShard:
    """`effort` counts the steps of every inner loop, and may not pass `allowance`."""

    def __init__(self, program: Program, pins: Pins, limits: Limits, allowance: int) -> None:
        self.program, self.pins, self.limits, self.allowance = program, pins, limits, allowance
        self.effort = self.work = self.peak_bytes = self._links = 0

    def _spend(self, effort: int, states: int = 0) -> None:
        """Account for a loop before it runs."""
        self.limits.poll()
        self.effort += effort
        self.peak_bytes = max(self.peak_bytes, (self._links + states) * _BYTES_PER_ITEM)
        if self.effort > self.allowance or self.peak_bytes > self.limits.memory:
            raise Outgrown

    def count(self) -> int:
        """The weighted number of cycles."""
        (first_links, first), (second_links, second) = self._forward(0), self._forward(1)
        partner = {pattern: completing(pattern, self.program.full, self.program.closed) for pattern in first}
        weights = {p: weight for p in first if partner[p] in second and (weight := self._weight(p))}
        if not weights:
            return 0
        ours = self._sweep(first_links, weights)
        theirs = self._sweep(second_links, [partner[pattern] for pattern in weights])
        self._spend(sum(len(block) * len(theirs[partner[pattern]]) for pattern, block in ours.items()))
        return sum(
            weights[pattern] * ways * more
            for pattern, block in ours.items()
            for mates, ways in block.items()
            for others, more in theirs[partner[pattern]].items()
            if _make_one_cycle(pattern & LOOSE, mates, others)
        )

    def _forward(self, half: int) -> tuple[list[list[Link]], set[int]]:
        """Each step's links, and the patterns at the cut."""
        patterns, stages = {0}, []
        for rule in self.program.rules(half, self.pins):
            self._spend(len(patterns) * len(rule.choices))
            stages.append(_links(patterns, rule))
            self._links += len(stages[-1])
            patterns = {link[1] for link in stages[-1]}
        return stages, patterns

    def _weight(self, pattern: int) -> int:
        """The size of the pattern's orbit if it is the least there, and otherwise 0."""
        orbit = {pattern}
        for *bits, swaps in self.program.images.tolist():
            image = sum((pattern >> 2 * slot & 3) << bit for slot, bit in enumerate(bits))
            orbit.add(self.program.full - image if swaps else image)
        return len(orbit) if pattern == min(orbit) else 0

    def _sweep(self, stages: list[list[Link]], wanted: Collection[int]) -> Level:
        alive = set(wanted)
        for links in reversed(stages):
            links[:] = [link for link in links if link[1] in alive]
            alive = {link[0] for link in links}
        level: Level = {0: {tuple(range(SLOTS)): 1}}
        for links in stages:
            transitions = sum(len(level[link[0]]) for link in links)
            self._spend(transitions, transitions + sum(map(len, level.values())))
            self.work += transitions
            level = _step(level, links)
        return level


def _links(patterns: set[int], rule: Rule) -> list[Link]:
    links = []
    for mask, need, delta, low, high, twice in rule.choices.tolist():
        for source in patterns:
            if source & mask == need:
                target = source + delta
                one, two = target & LOOSE, target >> 1 & LOOSE
                if not (one & two or one & rule.not_1 or two & rule.not_2 or rule.not_0 & ~(one | two)):
                    links.append((source, target, low // 2, high // 2, twice))
    return links


def _step(level: Level, links: list[Link]) -> Level:
    after: Level = defaultdict(dict)
    for source, target, a, b, twice in links:
        block = after[target]
        for mates, ways in level[source].items():
            if a != b:
                far_a, far_b = mates[a], mates[b]
                if far_a == b:
                    continue  # it would close a cycle too early
                changed = list(mates)
                changed[a], changed[b] = a, b
                changed[far_a], changed[far_b] = far_b, far_a
                mates = tuple(changed)
            block[mates] = block.get(mates, 0) + (ways << twice)
    return after


def _make_one_cycle(loose: int, first: Mates, second: Mates) -> bool:
    if not loose:  # One half has closed a cycle, and the other has left every vertex out.
        return True
    start = loose.bit_length() // 2
    end, met = second[first[start]], 2
    while end != start:
        end, met = second[first[end]], met + 2
    return met == loose.bit_count()
