"""Heat maps: of the tours that start on each square or use each move, and of a method's successes.

Colours show shares, which are quotients of exact integers, so counts of any length can be drawn. A long
strip is folded into bands, and a box is laid out layer by layer. A move that wraps round the board, or
crosses a fold, is drawn as two pieces.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from knight_tours import disk
from knight_tours.notation import column_name
from knight_tours.pictures.layers import Layers
from knight_tours.pictures.route import picture_format
from knight_tours.pictures.style import figure_bytes, plain_style
from knight_tours.question import Question
from knight_tours.store.tables import Table
from knight_tours.text import decimal_text
from tour_engine.errors import BadInput
from tour_engine.model.board import Board, Cell

if TYPE_CHECKING:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure
    from matplotlib.typing import ColorType

Point = tuple[float, float]
_INK, _FAINT, _EMPTY, _HOLE = "#222222", "#9a9a9a", "#f1f1f1", "#bdbdbd"
_NARROWEST_INCHES, _WIDEST_INCHES, _ABOVE_INCHES, _BELOW_INCHES = 4.0, 11.0, 0.5, 0.85
_SMALLEST_POINTS = 4.2
_LONGEST_EXACT = 27  # digits
_PANELS_ACROSS = 3


def start_heatmap(board: Board, counts: Sequence[int], tours: int, *, title: str = "") -> "Figure":
    """`counts` has the number of the `tours` that start on each of `board.cells`."""
    from matplotlib.colors import LogNorm, Normalize

    digits = len(decimal_text(max(counts, default=0)))
    sheet = _Sheet(board, 0.55 if digits <= 4 else 0.8, title)
    shares = [100 * count / tours if count else 0.0 for count in counts]
    least, most = min(filter(None, shares), default=1.0), max(filter(None, shares), default=1.0)
    scale = sheet.colour_bar(
        LogNorm(least, most) if most > 30 * least else Normalize(0, most), "Share of the tours (%)"
    )
    labels = [_in_lines(count) for count in counts] if digits <= _LONGEST_EXACT else []
    if sheet.points_for(labels) < _SMALLEST_POINTS:
        labels = [f"{each:#.2g}%" if 0 < each < 9.95 else f"{each:.0f}%" if each else "0" for each in shares]
    sheet.shade(board.cells, shares, labels, scale)
    return sheet.figure


def method_title(method: str, tie_break: object) -> str:
    return f"{method}, ties: {tie_break}" if isinstance(tie_break, str) else method


@plain_style()
def rate_heatmap(question: Question, trials: Iterable[tuple[str, object, str, float]]) -> "Figure":
    """A panel for each method. `trials` has a method, its tie-break, a start and its share of successes."""
    from matplotlib.colors import Normalize

    cells, panels = dict(zip(question.names, question.cells, strict=True)), dict[str, dict[Cell, float]]()
    for method, tie_break, start, rate in trials:
        panels.setdefault(method_title(method, tie_break), {})[cells[start]] = rate
    sheet = _Sheet(require_board(question), 0.45, *panels)
    scale = sheet.colour_bar(Normalize(0, 100), "Successes from the square (%)")
    for axes, rates in zip(sheet.panels, panels.values(), strict=True):
        sheet.axes = axes
        shares = [100 * rate for rate in rates.values()]
        labels = [f"{share if share in (0, 100) else min(max(share, 1), 99):.0f}" for share in shares]
        sheet.shade(list(rates), shares, labels, scale)
    return sheet.figure


def move_heatmap(board: Board, counts: Sequence[int], tours: int, *, title: str = "") -> "Figure":
    """`counts` has the number of the `tours` that use each of `board.graph.edges`."""
    from matplotlib.collections import LineCollection
    from matplotlib.colors import Normalize

    sheet = _Sheet(board, 0.7, title)
    sheet.fill(board.cells, ["#fbfbfb" if sum(cell) % 2 == 0 else "#ececec" for cell in board.cells])
    shares = [100 * count / tours if count else 0.0 for count in counts]
    most = max(filter(None, shares), default=100.0)
    unused = "; dotted: none" if 0 in counts else ""
    scale = sheet.colour_bar(Normalize(0, most), f"Tours that use the move (%){unused}", lightest=0.18)
    strokes = [
        (share, line)
        for share, (u, v) in sorted(zip(shares, board.graph.edges, strict=True))
        for line in sheet.lines(board.cells[u], board.cells[v])
    ]
    thickest = 5.5 * sheet.inches
    for used in (False, True):
        chosen = [(share, line) for share, line in strokes if bool(share) == used]
        style: dict[str, Any] = {"colors": _FAINT, "linewidths": thickest / 7, "linestyles": "dotted"}
        if used:
            style = {
                "colors": scale.to_rgba(np.array([share for share, _ in chosen])),
                "linewidths": [thickest * (0.14 + 0.86 * share / most) for share, _ in chosen],
                "capstyle": "round",
            }
        sheet.axes.add_collection(LineCollection([line for _, line in chosen], zorder=3, **style))
    if board.cells:
        xs, ys = zip(*map(sheet.place, board.cells), strict=True)
        dots = {"facecolors": "white", "edgecolors": _INK, "linewidths": thickest / 7}
        sheet.axes.scatter(xs, ys, (1.5 * thickest) ** 2, zorder=4, **dots)  # type: ignore[arg-type]
    return sheet.figure


def format_of(path: Path) -> str:
    return picture_format(path, ("png", "svg", "pdf"))


def require_board(question: Question) -> Board:
    if question.board is None:
        raise BadInput("a heat map needs a board: a graph has only its nodes and edges")
    return question.board


@plain_style()
def table_heatmap(table: Table, *, moves: bool, title: str | None = None) -> "Figure":
    question = table.question
    if title is None:
        ends = "ending on" if question.kind != "closed" and not question.directed else "from"
        title = f"Tours {'through each move' if moves else f'{ends} each square'}\n{question}"
    draw, values = (move_heatmap, table.moves) if moves else (start_heatmap, table.starts)
    return draw(require_board(question), values, table.tours, title=title)


def save_heatmap(figure: "Figure", path: Path) -> None:
    disk.write_file(path, figure_bytes(figure, format_of(path), box="tight"))


def _in_lines(count: int) -> str:
    """Groups of three digits, at most three to a line; a comma at a line's end shows that it goes on."""
    groups = f"{count:,}".split(",")
    each = math.ceil(len(groups) / math.ceil(len(groups) / 3))
    cuts = [0, *range(len(groups) % each or each, len(groups) + 1, each)]
    return ",\n".join(",".join(groups[a:b]) for a, b in pairwise(cuts))


class _Sheet:
    """A figure with a panel for each title: the board's outline, holes and coordinates.

    Whatever is added goes on the panel `axes`. One unit is a square, and y runs down.
    """

    def __init__(self, board: Board, inches: float, *titles: str) -> None:
        from matplotlib.figure import Figure

        self.board = board
        self.long_axis = int(board.cols >= board.rows)
        self.short, self.long = sorted((board.rows, board.cols))
        self.pitch = self.short + 1.4
        bands = round(math.sqrt(self.long / self.pitch / 1.4)) if self.long > 20 and not board.is_box else 1
        self.band = math.ceil(self.long / max(bands, 1))
        across = (math.ceil(self.long / self.band) - 1) * self.pitch + self.short
        width, height = (self.band, across) if self.long_axis else (across, self.band)
        self.layers = Layers(board)
        if board.is_box:
            width, height = self.layers.size
        self.inches = min(inches, _WIDEST_INCHES / max(width, height))

        abreast, lines = min(len(titles), _PANELS_ACROSS), math.ceil(len(titles) / _PANELS_ACROSS)
        wide, high = (width + 1.6) * self.inches, (height + 1.4) * self.inches
        gap_across, gap_down = max(2.4 - wide, 0), 0.4  # inches between panels, which their titles need
        self.width = abreast * (wide + gap_across) - gap_across
        self.height = lines * (high + gap_down) - gap_down
        margin = max(0.1, (_NARROWEST_INCHES - self.width) / 2)
        self.width, self.height = self.width + 2 * margin, self.height + _ABOVE_INCHES + _BELOW_INCHES
        self.figure = Figure(figsize=(self.width, self.height))
        vars(self.figure)["_repr_png_"] = partial(figure_bytes, self.figure, "png", dpi=100)  # for notebooks
        left, bottom, top = margin / self.width, _BELOW_INCHES / self.height, 1 - _ABOVE_INCHES / self.height
        grid = self.figure.add_gridspec(lines, abreast, left=left, right=1 - left, bottom=bottom, top=top)
        grid.update(wspace=gap_across / wide, hspace=gap_down / high)
        limits = {"xlim": (-1.3, width + 0.3), "ylim": (height + 0.4, -1)}
        self.panels = [self.figure.add_subplot(grid[at], **limits) for at in range(len(titles))]
        for axes, title in zip(self.panels, titles, strict=True):
            self.axes = axes
            axes.set_axis_off()
            axes.set_title(title, fontsize=11, color=_INK, parse_math=False, pad=0)
            self.fill(sorted(board.holes), [_HOLE] * len(board.holes), hole=True)
            for layer, first in product(range(board.layers), range(0, self.long, self.band)):
                self._frame(first, min(first + self.band, self.long) - 1, layer)

    def place(self, cell: Cell) -> Point:
        if self.board.is_box:
            return self.layers.place(cell)
        band, along = divmod(cell[self.long_axis], self.band)
        across = cell[1 - self.long_axis] + band * self.pitch
        return (along, across) if self.long_axis else (across, along)

    def fill(self, cells: Sequence[Cell], colours: Sequence["ColorType"], *, hole: bool = False) -> None:
        from matplotlib.collections import PolyCollection

        corners = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
        squares = [[(x + dx, y + dy) for dx, dy in corners] for x, y in map(self.place, cells)]
        style: dict[str, Any] = {"facecolors": colours, "edgecolors": "white", "linewidths": self.inches}
        if hole:
            style = {"facecolors": "white", "edgecolors": colours, "linewidths": 0, "hatch": "////"}
        if cells:
            self.axes.add_collection(PolyCollection(squares, **style))

    def shade(
        self, cells: Sequence[Cell], shares: Sequence[float], labels: Sequence[str], scale: "ScalarMappable"
    ) -> None:
        """Colour each square by its share, and label it if all the labels can be read."""
        colours = list(map(tuple, scale.to_rgba(np.array(shares))))
        self.fill(cells, [colour if share else _EMPTY for share, colour in zip(shares, colours, strict=True)])
        if (points := self.points_for(labels)) >= _SMALLEST_POINTS:
            for cell, label, share, colour in zip(cells, labels, shares, colours, strict=True):
                dark = 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] < 0.53
                self.write(
                    self.place(cell), label, points, _FAINT if not share else "white" if dark else _INK
                )

    def lines(self, a: Cell, b: Cell) -> list[Sequence[Point]]:
        """A move as one line, or as two that run from its squares to the sides of their bands."""
        leaps = self.board.leaps_between(a, b)
        assert leaps is not None
        if a[2:] != b[2:]:
            return [self.layers.arc(a, b)]
        (x, y), far = self.place(a), self.place(b)
        if math.dist((x + leaps[0][1], y + leaps[0][0]), far) < 1e-6:
            return [((x, y), far)]
        return [self._to_side(a, leaps[0]), self._to_side(b, leaps[1])]

    def _to_side(self, cell: Cell, step: Cell) -> tuple[Point, Point]:
        first = cell[self.long_axis] // self.band * self.band
        part = 1.0
        for axis in (0, 1):
            low, high = (
                (first, min(first + self.band, self.long)) if axis == self.long_axis else (0, self.short)
            )
            if step[axis]:
                part = min(part, ((high if step[axis] > 0 else low) - 0.5 - cell[axis]) / step[axis])
        x, y = self.place(cell)
        return (x, y), (x + part * step[1], y + part * step[0])

    def points_for(self, labels: Sequence[str]) -> float:
        """The largest font size at which every label fits its square; 0 for no labels."""
        lines = [label.split("\n") for label in labels]
        if not lines:
            return 0
        ems = max(0.64 * len(line) - 0.32 * line.count(",") for label in lines for line in label)
        return min(11, 72 * self.inches * 0.84 / max(ems, 1.25 * max(map(len, lines)), 1.8))

    def write(self, point: Point, text: str, points: float, ink: str = _INK) -> None:
        self.axes.text(*point, text, fontsize=points, color=ink, ha="center", va="center", zorder=5)

    def colour_bar(self, norm: "Normalize", label: str, lightest: float = 0.06) -> "ScalarMappable":
        """Draw the scale under the board, and return it."""
        from matplotlib import cm, colormaps, colors, ticker

        ramp = colormaps["YlGnBu"]([lightest + (1 - lightest) * step / 255 for step in range(256)])
        scale = cm.ScalarMappable(norm, colors.ListedColormap(ramp))
        length = min(max(0.6 * self.width, 2.4), 5) / self.width
        bar = self.figure.colorbar(
            scale,
            self.figure.add_axes(
                ((1 - length) / 2, (_BELOW_INCHES - 0.2) / self.height, length, 0.12 / self.height)
            ),
            orientation="horizontal",
            format=ticker.FormatStrFormatter("%g"),
        )
        if isinstance(norm, colors.LogNorm):
            bar.ax.xaxis.set_minor_formatter(ticker.NullFormatter())
        wrapped = "" if self.board.wrap == "none" else "\nThe dashed sides are joined"
        wrapped += " so that the arrows agree." if self.board.twisted else "." * bool(wrapped)
        bar.set_label(label + wrapped, fontsize=9, color=_INK)
        bar.ax.tick_params(labelsize=8, colors=_INK)
        bar.ax.spines["outline"].set_linewidth(0.4)
        return scale

    def _frame(self, first: int, last: int, layer: int) -> None:
        """The sides and coordinates of the band from line `first` to line `last` of the long side."""
        board = self.board
        rows = range(board.rows) if self.long_axis else range(first, last + 1)
        cols = range(first, last + 1) if self.long_axis else range(board.cols)
        (left, top), (right, bottom) = (self.place((rows[at], cols[at], layer)) for at in (0, -1))
        half_x, half_y = 0.5 + 0.06 * board.wraps_columns, 0.5 + 0.06 * board.wraps_rows
        xs, ys = (left - half_x, right + half_x), (top - half_y, bottom + half_y)
        sides = [
            (xs, (ys[0], ys[0]), rows[0] == 0, board.wraps_rows),
            (xs, (ys[1], ys[1]), rows[-1] == board.rows - 1, board.wraps_rows),
            ((xs[0], xs[0]), ys, cols[0] == 0, board.wraps_columns),
            ((xs[1], xs[1]), ys, cols[-1] == board.cols - 1, board.wraps_columns),
        ]
        for side_xs, side_ys, outer, wraps in sides:
            if outer:
                self.axes.plot(side_xs, side_ys, "--" if wraps else "-", color=_INK, linewidth=0.9, zorder=2)
        for x, outer, arrow in ((xs[0], sides[2][2], "^"), (xs[1], sides[3][2], "v")):
            if outer and board.twisted:
                self.axes.plot(
                    x, (top + bottom) / 2, arrow, color=_INK, markersize=4 + 9 * self.inches, zorder=5
                )
        points = max(min(9, 28 * self.inches), 5)
        every, gap = math.ceil(0.17 / self.inches), 0.5 + min(0.17 / self.inches, 0.55)
        gap += 0.12 * board.twisted
        if board.is_box:
            self.write(((left + right) / 2, top - gap), f"Layer {layer + 1}", points)
        for row in rows[::-every]:
            self.write((left - gap, top + row - rows[0]), str(board.rows - row), points, "#555555")
        for col in cols[::every]:
            self.write((left + col - cols[0], bottom + gap), column_name(col), points, "#555555")
