"""Which symmetries fix given tours, for whole arrays of tours at once. A tour is a row of vertices."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tour_engine.model.graph import Edge, Permutation
from tour_engine.model.groups import after, conjugate
from tour_engine.model.problem import Problem

Tours = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def steps_of(tours: Tours, asked: Iterable[int]) -> Tours:
    """For each tour and vertex, its step from 0. One that is `asked` for but not visited is far from all."""
    vertices = 1 + max([int(tours.max(initial=0)), *asked])
    steps = np.full((len(tours), vertices), -2 - tours.shape[1], tours.dtype)
    np.put_along_axis(steps, tours, np.arange(tours.shape[1], dtype=tours.dtype), axis=1)
    return steps


def by_length(tours: Tours) -> Iterator[tuple[NDArray[np.intp], Tours]]:
    """Rows may end in -1s. For each length, the places of its tours, and those tours without the -1s."""
    if (tours[:, -1] >= 0).all():
        yield np.arange(len(tours)), tours
        return
    lengths = (tours >= 0).sum(axis=1)
    for length in np.unique(lengths).tolist():
        yield (places := np.flatnonzero(lengths == length)), tours[places, :length]


def ways(tours: Tours, images: Sequence[Permutation | Tours], closed: bool) -> NDArray[np.int8]:
    """For each symmetry and tour: 1 if it fixes the tour, -1 if it fixes but reverses it, and otherwise 0."""
    size, steps = tours.shape[1], steps_of(tours, (len(image) - 1 for image in images))
    found = np.zeros((len(images), len(tours)), np.int8)
    for result, each in zip(found, images, strict=True):
        image = np.asarray(each, tours.dtype)
        # The first square's image settles how the rest must run along the tour, and two more rule most out.
        probes = np.array([0, 1 % size, size // 3])
        landed = np.take_along_axis(steps, image[tours[:, probes]], axis=1).astype(np.int64)
        first = landed[:, 0]
        for way, only_first in ((-1, size - 1), (1, 0)):
            fitting = (landed == (first[:, None] + way * probes) % size).all(axis=1)
            rows = np.flatnonzero(fitting & (closed | (first == only_first)))
            along = (first[rows, None] + way * np.arange(size)) % size
            result[rows[(image[tours[rows]] == tours[rows[:, None], along]).all(axis=1)]] = way
    return found


def make_moves(tours: Tours, moves: Sequence[Edge], closed: bool) -> Flags:
    """Whether each tour makes all these moves."""
    steps = steps_of(tours, map(max, moves))
    apart = np.abs(steps[:, [u for u, _ in moves]] - steps[:, [v for _, v in moves]])
    return np.asarray(((apart == 1) | (closed & (apart == tours.shape[1] - 1))).all(axis=1))


def generators(problem: Problem) -> list[Permutation]:
    """Every tour that the problem wants is fixed by one of these; the identity stands for no condition."""
    wanted, group = problem.symmetric, problem.group
    if wanted is None or wanted.rule == "none":
        return [group[0]]
    return [wanted.image] if wanted.image else [g for g in group[1:] if after(g, g) == group[0]]


def chosen(problem: Problem, tours: Tours, source: int) -> Flags:
    """Which of these tours, all fixed by `generators[source]`, to keep so that each wanted one is kept once.

    A tour belongs to the first generator that fixes it. A class is represented by the wanted member whose
    table of neighbours comes first.
    """
    wanted, group, closed = problem.symmetric, problem.group, problem.kind == "closed"
    assert wanted is not None
    if wanted.rule == "fixed" and not problem.distinct:
        return np.ones(len(tours), np.bool_)
    way = dict(zip(group, ways(tours, group, closed), strict=True))

    def fixed_by(images: Sequence[Permutation]) -> Flags:
        return np.asarray(np.any([np.zeros(len(tours), np.int8), *(way[g] for g in images)], axis=0))

    def is_wanted(image: Permutation | None) -> Flags:
        if image is None:
            return np.equal(fixed_by(group[1:]), wanted.rule == "any")
        return np.isin(way[image], [sign for sign in (1, -1) if wanted.allows(sign < 0)])

    keep = is_wanted(wanted.image) & ~fixed_by(generators(problem)[:source])
    if problem.distinct:
        own = neighbour_table(tours, closed)
        for by in group[1:]:
            inverse = np.argsort(by).astype(tours.dtype)
            rows = np.flatnonzero(keep & is_wanted(wanted.image and conjugate(wanted.image, by)))
            difference = neighbour_table(inverse[tours[rows]], closed) - own[rows]
            keep[rows] = difference[np.arange(len(rows)), (difference != 0).argmax(axis=1)] >= 0
    return keep


def neighbour_table(tours: Tours, closed: bool) -> NDArray[np.int32]:
    """Each square's two neighbours as one number, which forgets numbering and direction."""
    before, behind = (np.roll(tours, shift, axis=1).astype(np.int32) for shift in (1, -1))
    if not closed:
        before[:, 0], behind[:, -1] = tours[:, 0], tours[:, -1]
    table = np.empty_like(before)
    pairs = np.minimum(before, behind) * tours.shape[1] + np.maximum(before, behind)
    np.put_along_axis(table, tours, pairs, axis=1)
    return table
