"""A b-file: the terms of an OEIS sequence, or of any range of boards."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from knight_tours.counting.count import count_questions
from knight_tours.formats.questions import make_questions
from knight_tours.formats.sizes import MAX_BOARDS
from knight_tours.options import QuestionOptions, options_of, whole_number
from knight_tours.published.bfiles import SIGNATURE, format_term
from knight_tours.published.sequences import find_sequence
from knight_tours.question import MAX_SQUARES, Question, in_words
from knight_tours.settings import Settings
from knight_tours.version import __version__
from tour_engine.errors import BadInput, TooLarge, Unfinished

log = logging.getLogger(__name__)

_MOST_DIGITS = 1000
"""The OEIS asks for no longer terms in a b-file."""


class Family(NamedTuple):
    """`conventions` has the terms that an entry defines otherwise than by counting."""

    name: str
    title: str
    questions: dict[int, Question]
    conventions: dict[int, int]

    @property
    def comment(self) -> str:
        text = f"# {self.name}: {self.title}.\n# {SIGNATURE} {__version__}.\n"
        return text.encode("ascii", "backslashreplace").decode()


def read_family(name: str, terms: int | None, offset: int | None, options: Mapping[str, Any]) -> Family:
    """`name` is an OEIS number, or a range of boards for the question's options."""
    if terms is not None and whole_number("terms", terms, 1) > MAX_BOARDS:
        raise BadInput(f"the limit for terms is {MAX_BOARDS:,}")
    if ".." in str(name):
        first = 1 if offset is None else whole_number("offset", offset)
        questions = dict(enumerate(make_questions(name, **options)[:terms], first))
        boards = ", ".join(f"a({n}) is {question.name}" for n, question in list(questions.items())[:2])
        ends = {end: options[end] for end in ("start", "end") if options.get(end)}  # as given: `top-left`
        what = in_words(questions[first].columns() | ends | {"board": "tours"})
        return Family(name, f"{what}; {boards}, and so on", questions, {})
    sequence = find_sequence(str(name))
    asked = [key for key in options_of(QuestionOptions) if options.get(key) is not None]
    if asked or offset is not None:
        raise BadInput(f"--{(*asked, 'offset')[0]} goes with a range: {sequence.name} has its own")
    if terms is None:
        raise BadInput(f"say how many terms of {sequence.name} to count, with --terms N")
    indexes = range(sequence.offset, sequence.offset + terms)
    conventions = {n: term for n in indexes if (term := sequence.convention(n)) is not None}
    return Family(sequence.name, sequence.title, {n: sequence.question(n) for n in indexes}, conventions)


def lines(family: Family, settings: Settings) -> Iterator[str]:
    """A b-file has no gaps, so the first term that is unfinished or in doubt ends it, with its error."""
    name, questions = family.name, list(family.questions.values())
    if (largest := max(questions, key=lambda question: question.squares)).squares > MAX_SQUARES:
        raise TooLarge(
            f"{len(questions):,} terms of {name} reach the {largest.name} board, "
            f"and the engines' limit is {MAX_SQUARES:,} squares"
        )
    reused = matched = 0
    too_long = []
    for done, (n, outcome) in enumerate(
        zip(family.questions, count_questions(questions, settings), strict=True)
    ):
        try:
            tours = outcome.tours()
        except Unfinished as error:
            advice = f"\nThe terms before it are stored: --terms {done} gives them." if done else ""
            raise Unfinished(f"{name}({n}): {error}{advice}") from None
        reused += outcome.reused
        matched += outcome.row is not None and outcome.row["status"] == "match"
        too_long += [done] * (tours >= 10**_MOST_DIGITS)
        if n in family.conventions:
            tours = family.conventions[n]
            log.info("%s(%d) = %d is the entry's convention for 1x1, not a count.", name, n, tours)
        yield format_term(n, tours)
    log.info("%s: %s.", name, family.title)
    log.info(f"{len(questions):,} terms, {reused:,} reused, {matched:,} equal to published values.")
    if too_long:
        log.warning(
            f"Warning: the OEIS takes up to {_MOST_DIGITS:,} digits: --terms {too_long[0]} stops there."
        )
