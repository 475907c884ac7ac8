"""The errors that users can catch. The engine defines them, as it raises them too."""

from tour_engine.errors import *  # noqa: F403
