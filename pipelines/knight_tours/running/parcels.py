"""Running a shard in another process, which must first prove that it has the same code and the same plan."""

import pickle
import threading
from collections.abc import Callable
from functools import lru_cache

from knight_tours.running.team import Outcome, Team
from tour_engine.plans import Plan, Shard, code_digest

Parcel = tuple[str, str, bytes]
"""A plan for another process, as plain data: the digest of the code, its fingerprint, and its pickle."""

_IDLE_SECONDS = 3.0
"""After this long without a shard, another process gives its memory back."""


def parcel_of(plan: Plan[object]) -> Parcel:
    return code_digest(), plan.fingerprint, pickle.dumps(plan)


_idle: list[threading.Timer] = []


def run_parcel(
    parcel: Parcel, shard: Shard, memory: int, workers: int, cancelled: Callable[[], bool] | None = None
) -> Outcome | None:
    """`workers` is how many this process may keep busy. None if its code differs from the sender's."""
    if (team := _opened(parcel, workers)) is None:
        return None
    try:
        return team(shard, memory, cancelled)
    finally:
        timer = threading.Timer(_IDLE_SECONDS, team.plan.cool_down)
        timer.daemon = True
        for older in _idle:
            older.cancel()
        _idle[:] = [timer]
        timer.start()


@lru_cache(maxsize=1)
def _opened(parcel: Parcel, workers: int) -> Team | None:
    """Each process unpickles a plan once, and so keeps what the plan works out."""
    code, fingerprint, pickled = parcel
    plan: Plan[object] | None = pickle.loads(pickled) if code == code_digest() else None
    return Team(plan, workers) if plan is not None and plan.fingerprint == fingerprint else None
