"""A board and what is drawn on it, as a matplotlib figure. One unit is a square, and y grows downwards."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from knight_tours.notation import column_name, piece_name
from knight_tours.pictures.layers import Layers
from knight_tours.pictures.style import figure_bytes
from tour_engine.model.board import Board, Cell
from tour_engine.model.places import legal_moves

Points = NDArray[np.float64]

_LIGHT, _DARK, _EDGE, _LABEL = "#f7f2e7", "#e2d7c0", "#6b6558", "#6b6558"
INK, _START, _END, WRONG, _NUMERAL = "#1f3f66", "#1b7f5c", "#c75b12", "#d7191c", "#14243a"
CHOSEN, DEAD, ADDED = "#ffdf6b", "#f2938c", "#12a150"
LINES = (INK, "#b0632c", "#7b4ea3", "#2a8fa8", "#b8487e", "#7a7a1e", "#5c6f85", "#d19a1f")
_CAPTION_POINTS, _CAPTION_INCHES, _LETTERS_AN_INCH = 11, 4.8, 11.4
_GLYPHS = dict(
    zip(("king", "queen", "rook", "bishop", "knight"), "\u265a\u265b\u265c\u265d\u265e", strict=True)
)
_A4_INCHES, _MARGIN_INCHES = np.array([8.27, 11.69]), np.array([0.6, 1.4])
_SQUARE = 0.5 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_DETAILED_SIDE = 120
"""Past this, squares are too small to be seen, and are neither chequered nor dotted."""


class Scene:
    def __init__(self, board: Board, *, numbered: bool = False, captions: Sequence[str] = ()) -> None:
        """Draws the empty board, with room for numbers on it and for any of `captions` below it."""
        self.board = board
        self._layers = Layers(board)
        self._corners = np.array([self._layers.place((0, 0, layer)) for layer in range(board.layers)])
        across, down = self._layers.size
        side = max(across, down)
        self._detailed = across * down <= _DETAILED_SIDE**2
        self._labelled = side <= (60 if board.is_box else 26)
        self._unit = max(
            min(0.55, max(8 / side, 0.2 * (min(across, down) <= 8))),
            0.4 * (board.is_box and self._labelled),
            0.06 if self._detailed else 0.02,
            0.3 * numbered,
        )
        """Inches to a square."""
        self._clearance = 0.26 if numbered else 0.08
        fine = self._labelled or numbered
        self._width = (0.045 if fine else 0.09 if self._detailed else 0.14) * self._unit * 72
        """Of a move, in points."""
        near, far = (
            (0.55, 0.55 if board.is_box or board.twisted else 0.25)
            if self._labelled
            else (0.08 / self._unit,) * 2
        )
        width, height = (across + near + far) * self._unit, (down + near + far) * self._unit
        whole = max(width, _CAPTION_INCHES * bool(captions))
        self._letters = int((whole - 0.3) * _LETTERS_AN_INCH)
        lines = max((len(self._wrapped(f"999/999. {caption}")) for caption in captions), default=0)
        self._footer = (0.2 * lines + 0.15) * bool(lines)
        tall = height + self._footer
        self.figure = Figure(figsize=(whole, tall), facecolor="white")
        place = ((1 - width / whole) / 2, self._footer / tall, width / whole, height / tall)
        self._axes = self.figure.add_axes(place, xlim=(-near, across + far), ylim=(down + near, -far))
        self._axes.set_axis_off()
        self._draw_board()

    def to_bytes(self, ending: str) -> bytes:
        return figure_bytes(self.figure, ending, dpi=self._dots_per_inch())

    def to_sheet(self, heading: str) -> bytes:
        """A PDF of one A4 page, which the picture fills."""
        size = self.figure.get_size_inches()
        scale = min((_A4_INCHES - 2 * _MARGIN_INCHES) / size)
        self.figure.set_size_inches(size := size * scale)
        for text in self.figure.texts:
            text.set_fontsize(_CAPTION_POINTS * scale)
        left, top = (size[0] - _A4_INCHES[0]) / 2, size[1] + _MARGIN_INCHES[1]
        self.figure.text((left + _MARGIN_INCHES[0]) / size[0], (top - 1) / size[1], heading, fontsize=14)
        return figure_bytes(self.figure, "pdf", box=Bbox.from_bounds(left, top - _A4_INCHES[1], *_A4_INCHES))

    def camera(self, scale: float) -> Callable[[Sequence[Artist]], Image.Image]:
        """A function that photographs newly added artists on the empty board, and takes them off again."""
        self.figure.set_dpi(self._dots_per_inch() * scale)
        canvas: Any = FigureCanvasAgg(self.figure)
        canvas.draw()
        empty_board = canvas.copy_from_bbox(self.figure.bbox)

        def photograph(artists: Sequence[Artist]) -> Image.Image:
            canvas.restore_region(empty_board)
            for artist in artists:
                self.figure.draw_artist(artist)
                artist.remove()
            return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

        return photograph

    def add_moves(
        self, moves: ArrayLike, colour: str, *, weight: float = 1, dashed: bool = False, arrows: bool = False
    ) -> list[Artist]:
        """`moves` are pairs of cells. One that the piece cannot make is red."""
        board, squares = self.board, np.asarray(moves, dtype=np.int64)
        if not len(squares):
            return []
        legal = legal_moves(board, board.place(list(squares.reshape(-1, len(board.sides)).T)))[::2]
        starts, stops = self._centres(squares[:, 0]), self._centres(squares[:, 1])
        leaps, returns, wrapped = self._find_leaps(squares[:, 0], squares[:, 1])
        between = legal & (squares[:, 0, 2:] != squares[:, 1, 2:]).any(axis=1)
        wrapped &= ~between
        plain = legal & ~wrapped & ~between
        width = weight * self._width
        line: dict[str, Any] = {"fill": False, "linewidth": width, "capstyle": "round", "joinstyle": "round"}
        dashes = (0, (1.2, 1.8))
        style = dashes if dashed else "solid"
        artists = [
            self._add(_segments(starts[plain], stops[plain]), edgecolor=colour, linestyle=style, **line)
        ]
        if wrapped.any():  # Such a move leaves by one edge and comes in by the other.
            ends = np.concatenate([starts[wrapped], stops[wrapped]])
            halves = _segments(ends, ends + np.concatenate([leaps[wrapped], returns[wrapped]]))
            artists.append(self._add(halves, edgecolor=colour, linestyle=dashes, **line))
            outline = _SQUARE * (board.cols + 0.3, board.rows + 0.3)
            layers = self._corners[:, None] + outline + (board.cols / 2, board.rows / 2)
            artists[-1].set_clip_path(Path.make_compound_path_from_polys(layers), self._axes.transData)
        if between.any():
            arcs = np.array([self._layers.arc(a, b) for a, b in squares[between].tolist()]) + 0.5
            bent = Path.make_compound_path(*map(Path, arcs))
            thin = {**line, "linewidth": 0.6 * width}
            artists.insert(0, self._add(bent, edgecolor=colour, alpha=0.5, linestyle=style, zorder=1, **thin))
            forward = (arcs[:, -1] == stops[between]).all(axis=1, keepdims=True)
            returns[between] = np.where(forward, arcs[:, -2], arcs[:, 1]) - stops[between]
        if not legal.all():
            wrong = _segments(starts[~legal], stops[~legal])
            artists.append(self._add(wrong, edgecolor=WRONG, **{**line, "linewidth": 1.6 * width}))
        if arrows:
            artists.append(self._fill(_arrowheads(stops, -returns, self._clearance), colour))
        return artists

    def add_steps(self, cells: Sequence[Cell], *, ended: bool, first: int = 1) -> list[Artist]:
        """Numbered discs, the last one coloured if `ended`."""
        if not len(cells):
            return []
        points, most = self._centres(cells), self.board.squares
        size = min(0.3, 0.74 / len(str(most)))
        labels = [_text(str(step), size, point) for step, point in enumerate(points, first)]
        radius = 0.25 if most < 100 else 0.3
        artists = [self._rings(points, radius), self._fill(Path.make_compound_path(*labels), _NUMERAL)]
        for at, colour in _ends(len(points), ended):
            artists.append(self._fill(_discs(points[[at]], radius + 0.03), colour))
            artists.append(self._fill(labels[at], "white"))
        return artists

    def add_dots(self, cells: Sequence[Cell]) -> list[Artist]:
        return [self._fill(_discs(self._centres(cells), 0.085), INK)] if self._labelled and len(cells) else []

    def add_ends(self, cells: Sequence[Cell], *, ended: bool) -> list[Artist]:
        radius = max(0.17, 0.065 / self._unit)
        return [
            self._add(
                _discs(self._centres([cells[at]]), radius), facecolor=colour, edgecolor="white", linewidth=0.8
            )
            for at, colour in _ends(len(cells), ended)
        ]

    def add_labels(self, labels: Mapping[Cell, str], ringed: Sequence[Cell] = ()) -> list[Artist]:
        """Those `ringed` get a white disc, so that they can be read over moves."""
        if not labels:
            return []
        longest = max(map(len, labels.values()))
        size = min(0.3, 0.84 / longest) if ringed else min(0.42, 1.15 / longest)
        shapes = [_text(text, size, self._centres([cell])[0]) for cell, text in labels.items()]
        path = Path.make_compound_path(*shapes)
        if ringed:
            backing = self._rings(self._centres(ringed), 0.25 if longest < 3 else 0.32)
        else:
            backing = self._add(path, fill=False, edgecolor="white", linewidth=2.5, joinstyle="round")
        return [backing, self._fill(path, _NUMERAL)]

    def add_tint(self, cells: Sequence[Cell], colour: str) -> Artist:
        corners = self._centres(cells)[:, None] + _SQUARE
        return self._fill(Path.make_compound_path_from_polys(corners), colour)

    def add_piece(self, cell: Cell) -> Artist:
        glyph = _GLYPHS.get(piece_name(self.board.leaps), "\u25cf")
        shape = _text(glyph, max(1.05, 0.22 / self._unit), self._centres([cell])[0])
        return self._add(shape, facecolor="#111111", edgecolor="white", linewidth=0.7)

    def add_caption(self, caption: str) -> Artist:
        style: dict[str, Any] = {"fontsize": _CAPTION_POINTS, "va": "top", "parse_math": False}
        text = "\n".join(self._wrapped(caption))
        wide, tall = self.figure.get_size_inches()
        return self.figure.text(0.15 / wide, (self._footer - 0.05) / tall, text, **style)

    def _wrapped(self, caption: str) -> list[str]:
        return textwrap.wrap(caption, self._letters, break_on_hyphens=False)

    def _dots_per_inch(self) -> float:
        return min(200.0, 60_000 / float(max(self.figure.get_size_inches())))

    def _rings(self, points: Points, radius: float) -> Artist:
        return self._add(_discs(points, radius), facecolor="white", edgecolor=INK, linewidth=self._width / 2)

    def _centres(self, cells: ArrayLike) -> Points:
        array = np.asarray(cells)
        return np.asarray(array[:, 1::-1] + 0.5 + self._corners[array[:, 2] if self.board.is_box else 0])

    def _find_leaps(
        self, a: NDArray[np.int64], b: NDArray[np.int64]
    ) -> tuple[Points, Points, NDArray[np.bool_]]:
        """As (x, y), each move from its start and back from its stop; and whether it crosses a join."""
        board, gaps = self.board, b - a
        leaps = gaps[:, 1::-1].astype(float)
        returns, wrapped = -leaps, np.zeros(len(a), dtype=bool)
        if board.wrap != "none":
            direct = np.any([(gaps == offset).all(axis=1) for offset in board.offsets], axis=0)
            for at in np.flatnonzero(~direct):
                if found := board.leaps_between(tuple(a[at].tolist()), tuple(b[at].tolist())):
                    leaps[at], returns[at], wrapped[at] = found[0][1::-1], found[1][1::-1], True
        return leaps, returns, wrapped

    def _on_each_layer(self, path: Path, first: int = 0, every: int = 1) -> Path:
        shifts = (Affine2D().translate(*corner) for corner in self._corners[first::every])
        return Path.make_compound_path(*(shift.transform_path(path) for shift in shifts))

    def _draw_board(self) -> None:
        board = self.board
        free = np.ones((board.rows, board.cols), dtype=bool)
        for hole in board.holes:
            free[hole] = False
        self._fill(self._on_each_layer(_runs(free)), _LIGHT)
        if self._detailed:
            rows, cols = np.indices(free.shape)
            for layer in range(min(board.layers, 2)):
                dark = free & ((board.rows - rows + cols + layer) % 2 == 1)  # a1 is dark
                self._fill(self._on_each_layer(_runs(dark), layer, 2), _DARK)
        # The outline runs wherever a square meets a hole or the outside, but is broken where edges join.
        for axis, wraps in ((0, board.wraps_rows), (1, board.wraps_columns)):
            y, x = np.nonzero(np.diff(free, axis=axis, prepend=False, append=False))
            starts = np.column_stack([x, y]).astype(float)
            seam = np.isin((y, x)[axis], (0, free.shape[axis])) & wraps
            for part, style in ((~seam, "solid"), (seam, (0, (2, 3)))):
                outline = self._on_each_layer(_segments(starts[part], starts[part] + (1 - axis, axis)))
                self._add(
                    outline, fill=False, edgecolor=_EDGE, linewidth=0.8, linestyle=style, capstyle="round"
                )
        if self._labelled:
            labels = [_text(column_name(c), 0.27, (c + 0.5, board.rows + 0.33)) for c in range(board.cols)]
            labels += [_text(str(board.rows - r), 0.27, (-0.34, r + 0.5)) for r in range(board.rows)]
            # Beyond a twist, each row goes on as the one whose number stands beside it.
            twisted = range(board.rows * board.twisted)
            labels += [_text(str(r + 1), 0.27, (board.cols + 0.34, r + 0.5)) for r in twisted]
            self._fill(self._on_each_layer(Path.make_compound_path(*labels)), _LABEL)
            for layer, corner in enumerate(self._corners if board.is_box else (), 1):
                title = TextPath((0, 0), f"Layer {layer}", size=100)
                self._fill(
                    Affine2D().scale(0.003, -0.003).translate(*corner - (0, 0.15)).transform_path(title),
                    _LABEL,
                )
        if board.twisted:  # The sides are joined so that their arrows agree.
            size = 0.15 if self._labelled else 0.07 / self._unit
            head = size * np.array([(0, -1.6), (1, 1), (-1, 1)])
            heads = np.array([head, -head]) + np.array(
                [[(0, board.rows / 2)], [(board.cols, board.rows / 2)]]
            )
            self._fill(self._on_each_layer(Path.make_compound_path_from_polys(heads)), _END)

    def _fill(self, path: Path, colour: str) -> Artist:
        return self._add(path, facecolor=colour, linewidth=0)

    def _add(self, path: Path, **style: Any) -> Artist:
        return self._axes.add_artist(PathPatch(path, clip_on=True, snap=False, **style))


def _ends(length: int, ended: bool) -> list[tuple[int, str]]:
    return [(0, _START)] + [(-1, _END)] * (ended and length > 1)


def _arrowheads(stops: Points, leaps: Points, clearance: float) -> Path:
    """A triangle on each move, short of the disc where it arrives."""
    along = leaps / np.maximum(np.hypot(*leaps.T), 1e-9)[:, None]
    across, tips = along[:, ::-1] * (0.08, -0.08), stops - clearance * along
    bases = tips - 0.22 * along
    return Path.make_compound_path_from_polys(np.stack([tips, bases + across, bases - across], axis=1))


def _segments(starts: Points, stops: Points) -> Path:
    return Path(
        np.stack([starts, stops], axis=1).reshape(-1, 2), np.tile([Path.MOVETO, Path.LINETO], len(starts))
    )


def _discs(centres: Points, radius: float) -> Path:
    circle = Path.circle(radius=radius)
    outlines = centres[:, None] + np.asarray(circle.vertices)
    return Path(outlines.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(centres)))


def _runs(marked: NDArray[np.bool_]) -> Path:
    """A rectangle for each run of marked squares in a row."""
    y, x = np.nonzero(np.diff(marked, axis=1, prepend=False, append=False))
    top, left, right = y[::2], x[::2], x[1::2]
    corners = np.array([(left, top), (right, top), (right, top + 1), (left, top + 1)], dtype=float)
    return Path.make_compound_path_from_polys(corners.transpose(2, 0, 1))


@cache
def _glyph(mark: str) -> Path:
    """At size 1, upright when y grows downwards, and centred on its own width."""
    shape = Affine2D().scale(0.01, -0.01).transform_path(TextPath((0, 0), mark, size=100))
    box = shape.get_extents()
    rise = 0.3 if mark.isalpha() or mark == "'" else -(box.y0 + box.y1) / 2
    return Affine2D().translate(-(box.x0 + box.x1) / 2, rise).transform_path(shape)


def _text(text: str, size: float, centre: Sequence[float] | Points) -> Path:
    """Text as outlines, so that it looks the same wherever the picture is opened."""
    glyphs = list(map(_glyph, text))
    shifts = [(0.62 * (place - (len(text) - 1) / 2), 0) for place in range(len(text))]
    outlines = np.concatenate([np.add(g.vertices, shift) for g, shift in zip(glyphs, shifts, strict=True)])
    return Path(outlines * size + centre, np.concatenate([np.asarray(g.codes) for g in glyphs]))
