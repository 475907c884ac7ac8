"""A census as a picture: a histogram for one feature, and a heat map for two. The scale is logarithmic."""

import math
from typing import TYPE_CHECKING

import numpy as np

from knight_tours.pictures.style import plain_style
from knight_tours.question import Question
from knight_tours.store.censuses import Census
from tour_engine.model.scores import ENDS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FLOOR = -0.5
"""Where the bars start, so that a single tour has one."""


@plain_style()
def census_figure(question: Question, census: Census, title: str = "") -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes, powers, names = figure.add_subplot(), StrMethodFormatter("$10^{{{x:g}}}$"), question.names
    axes.set_title(title, parse_math=False, wrap=True, fontsize=11)
    values, logs = (
        np.array(list(census), int).reshape(-1, len(question.by)).T,
        np.array(list(map(math.log10, census.values()))),
    )
    if len(values) == 1:
        axes.bar(values[0], logs - _FLOOR, bottom=_FLOOR, color="#0072b2")
        axes.set_ylabel("tours")
        axes.yaxis.set(major_locator=MaxNLocator(integer=True), major_formatter=powers)
    elif census:
        least = values.min(axis=1, keepdims=True)
        grid = np.full(np.ptp(values, axis=1) + 1, np.nan)
        grid[tuple(values - least)] = logs
        borders = (np.arange(size + 1) + low - 0.5 for size, (low,) in zip(grid.shape, least, strict=True))
        mesh = axes.pcolormesh(*borders, grid.T, cmap="viridis", vmin=0, vmax=max(1, logs.max()))
        figure.colorbar(mesh, label="tours", ticks=MaxNLocator(integer=True), format=powers)
    for axis, name in zip((axes.xaxis, axes.yaxis), question.by, strict=False):
        axis.set(label_text=name, major_locator=MaxNLocator(integer=True, min_n_ticks=1))
        if name in ENDS:
            axis.set_major_formatter(
                lambda v, _: names[int(v)].replace("$", r"\$") if 0 <= v < len(names) else ""
            )
    return figure
