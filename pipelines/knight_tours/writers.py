"""Tours as text, in forms that `readers.tours` reads back."""

from collections.abc import Sequence


def grid_text(grid: Sequence[Sequence[int | None]]) -> str:
    """Right-aligned steps, with `#` for a hole (None) and `.` for a square not visited (0)."""
    width = len(str(max(max(filter(None, row), default=0) for row in grid)))
    marks = {None: "#".rjust(width), 0: ".".rjust(width)}
    return "\n".join(
        " ".join([str(step).rjust(width) if step else marks[step] for step in row]) for row in grid
    )
