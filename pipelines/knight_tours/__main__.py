"""`python -m knight_tours` is the `knight-tours` command."""

import sys

from knight_tours.cli import main

if __name__ == "__main__":
    sys.exit(main())
