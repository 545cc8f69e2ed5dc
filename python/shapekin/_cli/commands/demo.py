"""`shapekin demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from shapekin._cli.output import Html, OutputFlags


def demo(
    folder: Annotated[
        Path, Option(help="Where to put the pictures and the report.", metavar="DIR")
    ] = Path("shapekin-demo"),
    html: Html = None,
) -> None:
    """Search letters from several fonts, and write a report.

    \b
    Examples:
      shapekin demo
    """
    from shapekin._cli.letters import run_demo

    OutputFlags(html=html).check()
    run_demo(folder, html or folder / "report.html")
