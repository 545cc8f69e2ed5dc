"""Pandas and GeoPandas frames as shapes and as metadata."""

import datetime
import decimal
import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from shapekin._base.errors import InputError, ShapeError
from shapekin._base.types import Metadata
from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.items import OtherItem, ShapeItem
from shapekin._shape.shape import Shape

# The rows that are converted together. More take more memory, and fewer spend the time in pandas.
ROWS_AT_ONCE = 8192


class RowError(ShapeError):
    """A row of a frame that gives no shape."""

    key: str
    # Whether the row is sound but holds no outline, such as a point. A file's would be skipped.
    is_routine: bool


def is_geo_frame(value: object) -> bool:
    """Whether the value is a GeoDataFrame or a GeoSeries. There is none before their import."""
    geopandas = sys.modules.get("geopandas")
    return geopandas is not None and isinstance(value, geopandas.GeoDataFrame | geopandas.GeoSeries)


def shapes_of_frame(frame: Any) -> Iterator[Shape | ShapeError]:
    """A shape or a `RowError` for each row of a GeoDataFrame or GeoSeries, keyed by its index.

    The CRS is honoured as a file's is. Without one, the coordinates are taken as they are.
    """
    from shapekin._io.support.crs import named_system
    from shapekin._io.support.features import item_of
    from shapekin._io.support.geometry import shapely_features
    from shapekin._io.support.maps import lay_flat

    if frame.ndim == 2 and _geometry_column(frame) is None:
        raise ShapeError("the GeoDataFrame has no active geometry column. Call its set_geometry()")
    system = None if frame.crs is None else named_system(frame.crs.to_string())
    geographic = system is not None and system.geographic
    geometries = np.asarray(frame.geometry.array, object)
    keys = _labels(frame.index)
    records = records_of(frame) if frame.ndim == 2 else [{} for _ in keys]
    for start in range(0, len(keys), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        features = shapely_features(geometries[rows], keys[rows], records[rows])
        items = (item_of(feature, geographic=geographic) for feature in features)
        flat_items = items if system is None else lay_flat(items, system)
        for key, item in zip(keys[rows], flat_items, strict=True):
            if isinstance(item, ShapeItem):
                yield _shape(key, item)
            else:
                yield _row_error(key, item.reason, is_routine=isinstance(item, OtherItem))


def only_shape_of_frame(frame: Any) -> Shape:
    if len(frame) != 1:
        raise ShapeError(
            f"the frame has {len(frame)} rows, and one shape was expected. "
            "Choose one, as in frame.iloc[[0]]"
        )
    (shape,) = shapes_of_frame(frame)
    if isinstance(shape, ShapeError):
        raise shape
    return shape


def _shape(key: str, item: ShapeItem) -> Shape | RowError:
    try:
        packed = Shape.from_contours(item.contours, item.closed)._packed
    except ShapeError as error:
        return _row_error(key, error.message, is_routine=False)
    return Shape._restore(packed, key, item.metadata, item.y_axis, item.units, item.georeference)


def _row_error(key: str, reason: str, *, is_routine: bool) -> RowError:
    error = RowError(f"the row {key!r} is not a shape: ", reason)
    error.key = key
    error.is_routine = is_routine
    return error


def records_of(frame: Any) -> list[Metadata]:
    """Each row of a DataFrame in JSON's types, without its missing values and its geometry."""
    names = _labels(frame.columns)
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the frame has {count} columns named {name!r}. Rename them")
    records: list[Metadata] = [{} for _ in range(len(frame))]
    geometry = _geometry_column(frame)
    for name, (label, column) in zip(names, frame.items(), strict=True):
        if geometry is None or label != geometry:
            for record, value in zip(records, _json_values(column), strict=True):
                if value is not None:
                    record[name] = value
    return records


def _geometry_column(frame: Any) -> Any:
    """The label of a GeoDataFrame's active geometry, or None."""
    if not is_geo_frame(frame):
        return None
    try:
        return frame.geometry.name
    except AttributeError:
        return None


def _labels(index: Any) -> list[str]:
    """An index as text. Several levels are joined by full stops, as several id columns are."""
    levels = [_json_values(index.get_level_values(n).to_series()) for n in range(index.nlevels)]
    if len(levels) == 1:
        return [str(label) for label in levels[0]]
    return [
        ".".join(str(part) for part in parts if part != "") for parts in zip(*levels, strict=True)
    ]


def _json_values(column: Any) -> list[Any]:
    """A Series in JSON's types, with None for each missing value."""
    kind = column.dtype.kind
    if kind in "biu" and not column.hasnans:
        return list(column.tolist())
    if kind == "f":
        numbers = column.to_numpy(na_value=np.nan)
        if numbers.dtype in (np.float16, np.float32):
            # By way of text, a float32 of 0.1 stays 0.1 and does not become 0.10000000149.
            numbers = numbers.astype(str)
        return [x if math.isfinite(x) else None for x in numbers.astype(np.float64).tolist()]
    # Pandas has no type for dates alone, and keeps them as times at midnight.
    if kind == "M" and column.dt.tz is None and column.dt.normalize().equals(column):
        column = column.dt.date
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else _json_value(value) for value, is_missing in cells]


def _json_value(value: Any) -> Any:
    if type(value) is str and value.isascii():
        return value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, decimal.Decimal):
        return coerced_json(float(value))
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_json_value(member) for member in value]
    if isinstance(value, Mapping):
        return {coerced_json(str(name)): _json_value(member) for name, member in value.items()}
    return coerced_json(value)
