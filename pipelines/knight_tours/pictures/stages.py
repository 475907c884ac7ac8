"""A method's stages as things to look at: text, a picture each, one HTML page, or a GIF."""

import base64
import io
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from itertools import pairwise
from math import prod
from typing import TYPE_CHECKING, overload

from knight_tours.notation import laid_out, size_name
from knight_tours.options import FilePath
from knight_tours.pictures.route import Look, Picture, deliver, gif_of, look_of, picture_format
from knight_tours.pictures.style import plain_style
from tour_engine.errors import BadInput, TooLarge
from tour_engine.finding.effort import LARGEST_DIAGRAM, Sketch
from tour_engine.model.board import Board, Cell

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from PIL.Image import Image

    from knight_tours.pictures.scene import Scene

_WIDEST_TEXT = 30
"""Rows or columns of a diagram in the terminal."""
_SECONDS_A_WORD = 0.12


@dataclass(frozen=True)
class Stage:
    """A caption and a picture. It prints as text, and shows as the picture in a notebook."""

    _board: Board | None = field(repr=False)
    _sketch: Sketch

    @property
    def caption(self) -> str:
        return self._sketch.caption

    @property
    def path(self) -> list[Cell]:
        """The numbered squares, in order."""
        return [self._board.cells[v] for v in self._sketch.path] if self._board else []

    @property
    def labels(self) -> dict[Cell, str]:
        """What else is written on the board, such as each candidate's onward moves."""
        return {self._board.cells[v]: text for v, text in self._sketch.labels.items()} if self._board else {}

    def draw(self, path: FilePath | None = None) -> Picture | None:
        """Write an SVG, PNG or PDF, or without `path` return the picture."""
        ending = picture_format(path, ("svg", "png", "pdf"))
        with plain_style():
            scene = _scene(self._board, [self.caption])
            _paint(scene, self._sketch)
            scene.add_caption(self.caption)
            return deliver(scene.to_bytes(ending), path)

    def __str__(self) -> str:
        board, sketch = self._board, self._sketch
        lines = textwrap.wrap(self.caption, 80, break_on_hyphens=False)
        labels = {**{v: str(step) for step, v in enumerate(sketch.path, 1)}, **sketch.labels}
        if board and _has_pictures(board) and labels and max(board.rows, board.cols) <= _WIDEST_TEXT:
            lines += ["", laid_out(board, {board.cells[v]: text for v, text in labels.items()}, "    "), ""]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Stage: {self.caption}>"

    def _repr_svg_(self) -> str | None:
        picture = self.draw() if _has_pictures(self._board) else None
        return picture.svg if picture else None


class Stages(Sequence[Stage]):
    """The stages of one run of a method. In a notebook they show as rows of pictures."""

    def __init__(self, board: Board | None, title: str, tell: Callable[[], Sequence[Sketch]]) -> None:
        """`tell` is not called until a stage is wanted."""
        self._board, self._title, self._tell = board, title, tell

    @cached_property
    def _sketches(self) -> list[Sketch]:
        """A stage that is only words keeps the diagram of the one before."""
        sketches: list[Sketch] = []
        for sketch in self._tell():
            if not _has_pictures(self._board):
                sketch = Sketch(sketch.caption)
            elif sketches and not sketch.has_diagram:
                sketch = replace(sketches[-1], caption=sketch.caption)
            sketches.append(sketch)
        return sketches

    def __len__(self) -> int:
        return len(self._sketches)

    @overload
    def __getitem__(self, index: int) -> Stage: ...
    @overload
    def __getitem__(self, index: slice) -> "Stages": ...
    def __getitem__(self, index: int | slice) -> "Stage | Stages":
        if isinstance(index, slice):
            return Stages(self._board, self._title, self._sketches[index].copy)
        return Stage(self._board, self._sketches[index])

    def draw(self, path: FilePath, *, speed: float | None = None) -> None:
        """Write one HTML page or an animated GIF, by the ending of `path`."""
        if check_stages(self._board, path, look_of({"speed": speed})) == "html":
            data = self._html(page=True).encode()
        else:
            pauses = [1000 + round(1000 * _SECONDS_A_WORD * len(each.caption.split())) for each in self]
            data = gif_of(list(self._frames(captioned=True)), pauses, speed)
        deliver(data, path)

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def __repr__(self) -> str:
        return "\n".join(f"{number}. {stage.caption}" for number, stage in enumerate(self, 1))

    def _repr_html_(self) -> str | None:
        return self._html(page=False) if _has_pictures(self._board) else None

    def _frames(self, *, captioned: bool) -> Iterator["Image"]:
        with plain_style():
            scene = _scene(self._board, [each.caption for each in self] if captioned else [])
            photograph = scene.camera(0.55 if captioned else 0.7)
            for number, sketch in enumerate(self._sketches, 1):
                artists = _paint(scene, sketch)
                if captioned:
                    artists.append(scene.add_caption(f"{number}/{len(self)}. {sketch.caption}"))
                yield photograph(artists)

    def _html(self, *, page: bool) -> str:
        from jinja2 import Environment
        from PIL.Image import Quantize

        stages = []
        for frame, sketch in zip(self._frames(captioned=False), self._sketches, strict=True):
            data = io.BytesIO()
            frame.quantize(128, Quantize.FASTOCTREE).save(data, "PNG")
            stages.append((sketch.caption, base64.b64encode(data.getvalue()).decode()))
        template = files("knight_tours").joinpath("data/stages.html").read_text(encoding="utf-8")
        jinja = Environment(autoescape=True, trim_blocks=True)
        return jinja.from_string(template).render(title=self._title, stages=stages, page=page)


def _has_pictures(board: Board | None) -> bool:
    return board is not None and prod(board.sides) <= LARGEST_DIAGRAM


def check_stages(board: Board | None, path: FilePath, look: Look) -> str:
    """The format, if the stages on this board can be drawn to `path`."""
    if look.numbers or look.arrows:
        raise BadInput(
            "--numbers and --arrows are for the picture of a tour, so they cannot go with --explain"
        )
    _drawable(board)
    return picture_format(path, ("html", "gif"), look.speed)


def _drawable(board: Board | None) -> Board:
    if board is None:
        raise BadInput("the stages on a bare graph have no pictures")
    if not _has_pictures(board):
        raise TooLarge(f"{size_name(board)} is past the limit for drawing stages: {LARGEST_DIAGRAM} squares")
    return board


def _scene(board: Board | None, captions: Sequence[str]) -> "Scene":
    from knight_tours.pictures.scene import Scene

    return Scene(_drawable(board), numbered=True, captions=captions)


def _paint(scene: "Scene", sketch: Sketch) -> list["Artist"]:
    from knight_tours.pictures import scene as colours

    cells = scene.board.cells

    def moves(pairs: Sequence[tuple[int, int]]) -> list[tuple[Cell, Cell]]:
        return [(cells[a], cells[b]) for a, b in pairs]

    artists = [
        scene.add_tint([cells[v] for v in squares], colour)
        for squares, colour in ((sketch.chosen, colours.CHOSEN), (sketch.dead, colours.DEAD))
        if squares
    ]
    artists += scene.add_moves(moves(sketch.dropped), colours.WRONG, weight=1.3, dashed=True)
    single_moves = all(len(line) == 2 for line in sketch.lines)
    for index, line in enumerate(sketch.lines):
        colour = colours.INK if single_moves else colours.LINES[index % len(colours.LINES)]
        artists += scene.add_moves(moves(list(pairwise(line))), colour)
    path = [*sketch.path, *sketch.path[: sketch.closed]]
    artists += scene.add_moves(moves(list(pairwise(path))), colours.INK)
    artists += scene.add_moves(moves(sketch.added), colours.ADDED, weight=2.2)
    artists += scene.add_steps([cells[v] for v in sketch.path], ended=not sketch.closed)
    joined = {v for line in sketch.lines for v in line}
    artists += scene.add_dots([cells[v] for v in joined - sketch.labels.keys()])
    labels = {cells[v]: text for v, text in sketch.labels.items()}
    return artists + scene.add_labels(labels, ringed=[cells[v] for v in joined & sketch.labels.keys()])
