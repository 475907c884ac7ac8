"""Counting ever more terms of a strip, until a recurrence of the earlier ones gives the later ones."""

import logging
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from operator import mul
from typing import Unpack

from knight_tours.options import MachineOptions, QuestionOptions, keywords, whole_number
from knight_tours.publishing.recurrence.family import Family, read_family
from knight_tours.publishing.recurrence.terms import Terms
from knight_tours.running.progress import busy
from knight_tours.settings import make_settings
from knight_tours.text import decimal_text, quote
from tour_engine.errors import BadInput

log = logging.getLogger(__name__)

_FIRST_COLUMNS = 300
_SCOUT = 2**31 - 1
"""The order modulo this prime says how many exact terms to count."""


class _Options(QuestionOptions, MachineOptions): ...


@dataclass(frozen=True, repr=False)
class Recurrence:
    """a(n) is the sum of `coefficients` times a(n-1), a(n-2), ..., from n = `first`: fitted, not proved.

    The generating function, the sum of a(n) x**n, is `numerator` over `denominator`, each listed from x**0.
    With a `modulus`, all of these are residues, and there is no `growth`.
    """

    family: Family
    numerator: tuple[int, ...]
    denominator: tuple[int, ...]
    first: int
    fitted_terms: int
    checked_terms: int
    growth: float | None
    modulus: int | None

    @property
    def order(self) -> int:
        return len(self.denominator) - 1

    @property
    def coefficients(self) -> tuple[int, ...]:
        return tuple(self._reduced(-value) for value in self.denominator[1:])

    @property
    def growth_per_column(self) -> float | None:
        return self.growth and float(self.growth ** (1 / self.family.step))

    @property
    def formula(self) -> str:
        return f"a(n) = {_sum((value, f'a(n-{back})') for back, value in enumerate(self.coefficients, 1))}"

    @property
    def generating_function(self) -> str:
        above, below = (
            _sum((value, {0: "", 1: "x"}.get(power, f"x^{power}")) for power, value in enumerate(values))
            for values in (self.numerator, self.denominator)
        )
        return above if below == "1" else f"({above}) / ({below})"

    def term(self, n: int) -> int:
        """a(n), as the recurrence predicts it."""
        coefficients, latest = self.coefficients, deque([0], self.order + 1)
        for index in range(whole_number("n", n, self.family.offset) + 1):
            own = self.numerator[index] if index < len(self.numerator) else 0
            latest.appendleft(self._reduced(own + sum(map(mul, coefficients, latest))))
        return latest[0]

    def fields(self) -> dict[str, object]:
        """What `--json` prints. Long integers are text, and a run with a modulus gives none of them."""
        lists = ("coefficients", "numerator", "denominator")
        return {
            **self.family.columns(),
            "sequence": self.family.sequence,
            "order": self.order,
            "from": self.first,
            "offset": self.family.offset,
            **{
                name: None if self.modulus else list(map(decimal_text, getattr(self, name))) for name in lists
            },
            "generating_function": None if self.modulus else self.generating_function,
            "fitted_terms": self.fitted_terms,
            "checked_terms": self.checked_terms,
            "proved": False,
            "growth": self.growth,
            "growth_per_column": self.growth_per_column,
            "modulus": self.modulus and str(self.modulus),
        }

    def __repr__(self) -> str:
        detail = f"modulo {self.modulus}" if self.modulus else f"growth {self.growth:.6g}"
        return f"<Recurrence of {self.family}: order {self.order}, {detail}; fitted, not proved>"

    def _reduced(self, value: int) -> int:
        return value % self.modulus if self.modulus else value


@keywords
def recurrence(
    strip: str, *, modulo: int | None = None, force: bool = False, **options: Unpack[_Options]
) -> Recurrence:
    """The linear recurrence of a strip's counts, fitted and not proved: of `"A070030"`, or of `"3xN"`.

    The result has `order`, `coefficients`, `first` (the n from which it holds), `checked_terms`, `growth`,
    `generating_function`, `term(n)`, and `fields()`, which is what `knight-tours recurrence --json` prints.
    With a prime as `modulo` it is much faster, and its numbers are residues.
    """
    from tour_engine import recurrences

    family, settings = read_family(strip, options), make_settings(force=force, **options)
    modulus = None if modulo is None else whole_number("the modulus", modulo, 2)
    if modulus and (modulus >> 64 or not recurrences.is_prime(modulus)):
        raise BadInput(f"the modulus must be a prime below 2^64, such as {_SCOUT}, not {quote(modulus)}")
    terms = Terms(family, settings)
    terms.refuse_if_hopeless()
    count = max(_FIRST_COLUMNS // family.step * terms.in_one_pass, 5 * recurrences.SPARE_TERMS // 4)
    prime = modulus or (_SCOUT if terms.in_one_pass else None)
    while True:
        found = terms.first(count, prime)
        with busy(f"{family}: fitting {count:,} terms", show=settings.progress):
            fit = recurrences.fit_modulo(found, prime) if prime else recurrences.fit_exactly(found)
            if fit and prime == modulus:
                growth = None if modulus else recurrences.growth(fit)
                break
        if terms.in_one_pass and not modulus:
            terms.refuse_if_too_many(fit.needed + recurrences.SPARE_TERMS if fit else count)
        if fit:
            count, prime = fit.needed + recurrences.SPARE_TERMS + 1, None
        else:
            log.info("%s: %s terms are too few.", family, f"{count:,}")
            # A longer pass starts again, but lengths that were counted alone are kept.
            count += count if terms.in_one_pass else count // 4
    numerator = (0,) * family.offset + fit.numerator if fit.numerator else ()
    first, spare = family.offset + fit.start, count - fit.needed
    return Recurrence(family, numerator, fit.denominator, first, fit.needed, spare, growth, modulus)


def _sum(parts: Iterable[tuple[int, str]]) -> str:
    """Multiples of symbols, as the OEIS and computer algebra systems write them."""
    words = []
    for value, symbol in parts:
        if value:
            factor = "" if symbol and abs(value) == 1 else decimal_text(abs(value))
            words += ["-" if value < 0 else "+", "*".join(filter(None, [factor, symbol]))]
    return " ".join(words).removeprefix("+ ").replace("- ", "-", words[:1] == ["-"]) or "0"
