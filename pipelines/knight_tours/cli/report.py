"""The `report` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from knight_tours.cli import options, output


def report(
    results: options.Results = options.RESULTS,
    out: Annotated[
        Path | None,
        Option("--out", metavar="FILE", help="By default, report.html in the results folder."),
    ] = None,
) -> None:
    """Write one self-contained HTML page on a results folder.

    It shows the counts and their status, their growth, heat maps of the tables made by `squares`, and each
    engine's time and memory.

    Examples:
      knight-tours report
      knight-tours report --results results/records --out records.html
    """
    from knight_tours.report.page import make_page

    page = make_page(results)
    out = out or results / "report.html"
    output.write_file(out, page.encode())
    print(out)
