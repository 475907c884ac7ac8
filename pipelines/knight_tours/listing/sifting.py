"""Exactly uniform random tours of a question with `--where`, set lengths or one-way edges, which the sampler
itself cannot follow.

They are either picked from a listing of all such tours, or sifted from random tours that need not meet the
demands. When to change from one way to the other depends only on how many were found, and not on which.
"""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from knight_tours.counting.draws import random_tours
from knight_tours.listing.every import Listing
from knight_tours.question import Question
from knight_tours.settings import Settings
from knight_tours.store.tours import Block
from tour_engine.errors import NoTour, TooLarge, Unfinished
from tour_engine.scoring import gains_of, words_of

_QUICK_SECONDS, _PATIENT_SECONDS = 5.0, 600.0
_SECONDS_A_DRAW = 2e-4
_FIRST_DRAWS = 4096


def sifted_tours(
    question: Question, n: int, seed: int, settings: Settings, reserve: int = 0
) -> Generator[Block, None, None]:
    listing, seconds, chance = None, np.inf, np.random.default_rng(seed)
    with suppress(TooLarge):
        seconds = (listing := Listing(question, jobs=settings.jobs)).seconds()
    problem, found, tried = question.problem, 0, 0
    wider = replace(question, where=()).with_lengths("any" if question.lengths else None)
    if question.arcs or (question.lengths and (question.lengths[0] == 1 or seconds < _PATIENT_SECONDS)):
        if seconds > _PATIENT_SECONDS and not (settings.force and listing):
            raise Unfinished(
                "such a sample is picked from all the tours, which would take over ten minutes to list"
            )
        seconds = 0.0
    while found < n:
        draws = max(_FIRST_DRAWS, (n - found) * (tried + 1) // (found + 1))
        if min(seconds, draws * _SECONDS_A_DRAW) > _PATIENT_SECONDS and tried and not settings.force:
            raise Unfinished(
                f"only {found:,} of {tried:,} random tours are as asked, so the sample would take over ten "
                "minutes: add --force to go on, or use 'find' for one such tour"
            )
        if listing and seconds < max(_QUICK_SECONDS, draws * _SECONDS_A_DRAW):
            yield _picked(listing, n - found, chance)
            return
        draws = min(draws, _FIRST_DRAWS + 8 * max(tried, n))
        for block in random_tours(wider, draws, int(chance.integers(1 << 62)), settings, reserve):
            words = words_of(gains_of(problem), block, question.kind == "closed")
            yield (kept := block[problem.scoring.passes(words)][: n - found])
            found += len(kept)
        tried += draws


def _picked(listing: Listing, n: int, chance: np.random.Generator) -> Block:
    """Each block takes over each place in the sample with the chance of its share of the tours so far."""
    picked, tours = np.empty((n, listing.question.squares), np.int16), 0
    for block in filter(len, listing.blocks()):
        tours += len(block)
        places = chance.choice(n, chance.binomial(n, len(block) / tours), replace=False)
        picked[places] = block[chance.integers(len(block), size=len(places))]
    if not tours:
        raise NoTour(f"There is no tour to draw: the count of {listing.question} is 0.")
    return picked
