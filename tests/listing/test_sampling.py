import itertools
import math
from collections import Counter

import pandas as pd
import pytest

import knight_tours as kt
import naive
from knight_tours.cli import main
from knight_tours.counting import draws as sampling
from knight_tours.formats.questions import make_question
from tour_engine.frontier.backward.sampler import Draws, Sampler
from tour_engine.plans import Tally


def chi_square_score(board, options, each=60):
    """Pearson's statistic over all tours, as a standard normal score (Wilson and Hilferty's cube root)."""
    question = make_question(board, **({"kind": "open"} | options))
    p, vertex = question.problem, question.board.vertex

    def identity(tour):
        path = tuple(vertex[cell] for cell in tour)
        numbered = p.start is not None or p.end is not None
        return naive.identity_of(path, p.kind, p.directed, p.distinct, numbered, p.symmetries)

    everything = set(map(identity, kt.tours(board, **options)))
    drawn = Counter(map(identity, kt.sample(board, n=each * len(everything), seed=7, **options)))
    assert drawn.total() == each * len(everything) and set(drawn) <= everything
    freedom = len(everything) - 1
    statistic = sum((drawn[tour] - each) ** 2 / each for tour in everything)
    return ((statistic / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))


@pytest.mark.parametrize(
    ("board", "options"),
    [
        ("3x7", {}),
        ("3x10", {"kind": "closed"}),
        ("4x5", {"start": "a1"}),
        ("3x7", {"distinct": True}),
        ("2x5", {"kind": "unclosable", "piece": "wazir"}),
        ("5x6", {"kind": "closed", "end": "c3"}),
    ],
)
def test_samples_are_uniform_over_all_tours(board, options):
    assert abs(chi_square_score(board, options)) < 3.3


def test_the_same_test_fails_for_a_biased_sampler(monkeypatch):
    tour, numbers = Sampler._as_asked, itertools.count()

    def biased(*arguments):
        """Throws away every fourth tour that starts on the top row."""
        path = tour(*arguments)
        return None if next(numbers) % 4 == 0 and path[0] < 7 else path

    monkeypatch.setattr(Sampler, "_as_asked", biased)
    assert chi_square_score("3x7", {}) > 3.3


def test_a_rejected_attempt_starts_again_from_the_choice_of_shard(monkeypatch):
    """Shard k has weight 10**30 * k. Shard 3 rejects two attempts in three, so 1 and 3 have equal tours."""

    def drawn(draws, totals):
        kept = {shard: n // 3 if shard[1] == 3 else n for shard, (n, _) in draws.orders.items()}
        return {
            shard: itertools.chain([(shard[1],) * 12] * n, itertools.repeat(None))
            for shard, n in kept.items()
        }

    monkeypatch.setattr(Sampler, "finish", lambda *_: {(0, k): 10**30 * k for k in (1, 2, 3)})
    monkeypatch.setattr(Draws, "cost", lambda *_: 0.001)
    monkeypatch.setattr(Draws, "run", lambda *_: Tally((0,), 0, 0))
    monkeypatch.setattr(Draws, "finish", drawn)
    shards = Counter(tour[0][1] for tour in kt.sample("3x4", n=8000, seed=1))
    assert [shards[k] for k in range(4)] == pytest.approx([0, 2000, 4000, 2000], abs=150)


def test_a_seed_gives_the_same_tours_for_any_number_of_workers():
    tours = kt.sample("6x7", kind="closed", n=40, seed=3, jobs=1)
    assert tours == kt.sample("6x7", kind="closed", n=40, seed=3, jobs=3)
    assert tours != kt.sample("6x7", kind="closed", n=40, seed=4)
    assert len(set(tours)) == 40 and all(tour.closed for tour in tours)


def test_a_sample_of_several_rounds_has_its_size(monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_SQUARES_A_ROUND", 12 * 50)
    tours = kt.sample("3x4", n=333, seed=0)
    assert len(tours) == 333 and set(tours) == set(kt.tours("3x4")) and tours[:50] != tours[50:100]
    assert kt.sample("3x4", n=0) == []


@pytest.mark.parametrize("arguments", [["4x4"], ["5x5", "--kind", "closed"], ["4x7", "--kind", "closed"]])
def test_there_is_no_sample_without_a_tour(arguments, capsys):
    assert main(["sample", *arguments]) == 1
    assert "no tour" in capsys.readouterr().err


def test_the_command_shows_its_seed_and_agrees_with_the_library(tmp_path, capsys):
    assert main(["sample", "5x5", "-n", "5"]) == 0
    out, err = capsys.readouterr()
    seed = err.split()[-1].rstrip(".")
    names = [tour.names for tour in kt.sample("5x5", n=5, seed=int(seed))]
    assert [line.split() for line in out.splitlines()] == names
    assert main(["sample", "5x5", "-n", "5", "--seed", seed, "--out", str(tmp_path / "s.parquet")]) == 0
    assert pd.read_parquet(tmp_path / "s.parquet").to_numpy().tolist() == names


@pytest.mark.parametrize("options", [{"n": -1}, {"n": "3"}, {"n": 10**19}, {"seed": 0.5}, {"memory": "lots"}])
def test_bad_options(options):
    with pytest.raises(kt.BadInput):
        kt.sample("5x5", **options)
