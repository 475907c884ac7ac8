"""Time `find` as a whole command on large boards, and show that the time is linear in the area."""

import tempfile

from measure import GIB, knight_tours, verdict

TARGETS = [
    "1000x1000 --kind closed",
    "999x999 --start a1",
    "3x10000 --kind closed",
    "4x10000",
    "1000x1000 --start e4 --end 1,1000",
    "1000x1000 --kind unclosable",
    "999x999 --kind closed --wrap both",
    "3x10000 --start 2,5000 --end 1,8",
    "4x10000 --start 1,5000 --end 4,8",
]
GROWTH = {
    "closed squares": [(side, side, "--kind closed") for side in (250, 500, 1000, 2000, 3000)],
    "closed 3xn": [(3, length, "--kind closed") for length in (10_000, 100_000, 300_000)],
    "open 4xn": [(4, length, "") for length in (10_000, 100_000, 250_000)],
    "closed zebra": [(side, side, "--kind closed --piece zebra") for side in (250, 500, 1000)],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as empty:
        cold = {"XDG_CACHE_HOME": empty, "NUMBA_CACHE_DIR": empty}
        print(f"8x8 --start e4, cold: {verdict(knight_tours('find', '8x8', '--start', 'e4', env=cold), 1.5)}")
    for words in TARGETS:
        print(f"{words}: {verdict(knight_tours('find', *words.split()), 5, GIB)}", flush=True)
    start_up = knight_tours("find", "5x5").cpu_seconds
    for name, boards in GROWTH.items():
        for rows, cols, options in boards:
            result = knight_tours("find", f"{rows}x{cols}", *options.split())
            each = (result.cpu_seconds - start_up) / (rows * cols) * 1e6
            print(
                f"{name}, {rows}x{cols}: {result}; {each:.2f} microseconds a square after start-up",
                flush=True,
            )


if __name__ == "__main__":
    main()
