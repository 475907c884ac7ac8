"""The time and memory that `plan` estimates, beside those of the real count.

python benchmarks/plans.py [BOARD:KIND...]
"""

import argparse
import json
import tempfile

from measure import GIB, knight_tours

COUNTS = ["8x8:closed", "7x10:closed", "8x9:closed", "8x8:open"]


def costs(board: str, kind: str, memory: str | None) -> None:
    words = [board, "--kind", kind, "--json", *(["--memory", memory] if memory else [])]
    dry = knight_tours("plan", *words)
    with tempfile.TemporaryDirectory() as results:
        real = knight_tours("count", *words, "--results", results)
    estimate, row = json.loads(dry.stdout), json.loads(real.stdout)
    ratios = estimate["cpu_seconds"] / row["cpu_seconds"], estimate["peak_bytes"] / real.peak_bytes
    print(
        f"{kind} {board}: {estimate['cpu_seconds']:.1f} s CPU estimated, {row['cpu_seconds']:.1f} s real "
        f"({ratios[0]:.2f}); {estimate['peak_bytes'] / GIB:.2f} GiB estimated, "
        f"{real.peak_bytes / GIB:.2f} real ({ratios[1]:.2f}); "
        f"the sample took {estimate['sample_cpu_seconds']:.1f} s CPU; "
        f"within a factor 2: {'met' if all(0.5 <= ratio <= 2 for ratio in ratios) else 'MISSED'}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("counts", nargs="*", metavar="BOARD:KIND")
    parser.add_argument("--memory")
    options = parser.parse_args()
    knight_tours("plan", "7x7")  # Fills the cache of compiled kernels.
    for text in options.counts or COUNTS:
        costs(*text.split(":"), options.memory)


if __name__ == "__main__":
    main()
