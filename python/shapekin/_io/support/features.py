"""The features of a map, whatever its format, and the shapes that they make."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import shapely

from shapekin._base.types import Metadata, Points
from shapekin._io.support.chain import chain
from shapekin._io.support.crs import CoordinateSystem
from shapekin._io.support.curves import ends_meet, is_straight
from shapekin._io.support.items import BrokenItem, Item, Items, OtherItem, ShapeItem
from shapekin._io.support.maps import could_be_degrees, lay_flat
from shapekin._io.support.regions import region_rings


@dataclass(slots=True)
class Feature:
    """One geometry, taken apart, with what the map says about it."""

    polygons: list[list[Points]] = field(default_factory=list)  # each an outline, then its holes
    lines: list[Points] = field(default_factory=list)
    has_points: bool = False
    id: str | None = None
    metadata: Metadata = field(default_factory=dict)

    def contours(self) -> list[Points]:
        return [ring for polygon in self.polygons for ring in polygon] + self.lines


# A feature, or the reason why a record of the map gives none.
Record: TypeAlias = Feature | OtherItem | BrokenItem


def fit_degrees(records: Iterable[Record]) -> bool:
    """Whether all the coordinates could be longitude and latitude."""
    features = (record for record in records if isinstance(record, Feature))
    return could_be_degrees(points for feature in features for points in feature.contours())


def map_items(records: Iterable[Record], system: CoordinateSystem, closed: bool | None) -> Items:
    """A map's shapes, laid flat, and then a note on whatever they leave out."""
    return lay_flat(feature_items(records, closed, geographic=system.geographic), system)


def feature_items(
    records: Iterable[Record], closed: bool | None, *, geographic: bool = False
) -> Iterator[Item]:
    """An item for each record, in its own coordinates, and then a note on what they leave out."""
    mixed = 0
    for record in records:
        item = item_of(record, closed, geographic=geographic)
        if isinstance(record, Feature) and isinstance(item, ShapeItem):
            mixed += record.has_points or bool(record.polygons and record.lines)
        yield item
    if mixed:
        yield OtherItem(
            "parts",
            f"in {mixed:,} of its features, points or lines beside the main geometry were left out",
        )


def item_of(record: Record, closed: bool | None = None, *, geographic: bool = False) -> Item:
    """A feature's polygons or, if it has none, its lines. `closed` concerns only lines."""
    if not isinstance(record, Feature):
        return record
    if record.polygons:
        rings = _region(record.polygons, geographic)
        if not rings:
            return OtherItem(record.id, "its polygon encloses no area")
        return ShapeItem(rings, True, record.id, record.metadata)
    if record.lines:
        lines = [points for points in record.lines if (points != points[0]).any()]
        if not lines:
            return OtherItem(record.id, "its line has no length")
        if len(lines) > 1:
            lines = [part.points for part in chain(lines, max_gap=0)]
        if closed is None:
            closed = all(ends_meet(points) and _encloses_area(points) for points in lines)
        return ShapeItem(lines, closed, record.id, record.metadata)
    if record.has_points:
        return OtherItem(record.id, "it is a point, not an outline")
    return OtherItem(record.id, "its geometry is empty or missing")


def _region(polygons: list[list[Points]], geographic: bool) -> list[Points]:
    """The rings of a feature's polygons, of which any that overlap become one."""
    rings = [ring for polygon in polygons for ring in polygon]
    # A ring that steps across the antimeridian seems to span the map and overlap the others.
    if len(rings) == 1 or (geographic and any(map(_steps_across_antimeridian, rings))):
        return [ring for ring in rings if _encloses_area(ring)]
    if all(len(ring) > 3 for ring in rings):
        pieces = [shapely.Polygon(outline, holes) for outline, *holes in polygons]
        if shapely.is_valid(shapely.multipolygons(pieces)):
            return [ring for ring in rings if _encloses_area(ring)]
    return region_rings(polygons)


def _steps_across_antimeridian(ring: Points) -> bool:
    widths = np.abs(np.diff(ring[:, 0]))
    return bool(((widths > 180) & (widths < 360)).any())


def _encloses_area(ring: Points) -> bool:
    return len(ring) > 2 and not is_straight(ring)
