"""`bfile`: the terms of an OEIS sequence, or of any list of boards."""

import logging
from collections.abc import Iterator, Mapping
from itertools import accumulate, groupby
from pathlib import Path
from typing import Unpack

from knight_tours import disk
from knight_tours.counting.answering import Answer
from knight_tours.counting.asking import Job, as_list
from knight_tours.counting.count import job_outcomes
from knight_tours.formats.sizes import MAX_BOARDS
from knight_tours.options import Options, keywords, only_given, out_path, true_or_false, whole_number
from knight_tours.published.bfiles import SIGNATURE
from knight_tours.published.known import is_published
from knight_tours.published.sequences import Family, Sequence
from knight_tours.publishing.evidence import standing
from knight_tours.publishing.options import BFileOptions
from knight_tours.publishing.terms import family_of, oeis_sequence
from knight_tours.question import MAX_SQUARES
from knight_tours.settings import make_settings
from knight_tours.store.rows import Count
from knight_tours.text import decimal_text
from knight_tours.version import __version__
from tour_engine.errors import BadInput, TooLarge, Unfinished

log = logging.getLogger(__name__)

_MOST_DIGITS, _DATA_CHARACTERS = 1000, 260
"""The OEIS asks for no longer terms in a b-file, and for about so much in the DATA field."""


@keywords
def bfile(sequence: object, **options: Unpack[BFileOptions]) -> str:
    """The b-file of an OEIS sequence such as `"A175881"`, a range, a list of boards or a job file, as text.

    With `data` it is the terms on one line. `out` is written only once every term is there.
    """
    return "".join(lines(sequence, options))


def lines(given: object, options: Options, usual_results: Path | None = None) -> Iterator[str]:
    """Each line as it is known. After the last, any file is written."""
    path, said = out_path(options.get("out")), []
    data = true_or_false("data", options.get("data"))
    sequence, job = _asked(as_list(given), options, usual_results)
    for line in (_data_line if data else _bfile_lines)(sequence, job):
        said.append(line.encode("ascii", "backslashreplace"))
        yield said[-1].decode()
    if path:
        disk.write_file(path, b"".join(said))
        log.info("Wrote %s.", path)


def _asked(
    given: list[object], options: Options, usual_results: Path | None
) -> tuple[Sequence | Family, Job]:
    terms = None if options.get("terms") is None else whole_number("terms", options["terms"], 1, MAX_BOARDS)
    sequence: Sequence | Family | None
    if sequence := oeis_sequence(given, options):
        if terms is None:
            raise BadInput(f"say how many terms of {sequence.name} to count, with --terms N")
        settings = make_settings(**{"results": usual_results} | only_given(options))
        job: Job = [([sequence.question(sequence.offset + n) for n in range(terms)], settings)]
    else:
        sequence, whole = family_of(given, options, usual_results)
        before = accumulate((len(questions) for questions, _ in whole), initial=0)
        job = [
            (own[: terms and max(0, terms - n)], how) for (own, how), n in zip(whole, before, strict=False)
        ]
    largest = max((question for questions, _ in job for question in questions), key=lambda each: each.squares)
    if largest.squares > MAX_SQUARES:
        raise TooLarge(
            f"the terms of {sequence.name} reach the {largest.name} board, "
            f"and the engines' limit is {MAX_SQUARES:,} squares"
        )
    return sequence, job


def _counted(sequence: Sequence | Family, job: Job, rows: dict[int, Answer]) -> Iterator[tuple[int, str]]:
    """Each index and term. A sequence has no gaps, so one that is unfinished or in doubt ends it."""
    for n, outcome in enumerate(job_outcomes(job), sequence.offset):
        try:
            tours = outcome.tours()
        except Unfinished as error:
            advice = f"\nThe terms before it are known: --terms {len(rows)} gives them." if rows else ""
            raise Unfinished(f"{sequence.term(n)}: {error}{advice}") from None
        assert outcome.row
        rows[n] = outcome.row
        if (convention := sequence.convention(n)) is not None:
            log.info("%s = %d is the entry's convention for 1x1, not a count.", sequence.term(n), convention)
        yield n, decimal_text(tours if convention is None else convention)
    reused = sum(row.reused for row in rows.values())
    matched = sum(row.status == "match" for row in rows.values())
    log.info(f"{len(rows):,} terms, {reused:,} reused, {matched:,} equal to published values.")


def _data_line(sequence: Sequence | Family, job: Job) -> Iterator[str]:
    terms = [term for _, term in _counted(sequence, job, {})]
    yield ", ".join(terms) + "\n"
    fitting = sum(size - 2 <= _DATA_CHARACTERS for size in accumulate(len(term) + 2 for term in terms))
    if fitting < len(terms):
        log.warning(f"The DATA field takes about {_DATA_CHARACTERS} characters: --terms {fitting} fits it.")


def _bfile_lines(sequence: Sequence | Family, job: Job) -> Iterator[str]:
    yield f"# {sequence.name[0].upper()}{sequence.name[1:]}: {sequence.title}.\n"
    yield f"# {SIGNATURE} {__version__}.\n"
    rows: dict[int, Answer] = {}
    yield from (f"{n} {term}\n" for n, term in _counted(sequence, job, rows))
    yield from _own_terms(sequence, rows)
    if too_long := [done for done, row in enumerate(rows.values()) if row.tours >= 10**_MOST_DIGITS]:
        log.warning(f"The OEIS takes up to {_MOST_DIGITS:,} digits: --terms {too_long[0]} stops there.")


def _own_terms(sequence: Sequence | Family, rows: Mapping[int, Count]) -> Iterator[str]:
    """A comment on each stretch of terms that nobody is known to have published. Zeros do not break one."""

    def said(n: int) -> str | None:
        return None if is_published(sequence.question(n)) else standing(rows[n])

    for words, stretch in groupby((n for n, row in rows.items() if row.tours), said):
        first, *others = stretch
        if words:
            which = f"a({first})" + (f" to a({others[-1]})" if others else "")
            which += ", apart from zeros" * bool(others and others[-1] - first > len(others))
            yield f"# {which}: our own count, with no published value known; {words}.\n"
