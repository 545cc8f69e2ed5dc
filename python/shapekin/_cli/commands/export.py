"""`shapekin export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from shapekin import ShapeError, write
from shapekin._base.metadata import SOURCE_FIELD
from shapekin._cli.inputs import open_database
from shapekin._cli.options import Database, WhereFlag, where_of
from shapekin._cli.output import Json, check_target
from shapekin._render.table import json_text
from shapekin._render.text import counted, printable


def export(
    database: Database,
    file: Annotated[
        Path, Argument(metavar="FILE", help="A .csv, .tps, .geojson, .svg, .dxf or ImageJ .zip.")
    ],
    where: WhereFlag = None,
    json: Json = False,
) -> None:
    """Write the stored shapes to a file for other programs.

    \b
    Examples:
      shapekin export lakes.shapes lakes.geojson
      shapekin export leaves.shapes oaks.tps --where species=oak
    """
    check_target(file, [database])
    with open_database(database) as db:
        if file.exists() and db.shapes(where={SOURCE_FIELD: str(file.resolve())}):
            raise ValueError(
                f"shapes were added from {file}, which would be lost. Name another file"
            )
        shapes = db.shapes(where=where_of(where))
    if not shapes:
        raise ShapeError("no stored shape passes --where" if where else "the database is empty")
    write(file, shapes)
    if json:
        print(json_text({"file": str(file), "shapes": len(shapes)}))
    else:
        print(f"{counted(len(shapes), 'shape')} written to {printable(str(file))}.")
