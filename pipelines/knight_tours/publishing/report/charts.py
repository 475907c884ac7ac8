"""The report's charts, as SVG."""

import math
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from knight_tours.pictures.style import figure_bytes
from knight_tours.publishing.report.series import Strip, Topic

SHOWN_LENGTHS = 60
"""Longer strips are cut off here, unless all are longer, so that the short ones stay legible."""

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers serve in black and white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"


def shown_length(strips: Sequence[Strip]) -> int:
    longest = [max(strip.logs) for strip in strips]
    return min(max(longest), max(SHOWN_LENGTHS, min(longest), *(min(strip.logs) + 4 for strip in strips)))


def strips_chart(strips: Sequence[Strip]) -> bytes:
    figure, axes = _axes("length $n$", "tours")
    for strip in strips:
        logs = {n: log for n, log in strip.logs.items() if n <= shown_length(strips)}
        rate = f":  \u00d7{strip.growth.rate:.4g} a column" if strip.growth else ""
        _line(axes, logs, strip.width - 3, f"{strip.width}\u00d7$n${rate}")
    return _growth_svg(figure, axes)


def squares_chart(series: Mapping[Topic, Mapping[int, float]]) -> bytes:
    figure, axes = _axes("side $n$", "tours")
    for style, (topic, logs) in enumerate(series.items()):
        _line(axes, logs, style, str(topic))
    return _growth_svg(figure, axes)


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.8, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e4e4e4", linewidth=0.6)
    axes.set_axisbelow(True)
    return figure, axes


def _line(axes: Axes, logs: Mapping[int, float], style: int, label: str) -> None:
    """The line breaks at a gap of more than one length, where it would suggest counts that are not there."""
    points: list[tuple[int, float]] = []
    for n, log in logs.items():
        if points and n - points[-1][0] > 2:
            points.append((n, math.nan))
        points.append((n, log))
    axes.plot(
        [n for n, _ in points],
        [log for _, log in points],
        color=_COLOURS[style % len(_COLOURS)],
        marker=_MARKERS[style % len(_MARKERS)],
        markersize=4 if max(logs) <= 15 else 2.5,
        markevery=math.ceil(len(logs) / 60) if len(points) <= len(logs) + 1 else 1,
        linewidth=1,
        clip_on=False,
        label=label,
    )


def _growth_svg(figure: Figure, axes: Axes) -> bytes:
    """The logarithms are plotted on a linear axis, as the counts themselves overflow a float."""
    axes.set_ylim(0, max(2, axes.get_ylim()[1]))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], nbins=8))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], nbins=7))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{power:.0f}}}$"))
    return _svg(figure, axes)


def _svg(figure: Figure, axes: Axes) -> bytes:
    """The legend goes underneath, where it hides nothing, and the figure grows to make room."""
    labels = axes.get_legend_handles_labels()[1]
    columns = 2 if max(map(len, labels), default=0) < 28 else 1
    figure.set_figheight(3.3 + 0.2 * math.ceil(len(labels) / columns))
    if labels:
        figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9, columnspacing=1.2)
    return figure_bytes(figure, "svg")
