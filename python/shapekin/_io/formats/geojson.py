"""GeoJSON: one shape per feature."""

from typing import Any

from shapekin._io.support.geometry import contours_of
from shapekin._io.support.items import Items, ReadOptions, ShapeItem, parse_item
from shapekin._io.support.maps import System, could_be_degrees, lay_flat, named_system


def read_document(document: Any, options: ReadOptions) -> Items:
    if isinstance(document, list):
        document = {"features": document}
    features = document.get("features", [document])
    items = [parse_item(_id(feature), _feature, feature, options) for feature in features]

    crs = document.get("crs") or {}
    crs = crs if isinstance(crs, str) else _crs_name(crs.get("properties", {}))
    if options.geographic is not None:
        yield from lay_flat(items, System(options.geographic))
    elif crs:
        yield from lay_flat(items, named_system(crs))
    elif any(isinstance(item, ShapeItem) and "objectType" in item.metadata for item in items):
        for item in items:  # QuPath's annotations, in the pixels of a slide
            if isinstance(item, ShapeItem):
                item.y_axis = "down"
            yield item
    else:
        yield from lay_flat(items, System(could_be_degrees(items)))


def _crs_name(properties: dict[str, Any]) -> str | None:
    return f"EPSG:{properties['code']}" if "code" in properties else properties.get("name")


def _id(feature: Any) -> object:
    return feature.get("id") if isinstance(feature, dict) else None


def _feature(feature: dict[str, Any], options: ReadOptions) -> ShapeItem | str:
    is_feature = "geometry" in feature or feature["type"] == "Feature"
    found = contours_of(feature.get("geometry") if is_feature else feature, options.closed)
    if isinstance(found, ShapeItem):
        found.metadata = {"id": feature["id"]} if "id" in feature else {}
        found.metadata |= feature.get("properties") or {}
    return found
