"""`python -m shapekin` is the `shapekin` command."""

import sys

from shapekin._cli import main

if __name__ == "__main__":
    sys.exit(main())
