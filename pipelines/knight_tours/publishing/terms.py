"""The sequence that a user names: an OEIS number, or any list of boards."""

import logging
import os
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from knight_tours.counting.asking import Job, as_list, job_of
from knight_tours.options import Options, whole_number
from knight_tours.published.sequences import Family, Sequence, find_sequence
from knight_tours.question_row import QuestionRow
from knight_tours.text import printable
from tour_engine.errors import BadInput

log = logging.getLogger(__name__)


def oeis_sequence(given: list[object], options: Options) -> Sequence | None:
    numbers = [each for each in given if isinstance(each, str) and re.fullmatch("[AaBb][0-9]{1,6}", each)]
    if not numbers:
        return None
    if given[1:]:
        raise BadInput(f"{numbers[0]} is a whole sequence, so give it alone")
    (sequence := find_sequence(numbers[0])).refuse_others(options)
    return sequence


def family_of(boards: object, options: Options, usual_results: Path | None = None) -> tuple[Family, Job]:
    job = job_of(given := as_list(boards), options, usual_results)
    questions = [question for table, _ in job for question in table]
    if len(kinds := sorted({question.kind for question in questions})) > 1:
        raise BadInput(f"that asks for {' and '.join(kinds)} tours, but a sequence is of one --kind")
    first = 1 if options.get("offset") is None else whole_number("offset", options["offset"])
    start, end, length = (
        None if options.get(n) is None else str(options[n]) for n in ("start", "end", "length")
    )
    if len(given) == 1 and ".." in str(given[0]) and not os.path.exists(str(given[0])):
        title = _in_full(
            replace(questions[-1].row, start=start, end=end, lengths=length), ""
        )  # as given: `top-left`
        sizes = ", ".join(f"a({n}) is {question.name}" for n, question in enumerate(questions[:2], first))
        return Family(str(given[0]), f"{title}; {sizes}, and so on", first, questions), job
    for before, after in pairwise(question.row for question in questions):
        if after.squares < before.squares:
            log.warning("The terms are in the order given: %s is before %s.", before.board, after.board)
            break
    masks = " A mask has / between its rows, and # for a hole." * any(each.row.mask for each in questions)
    rows = enumerate((question.row for question in questions), first)
    terms = ".".join(f"\n# a({n}): {_in_full(row, f' of {row.mask or row.board}')}" for n, row in rows)
    return Family("the sequence", f"{kinds[0]} tours of these boards.{masks}{terms}", first, questions), job


def _in_full(row: QuestionRow, board: str) -> str:
    tours = f"tours{board}" + f" by the {row.piece}" * bool(row.piece)
    return printable(replace(row, piece=None).in_words(tours))
