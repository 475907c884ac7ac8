"""An example of analysis with pandas: what is in a results folder, and how fast its strips' counts grow.

Run it as `python results/analysis.py [FOLDER]`. Without a folder it reads the project's records.
"""

import sys
from pathlib import Path

import pandas as pd

import knight_tours as kt


def growth_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """The factor per column at the long end of each strip, over two columns as parity matters."""
    conditions = ["mask", "layers", "start", "end", "symmetry", "through", "avoid"]
    plain = counts[conditions].isna().all(axis="columns") & (counts["wrap"] == "none") & ~counts["distinct"]
    strips = counts[plain & counts["status"].isin(["match", "unpublished"])]
    sides = strips[["rows", "cols"]]
    strips = strips.assign(width=sides.min(axis="columns"), length=sides.max(axis="columns"))
    strip = ["piece", "kind", "directed", "width"]
    shorter = strips.assign(length=strips["length"] + 2)
    pairs = strips.merge(shorter, on=[*strip, "length"], suffixes=("", "_before"))
    pairs["rate"] = 10 ** ((pairs["log10_tours"] - pairs["log10_tours_before"]) / 2)
    return pairs.dropna(subset="rate").sort_values("length").groupby(strip)[["length", "rate"]].last()


def main(folder: str | Path) -> None:
    counts = kt.load(folder)
    if counts.empty:
        sys.exit(f"{folder} holds no counts: make some with 'knight-tours count'")
    print("Counts by status", counts.groupby(["kind", "status"]).size().to_string(), sep="\n")
    rates = growth_rates(counts)
    print("\nGrowth per column", "no strips" if rates.empty else rates.to_string(), sep="\n")


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent / "records")
    except kt.KnightToursError as error:
        sys.exit(str(error))
