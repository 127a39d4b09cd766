"""`python -m dtviz` runs the `dtviz` command."""

import sys

from dtviz.cli import main

if __name__ == "__main__":
    sys.exit(main())
