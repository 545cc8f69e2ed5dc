"""GeoJSON: one shape per feature."""

from typing import Any

from shapekin._base.errors import ShapeError
from shapekin._io.support.crs import named_system, stated_system
from shapekin._io.support.features import Feature, Record, feature_items, fit_degrees, map_items
from shapekin._io.support.geometry import geojson_feature
from shapekin._io.support.items import BrokenItem, Items, ShapeItem
from shapekin._io.support.options import ReadOptions


def read_document(document: Any, options: ReadOptions) -> Items:
    if isinstance(document, list):
        document = {"features": document}
    records = [_record(feature) for feature in document.get("features", [document])]
    crs = document.get("crs") or {}
    crs = crs if isinstance(crs, str) else _crs_name(crs.get("properties", {}))
    if options.geographic is not None:
        system = stated_system(options.geographic)
    elif crs:
        system = named_system(crs)
    elif any(isinstance(item, Feature) and "objectType" in item.metadata for item in records):
        for item in feature_items(records, options.closed):
            if isinstance(item, ShapeItem):
                item.y_axis = "down"
            yield item
        return
    else:
        system = stated_system(fit_degrees(records))
    yield from map_items(records, system, options.closed)


def _crs_name(properties: dict[str, Any]) -> str | None:
    return f"EPSG:{properties['code']}" if "code" in properties else properties.get("name")


def _record(value: Any) -> Record:
    id = value.get("id") if isinstance(value, dict) else None
    name = None if id in (None, "") else str(id)
    try:
        feature = geojson_feature(value)
    except ShapeError as error:
        return BrokenItem(name, error.message)
    feature.id = name
    if id is not None:
        feature.metadata = {"id": id} | feature.metadata
    return feature
