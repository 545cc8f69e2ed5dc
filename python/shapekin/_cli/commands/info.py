"""`shapekin info`."""

from shapekin._cli import summaries
from shapekin._cli.inputs import open_database
from shapekin._cli.options import Database
from shapekin._cli.output import Csv, Json, OutputFlags, with_metadata
from shapekin._render.table import Table


def info(database: Database, json: Json = False, csv: Csv = None) -> None:
    """Count the shapes, and list their metadata.

    \b
    Examples:
      shapekin info leaves.shapes
      shapekin info leaves.shapes --csv every-shape.csv
    """
    output = OutputFlags(json, csv)
    output.check(database)
    with open_database(database) as db:
        facts = db.info()
        output.show(
            lambda: with_metadata(Table(["key"], [[key] for key in db]), db),
            lambda: summaries.print_info(facts),
            lambda: facts,
        )
