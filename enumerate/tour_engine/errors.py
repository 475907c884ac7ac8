"""The failures a user can cause. Each message names its cause and stands alone."""


class KnightToursError(Exception):
    """Base of every error that this project raises on purpose."""


class BadInput(KnightToursError, ValueError):
    """The question, an option or a file is wrong, or a file cannot be read or written."""


class NoTour(KnightToursError):
    """It is proved that no such tour exists; the message gives the reason."""


class Unfinished(KnightToursError):
    """There is no answer yet: a search gave up, or parts of a count are missing."""


class TooLarge(Unfinished):
    """The question is past a limit, which the message names."""


class PartDone(Unfinished):
    """All that was asked is done, but it is only a part of a count."""


class Inconsistent(KnightToursError):
    """Two computations that must agree do not, so no count can be trusted."""
