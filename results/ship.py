"""Write the counts of `results/records` into the package, which ships them as known values.

Run it as `python results/ship.py` after the records change. A test fails until you do.
"""

import sys
from pathlib import Path

import knight_tours as kt
from knight_tours.question_row import QuestionRow
from knight_tours.records import columns

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "pipelines" / "knight_tours" / "data" / "records.csv"


def shipped_text() -> str:
    counts = kt.load(ROOT / "results" / "records")
    if not counts["status"].isin(["match", "unpublished"]).all():
        sys.exit("the records hold a mismatch or a conflict: see 'knight-tours check'")
    counts = counts[counts["by"].isna()].copy()  # A census's total is the plain count.
    counts["cpu_seconds"] = counts["cpu_seconds"].round().astype(int)
    return counts[[*columns(QuestionRow), "tours", "confirmations", "cpu_seconds"]].to_csv(
        index=False, lineterminator="\n"
    )


if __name__ == "__main__":
    SHIPPED.write_text(shipped_text(), encoding="utf-8", newline="\n")
