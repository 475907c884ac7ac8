"""The figures of docs/how-it-works/finding.md: the textbook search, and one pass of Warnsdorff's rule."""

from measure import knight_tours, verdict

import knight_tours as kt

TRIALS = 20_000


def main() -> None:
    for side in (4, 5, 8):
        try:
            tour = kt.find(side, method="depth-first", start="top-left")
            print(f"{side}x{side}: first row {tour.grid[0]} after {tour.backtracks} backtracks")
        except kt.NoTour as proof:
            print(proof)
    print(f"8x8 as a command, warm: {verdict(knight_tours('find', '8x8', '--method', 'depth-first'), 5)}")
    for side in (7, 8):
        (rate,) = kt.trials(side, TRIALS, tie_break="random", start="top-left").rate
        print(f"{side}x{side}, one pass with random ties from a corner: {rate:.2%} of {TRIALS:,} trials")


if __name__ == "__main__":
    main()
