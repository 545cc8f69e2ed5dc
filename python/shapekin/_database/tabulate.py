"""The stored shapes as a table, with their metadata and measurements."""

from typing import TYPE_CHECKING

from shapekin._base.filters import Where
from shapekin._render.table import Table
from shapekin._shape.measurements import measure
from shapekin._store.snapshot import Snapshot

if TYPE_CHECKING:
    from pandas import DataFrame


def shapes_frame(snapshot: Snapshot, where: Where) -> "DataFrame":
    table = Table(["key", "units", *measure([])], [])
    for shapes in snapshot.passing(where):
        keys, units = [shape.key for shape in shapes], [shape.units for shape in shapes]
        measures = [values.tolist() for values in measure(shapes).values()]
        table.rows += zip(keys, units, *measures, strict=True)
        table.metadata += [shape.metadata for shape in shapes]
    frame = table.to_frame()
    names = list(frame.columns)
    own = len(table.columns)
    return frame[["key", *names[own:], *names[1:own]]]
