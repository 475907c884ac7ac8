"""A plan for other processes, which cannot import a test's own module."""

import os
import signal
from dataclasses import dataclass

from fake_engine import FakePlan


@dataclass
class Unlucky(FakePlan):
    """Its first shard's worker is killed once, and leaves the folder `mark`."""

    mark: str = ""

    def run(self, shard, limits):
        if shard == (0,) and not os.path.exists(self.mark):
            os.mkdir(self.mark)
            os.kill(os.getpid(), signal.SIGKILL)
        return super().run(shard, limits)
