"""The matplotlib settings of every picture, which a user's own must not change."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

_SETTINGS = {
    "svg.hashsalt": "knight-tours",
    "pdf.fonttype": 42,
    "agg.path.chunksize": 5000,
    "path.simplify": False,
}
_VARYING = {"svg": ("Date", "Creator", "Format", "Type"), "png": ("Software",), "pdf": ("CreationDate",)}


@contextmanager
def plain_style() -> Iterator[None]:
    """Both make and save a figure inside this. Equal figures then give equal files."""
    import matplotlib.style

    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A mask's name may have letters that the font lacks.
        yield


def figure_bytes(
    figure: "Figure", ending: str, *, dpi: float = 200, box: "Bbox | str | None" = None
) -> bytes:
    """`box` is the part of the figure's plane to write, in inches, or `"tight"`."""
    data, metadata = io.BytesIO(), dict.fromkeys(_VARYING[ending])
    with plain_style():
        figure.savefig(data, format=ending, dpi=dpi, metadata=metadata, bbox_inches=box)
    return data.getvalue()
