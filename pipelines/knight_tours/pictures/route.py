"""A route as a picture file: SVG, PNG, PDF, or a GIF of the piece walking it."""

import io
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from knight_tours import disk
from knight_tours.notation import size_name
from knight_tours.options import FilePath, Options, file_path, only_given, positive_number, true_or_false
from knight_tours.pictures.style import plain_style
from tour_engine.errors import BadInput, TooLarge
from tour_engine.model.board import Board, Cell

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from PIL.Image import Image

log = logging.getLogger(__name__)

MAX_CELLS = 1_000_000
MAX_DETAILED_CELLS = 10_000
"""The limit with numbers, in a GIF and in a notebook. Cells are squares and holes."""
MAX_SIDE = 10_000

_MAX_FRAMES = 150
_PAUSES = 20, 600_000
"""The milliseconds that a GIF's frame can last."""


class Look(NamedTuple):
    """`speed` multiplies a GIF's usual pace."""

    numbers: bool = False
    arrows: bool = False
    speed: float | None = None


def look_of(options: Options) -> Look:
    given = only_given(options)
    numbers, arrows = (true_or_false(name, given.get(name)) for name in ("numbers", "arrows"))
    return Look(numbers, arrows, positive_number("speed", given["speed"]) if "speed" in given else None)


@dataclass(frozen=True, repr=False)
class Picture:
    """What `draw` returns without a path. It shows in a notebook, and `svg` is its text."""

    _data: bytes

    @property
    def svg(self) -> str:
        text = self._data.decode()
        return text[text.index("<svg") :]

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Picture: it shows in a notebook; give draw a path to write a file>"


def picture_format(path: FilePath | None, formats: Sequence[str], speed: float | None = None) -> str:
    """The ending of a file that can be written. Without a file, a picture is SVG."""
    if speed and not str(path).lower().endswith(".gif"):
        raise BadInput("--speed is for an animation, so the picture's name must end in .gif")
    if path is None:
        return "svg"
    file = file_path("a picture's name", path)
    if (ending := file.suffix.lower()[1:]) not in formats:
        endings = f".{', .'.join(formats[:-1])} or .{formats[-1]}"
        raise BadInput(f"cannot tell what to draw from the name {path}: it must end in {endings}")
    disk.require_writable(file)
    return ending


def check_picture(board: Board | None, path: FilePath | None, look: Look) -> str:
    """The format, if a route on this board can be drawn to `path`."""
    if board is None:
        raise BadInput("a tour of a graph has no picture")
    ending, numbers = picture_format(path, ("svg", "png", "pdf", "gif"), look.speed), look.numbers
    limit = MAX_DETAILED_CELLS if numbers or ending == "gif" else MAX_CELLS
    if prod(board.sides) > limit or max(board.sides) > MAX_SIDE:
        what = "a GIF" if ending == "gif" else "a picture with numbers" if numbers else "a picture"
        raise TooLarge(
            f"{size_name(board)} is too large to draw: "
            f"the limit for {what} is {limit:,} squares and a side of {MAX_SIDE:,}"
        )
    return ending


def draw_route(
    board: Board, cells: Sequence[Cell], path: FilePath | None, look: Look, *, closed: bool, first: int = 1
) -> Picture | None:
    ending = check_picture(board, path, look)
    with plain_style():
        return deliver(_render(board, cells, ending, look, closed, first), path)


def deliver(data: bytes, path: FilePath | None) -> Picture | None:
    """Write the picture, or without `path` return it."""
    if path is None:
        return Picture(data)
    disk.write_file(file_path("a picture's name", path), data)
    log.info("Wrote %s.", path)
    return None


def gif_of(frames: Sequence["Image"], pauses: Sequence[int], speed: float | None) -> bytes:
    """`pauses` are milliseconds. All frames share a palette, so that nothing flickers."""
    from PIL import Image

    samples = np.concatenate([np.asarray(frame)[::3, ::3] for frame in frames])
    palette = Image.fromarray(samples).quantize(256, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    data = io.BytesIO()
    durations = np.clip(np.array(pauses) / (speed or 1), *_PAUSES).astype(int).tolist()
    first.save(data, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return data.getvalue()


def _render(board: Board, cells: Sequence[Cell], ending: str, look: Look, closed: bool, first: int) -> bytes:
    from knight_tours.pictures.scene import INK, Scene

    scene = Scene(board, numbered=look.numbers)
    squares = np.array([*cells, *[cells[0]] * closed], dtype=np.int64)
    moves = np.stack([squares[:-1], squares[1:]], axis=1)

    def add_route(made: int) -> list["Artist"]:
        artists = scene.add_moves(moves[:made], INK, arrows=look.arrows)
        stops, ended = cells[: made + 1], made == len(moves) and not closed
        if not look.numbers:
            return artists + scene.add_dots(stops) + scene.add_ends(stops, ended=ended)
        return artists + scene.add_steps(stops, ended=ended, first=first)

    if ending != "gif":
        add_route(len(moves))
        return scene.to_bytes(ending)
    photograph = scene.camera(0.5)
    stride = -(-len(moves) // _MAX_FRAMES) or 1  # several moves a frame on a large board
    frames = [
        photograph([*add_route(made), scene.add_piece(squares[made])])
        for made in [*range(0, len(moves), stride), len(moves)]
    ]
    pauses = [700, *[280 if len(frames) <= 101 else 120] * (len(frames) - 2), 2500]
    return gif_of(frames, pauses[: len(frames)], look.speed)
