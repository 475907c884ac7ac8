"""The sequence that a user names: an OEIS number, or any list of boards."""

import os
import re
from dataclasses import replace
from pathlib import Path

from knight_tours.counting.asking import Job, as_list, job_of
from knight_tours.options import Options, whole_number
from knight_tours.published.sequences import Family, Sequence, find_sequence
from knight_tours.text import printable
from tour_engine.errors import BadInput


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
    start, end = (None if options.get(end) is None else str(options[end]) for end in ("start", "end"))
    title = replace(questions[0].row, start=start, end=end).in_words("tours")  # as given: `top-left`
    if len(given) == 1 and ".." in str(given[0]) and not os.path.exists(str(given[0])):
        sizes = ", ".join(f"a({n}) is {question.name}" for n, question in enumerate(questions[:2], first))
        return Family(str(given[0]), f"{title}; {sizes}, and so on", first, questions), job
    each = (
        f"\n# a({n}): {printable(question.row.unique_words())}" for n, question in enumerate(questions, first)
    )
    return Family("the sequence", f"{kinds[0]} tours of these boards.{'.'.join(each)}", first, questions), job
