"""The way to sweep. A plan holds it, and it changes only time and memory, never a value."""

from typing import NamedTuple


class Bundling(NamedTuple):
    """When a half turns to bundles, and when it turns back."""

    enough_labels: float = 3.9
    """Bundles pay from a level whose average pattern has this many ends to freeze."""
    enough_links: int = 20
    """There must also be this many links still to come for each pattern on the way in, to repay that."""
    head_start: int = 5
    """The way in is slow for each state, so it is taken this many stages earlier, while levels are small."""
    least_fill: float = 0.025
    """The share of a large level's counts that must not be zero, or states are the faster."""
    large_level: int = 1 << 22
    """In words."""
    lane_bits: int = 31
    """Two numbers below 2**31 cannot wrap 32 bits. A half that doubles any count gives it one bit less."""
    least_swaps: int = 0
    most_steps: int = 4
    """In one leg."""


class Tuning(NamedTuple):
    count_bits: int = 46
    """The most that a state gives its count. A sum has fewer than 2**17 terms, so 63 bits hold it."""
    chore: int = 1 << 18
    """About the patterns or states that one worker takes on at a time."""
    mirrors: bool = True
    """Whether a shard whose halves are mirror images sweeps only one of them."""
    bundling: Bundling | None = None


IN_BUNDLES = Tuning(chore=1 << 21, bundling=Bundling())
"""A word of bundles takes far less time than a state, so a chore has more of them."""
