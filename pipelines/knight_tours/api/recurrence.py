"""`recurrence`."""

from typing import Unpack

from knight_tours.options import MachineOptions, QuestionOptions, keywords
from knight_tours.publishing.recurrence import fit
from knight_tours.publishing.recurrence.family import read_family
from knight_tours.settings import make_settings


class _Options(QuestionOptions, MachineOptions):
    """Nothing is stored, and there is no plan to choose."""


@keywords
def recurrence(
    strip: str, *, modulo: int | None = None, force: bool = False, **options: Unpack[_Options]
) -> fit.Recurrence:
    """The linear recurrence of a strip's counts, fitted and not proved: of `"A070030"`, or of `"3xN"`.

    The result has `order`, `coefficients`, `first` (the n from which it holds), `checked_terms`, `growth`,
    `generating_function`, `term(n)`, and `fields()`, which is what `knight-tours recurrence --json` prints.
    With a prime as `modulo` it is much faster, and its numbers are residues.
    """
    return fit.recurrence(read_family(strip, options), make_settings(force=force, **options), modulo)
