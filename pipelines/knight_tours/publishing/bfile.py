"""`bfile`: the terms of an OEIS sequence, or of any range of boards."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Unpack

from knight_tours import disk
from knight_tours.counting.answering import Answer, count_questions
from knight_tours.formats.questions import make_questions
from knight_tours.formats.sizes import MAX_BOARDS
from knight_tours.options import CountOptions, FilePath, Options, keywords, out_path, whole_number
from knight_tours.published.bfiles import SIGNATURE, format_term
from knight_tours.published.known import is_published
from knight_tours.published.sequences import find_sequence
from knight_tours.publishing.evidence import standing
from knight_tours.question import MAX_SQUARES, Question
from knight_tours.settings import make_settings
from knight_tours.store.rows import Count
from knight_tours.version import __version__
from tour_engine.errors import BadInput, TooLarge, Unfinished

log = logging.getLogger(__name__)

_MOST_DIGITS = 1000
"""The OEIS asks for no longer terms in a b-file."""


class _Terms(NamedTuple):
    """`conventions` has the terms that an entry defines otherwise than by counting."""

    name: str
    title: str
    questions: dict[int, Question]
    conventions: dict[int, int]


@keywords
def bfile(
    sequence: str,
    *,
    terms: int | None = None,
    offset: int | None = None,
    out: FilePath | None = None,
    **options: Unpack[CountOptions],
) -> str:
    """The b-file of an OEIS sequence such as `"A175881"`, or of a range such as `"6x2..40:2"`, as text.

    `out` is written only once every term is there.
    """
    path = out_path(out)
    text = "".join(lines(sequence, terms, offset, **options))
    if path:
        disk.write_file(path, text.encode("ascii"))
        log.info("Wrote %s.", path)
    return text


def lines(
    sequence: str, terms: int | None = None, offset: int | None = None, **options: object
) -> Iterator[str]:
    """A b-file has no gaps, so the first term that is unfinished or in doubt ends it, with its error."""
    name, title, questions, conventions = _read(sequence, terms, offset, options)
    settings = make_settings(**options)
    if (largest := max(questions.values(), key=lambda question: question.squares)).squares > MAX_SQUARES:
        raise TooLarge(
            f"{len(questions):,} terms of {name} reach the {largest.name} board, "
            f"and the engines' limit is {MAX_SQUARES:,} squares"
        )
    yield f"# {name}: {title}.\n# {SIGNATURE} {__version__}.\n".encode("ascii", "backslashreplace").decode()
    rows, outcomes = dict[int, Answer](), count_questions(list(questions.values()), settings)
    for n, outcome in zip(questions, outcomes, strict=True):
        try:
            tours = outcome.tours()
        except Unfinished as error:
            advice = f"\nThe terms before it are known: --terms {len(rows)} gives them." if rows else ""
            raise Unfinished(f"{name}({n}): {error}{advice}") from None
        assert outcome.row
        rows[n] = outcome.row
        if n in conventions:
            log.info("%s(%d) = %d is the entry's convention for 1x1, not a count.", name, n, conventions[n])
        yield format_term(n, conventions.get(n, tours))
    yield from _own_terms(
        {n: standing(row) for n, row in rows.items() if row.tours and not is_published(questions[n])}, rows
    )
    reused = sum(row.reused for row in rows.values())
    matched = sum(row.status == "match" for row in rows.values())
    log.info(f"{len(rows):,} terms, {reused:,} reused, {matched:,} equal to published values.")
    if too_long := [done for done, row in enumerate(rows.values()) if row.tours >= 10**_MOST_DIGITS]:
        log.warning(
            f"Warning: the OEIS takes up to {_MOST_DIGITS:,} digits: --terms {too_long[0]} stops there."
        )


def _own_terms(standings: Mapping[int, str], rows: Mapping[int, Count]) -> Iterator[str]:
    """A comment on each stretch of terms that nobody is known to have published. Zeros do not break one."""
    for words, stretch in groupby((n for n, row in rows.items() if row.tours), standings.get):
        first, *others = stretch
        if words:
            which = f"a({first})" + (f" to a({others[-1]})" if others else "")
            yield f"# {which}: our own count, with no published value known; {words}.\n"


def _read(name: str, terms: int | None, offset: int | None, options: Options) -> _Terms:
    """`name` is an OEIS number, or a range of boards for the question's options."""
    terms = None if terms is None else whole_number("terms", terms, 1, MAX_BOARDS)
    if ".." in str(name):
        first = 1 if offset is None else whole_number("offset", offset)
        questions = dict(enumerate(make_questions(name, **options)[:terms], first))
        boards = ", ".join(f"a({n}) is {question.name}" for n, question in list(questions.items())[:2])
        start, end = (None if options.get(end) is None else str(options[end]) for end in ("start", "end"))
        what = replace(questions[first].row, start=start, end=end).in_words("tours")  # as given: `top-left`
        return _Terms(name, f"{what}; {boards}, and so on", questions, {})
    sequence = find_sequence(str(name))
    sequence.refuse_others({**options, "offset": offset})
    if terms is None:
        raise BadInput(f"say how many terms of {sequence.name} to count, with --terms N")
    indexes = range(sequence.offset, sequence.offset + terms)
    conventions = {n: term for n in indexes if (term := sequence.convention(n)) is not None}
    return _Terms(sequence.name, sequence.title, {n: sequence.question(n) for n in indexes}, conventions)
