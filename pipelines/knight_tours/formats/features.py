"""The features that a question names: those of `--by`, and the demands of `--where`."""

import re
from collections.abc import Iterable, Sequence

from knight_tours.question import Question
from knight_tours.text import quote
from tour_engine.errors import BadInput
from tour_engine.model.scores import COMPARISONS, ENDS, Demand

_DEMAND = re.compile(r"\s*([a-zA-Z]\w*)\s*([=!<>]=|[<>])\s*([+-]?[0-9]{1,9}(?:\.[0-9]{1,9})?)\s*")


def named_feature(question: Question, option: str, value: object, others: Sequence[str] = ()) -> str:
    choices = [*question.features, *others]
    if isinstance(value, str) and (name := value.strip().lower()) in choices:
        return name
    raise BadInput(
        f"{option}: {quote(value)} is no feature of {question.name}. The choices are {', '.join(choices)}"
    )


def named_by(question: Question, value: object) -> list[str]:
    """In the order given."""
    names = (named_feature(question, "--by", each, ENDS) for each in _pieces(value, "[,;]"))
    return list(dict.fromkeys(names))


def named_demands(question: Question, value: object) -> tuple[Demand, ...]:
    demands = set()
    for text in _pieces(value, r"[,;]|\sand\s"):
        if not (match := isinstance(text, str) and _DEMAND.fullmatch(text)):
            raise BadInput(
                f"--where {quote(text)} is no condition such as 'turns >= 40'. Write a feature, one of "
                f"{' '.join(COMPARISONS)}, and a number. The features are {', '.join(question.features)}"
            )
        number, name = float(match[3]), named_feature(question, "--where", match[1])
        demands.add(Demand(name, match[2], int(number) if number.is_integer() else number))
    return tuple(sorted(demands))


def _pieces(value: object, between: str) -> list[object]:
    """Of one text or several."""
    listed = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [
        piece for each in listed for piece in (re.split(between, each) if isinstance(each, str) else [each])
    ]


def check_features(question: Question) -> None:
    if ends := [name for name in question.by if name in ENDS]:
        if question.kind == "closed":
            raise BadInput(f"--by {ends[0]} is for open tours, as a closed tour has no ends")
        if not question.directed or question.symmetry:
            raise BadInput(
                f"--by {ends[0]} needs directed tours, and cannot go with --distinct or --symmetry"
            )
    if question.distinct and (question.by or question.where):
        problem = question.problem
        for score in problem.scores:
            if not all(score.is_kept_by(image, problem.graph) for image in problem.group):
                raise BadInput(
                    f"{score.name} cannot go with --distinct: turning or mirroring a tour changes it"
                )
