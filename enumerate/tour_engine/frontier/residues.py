"""Counts too long for a word: residues modulo primes, put together by the Chinese remainder theorem."""

from collections.abc import Sequence
from functools import cache

from tour_engine.errors import Inconsistent, TooLarge


@cache
def _prime_below(limit: int) -> int:
    from tour_engine.recurrences import is_prime  # FLINT is slow to import, and few counts need it.

    for n in range((limit - 2) | 1, 2, -2):
        if is_prime(n):
            return n
    raise TooLarge("the count has too many digits for a frontier this wide")


def nth_prime(index: int, bits: int, seed: int = 0) -> int:
    """Counting from 0 downward from 2**bits; another seed starts a little lower."""
    prime = (1 << bits) - (seed % 1024 << bits >> 16)
    for _ in range(index + 1):
        prime = _prime_below(prime)
    return prime


def moduli_for(bound: int, bits: int, seed: int = 0) -> list[int]:
    """The first primes, enough to tell apart the numbers up to `bound`."""
    moduli = [product := nth_prime(0, bits, seed)]
    while product <= bound:
        moduli.append(_prime_below(moduli[-1]))
        product *= moduli[-1]
    return moduli


def combine(residues: Sequence[int], moduli: Sequence[int], bound: int) -> int:
    """The number with these residues, which must not exceed its proven bound."""
    value, product = 0, 1
    for residue, modulus in zip(residues, moduli, strict=True):
        value += product * ((residue - value) % modulus * pow(product % modulus, -1, modulus) % modulus)
        product *= modulus
    if value > bound:
        raise Inconsistent("a count's residues give a number above its proven bound")
    return value
