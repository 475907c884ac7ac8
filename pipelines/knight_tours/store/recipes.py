"""A recipe is a plan with its question, as plain data: the header of a shard file, and a saved plan."""

import json
from dataclasses import dataclass
from pathlib import Path

from knight_tours.formats.text import read_text
from knight_tours.question import Question
from knight_tours.records import Json
from knight_tours.store import migrations, parquet
from tour_engine.errors import BadInput


@dataclass(frozen=True)
class Recipe:
    """`plan` is the plan's id and `data` its description."""

    question: Question
    engine: str
    revision: int
    plan: str
    seed: int
    effort: float
    purpose: str
    data: Json

    def to_json(self) -> dict[str, object]:
        return {"format": parquet.FORMAT, **vars(self), "question": self.question.to_json()}

    @classmethod
    def from_json(cls, data: Json, path: Path) -> "Recipe":
        """Raises ValueError if `data` is no recipe."""
        try:
            parquet.require_format(data["format"], path)
            data = migrations.header(data)
            return cls(
                Question.from_json(data["question"]),
                str(data["engine"]),
                int(data["revision"]),
                str(data["plan"]),
                int(data["seed"]),
                float(data["effort"]),
                str(data["purpose"]),
                dict(data["data"]),
            )
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(str(error)) from None


def recipe_text(recipe: Recipe) -> str:
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in recipe.to_json().items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_recipe(path: Path) -> Recipe:
    text = read_text(path)
    try:
        return Recipe.from_json(json.loads(text), path)
    except BadInput:
        raise
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is damaged, or is not a plan saved by 'knight-tours plan --out'") from None
