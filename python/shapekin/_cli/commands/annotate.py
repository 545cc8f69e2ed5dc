"""`shapekin annotate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shapekin._cli.inputs import open_database
from shapekin._cli.messages import say
from shapekin._cli.options import Database, Encoding, check_encoding, given
from shapekin._cli.output import Json
from shapekin._render.table import json_text
from shapekin._render.text import counted, first_few

MAX_UNMATCHED_SHOWN = 10


def annotate(
    database: Database,
    table: Annotated[Path, Argument(metavar="TABLE", help="A CSV file, with a header.")],
    on: Annotated[
        str | None,
        Option(help='The column of keys or file names; "key" or the first.', metavar="COLUMN"),
    ] = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Add the facts in a spreadsheet to the stored shapes' metadata.

    Each row names a key, or a file with or without its suffix.

    \b
    Examples:
      shapekin annotate leaves.shapes specimens.csv
      shapekin annotate leaves.shapes specimens.csv --on photo
    """
    check_encoding(encoding)
    with open_database(database) as db:
        annotated = db.annotate(table, **given(on=on, encoding=encoding))
    unmatched = first_few([repr(name) for name in annotated.unmatched], MAX_UNMATCHED_SHOWN)
    if annotated.unmatched and not annotated.keys:
        raise ValueError(
            f"no row of {table} names a stored key or file: {unmatched}. "
            "Choose the column that does with --on"
        )
    if json:
        print(json_text({"keys": annotated.keys, "unmatched": annotated.unmatched}))
        return
    if annotated.unmatched:
        say(f"{counted(len(annotated.unmatched), 'row')} fitted no shape: {unmatched}")
    print(f"{counted(len(annotated.keys), 'shape')} annotated.")
