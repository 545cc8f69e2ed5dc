"""The `shapekin` command. Each command imports only what it needs, so that a search starts fast."""

import io
import sys
from collections.abc import Sequence

from typer import TyperException

from shapekin import DatabaseError
from shapekin._cli.app import app
from shapekin._cli.messages import explain, say


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    wants_help = not (sys.argv[1:] if arguments is None else arguments)
    try:
        return app(["--help"] if wants_help else arguments, "shapekin", standalone_mode=False) or 0
    except TyperException as error:
        say(f"error: {error.format_message().rstrip('.')}. See --help")
        return error.exit_code
    except (DatabaseError, MemoryError, OSError, ValueError) as error:
        say(f"error: {explain(error)}")
        return 1
