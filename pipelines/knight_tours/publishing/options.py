"""The options for publishing, which are the functions' keywords and the commands' flags."""

from collections.abc import Iterable
from typing import Annotated

from knight_tours.options import (
    ByOptions,
    CountOptions,
    FilePath,
    MachineOptions,
    Option,
    QuestionOptions,
    RunOptions,
    switch,
)


class BFileOptions(CountOptions, total=False):
    terms: Annotated[int | None, Option("N", "How many. An OEIS number needs this.", int)]
    offset: Annotated[int | None, Option("N", "The index of the first board. By default, 1.", int)]
    data: Annotated[bool, switch("Print the terms on one line, for the OEIS's DATA field.")]
    out: Annotated[FilePath | None, Option("FILE", "Write the file here, once every term is there.")]


class CheckOptions(QuestionOptions, MachineOptions, total=False):
    bfile: Annotated[
        FilePath | Iterable[FilePath], Option("FILE", "Also compare with this b-file. Repeatable.", list)
    ]
    offset: Annotated[int | None, Option("N", "The first board's index. By default, the file's first.", int)]
    recompute: Annotated[int, Option("N", "Count N random stored shards again.", int)]
    seed: Annotated[int | None, Option("S", "Makes that choice repeatable.", int)]


class ConfirmOptions(QuestionOptions, ByOptions, RunOptions, total=False):
    out: Annotated[FilePath | None, Option("FILE.md", "Write the evidence here.")]
    checks_only: Annotated[bool, switch("Leave out the second full count.")]
    reorder: Annotated[float, Option("PERCENT", "The share to sweep in other orders. By default, 2.", float)]
    seconds: Annotated[float | None, Option("S", "For each estimate. By default, from 2 to 60.", float)]
    seed: Annotated[int, Option("S", "For the estimate and the shards.", int)]
    plan: Annotated[FilePath | None, Option("FILE", "A saved plan for the second count.")]
    effort: Annotated[float | None, Option("X", "Search X times as long for such a plan.", float)]
