"""Features on the Earth, laid flat without distortion."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Points
from shapekin._base.units import METRES_PER_UNIT
from shapekin._io.support.chain import chain
from shapekin._io.support.curves import steps
from shapekin._io.support.items import BrokenItem, Item, Items, ShapeItem

# The WGS 84 ellipsoid.
EQUATOR_METRES = 6_378_137.0
ECCENTRICITY_SQUARED = 0.00669437999014

# Edges are straight in degrees, so longer ones than this are divided before they are projected.
LONGEST_EDGE_DEGREES = 1.0
# A point this close to the antimeridian or a pole lies on it.
SEAM_DEGREES = 1e-4


class System(NamedTuple):
    """What a file's coordinates mean."""

    geographic: bool
    units: str | None = None
    to_degrees: Callable[[Points], Points] = np.asarray


def named_system(name: str) -> System:
    if name.upper().endswith(("CRS84", ":4326", "/4326")):
        return System(True)
    import pyproj

    crs = pyproj.CRS(name)
    projection = crs.coordinate_operation.method_name if crs.coordinate_operation else ""
    if "Mercator" in projection and not ("Transverse" in projection or "Oblique" in projection):
        # Its metres are true only at the equator.
        inverse = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
        return System(True, to_degrees=lambda points: np.column_stack(inverse.transform(*points.T)))
    factor = crs.axis_info[0].unit_conversion_factor
    if crs.is_geographic:
        return System(True, to_degrees=lambda points: points * np.degrees(factor))
    fits = (unit for unit, metres in METRES_PER_UNIT.items() if abs(metres / factor - 1) < 1e-4)
    return System(False, next(fits, None) if crs.is_projected else None)


def could_be_degrees(items: Iterable[Item]) -> bool:
    found = (item for item in items if isinstance(item, ShapeItem))
    return all(_in_range(points) for item in found for points in item.contours)


def _in_range(points: Points) -> bool:
    return bool((np.abs(points) <= (360.01, 90.01)).all())


def lay_flat(items: Iterable[Item], system: System) -> Items:
    for item in items:
        if isinstance(item, ShapeItem):
            item.y_axis, item.units = "up", "m" if system.geographic else system.units
            if system.geographic:
                curves = [system.to_degrees(points) for points in item.contours]
                try:
                    item.contours = project(curves, item.closed)
                except ShapeError as error:
                    item = BrokenItem(item.id, str(error))
        yield item


def project(curves: Sequence[Points], closed: bool) -> list[Points]:
    """Longitude and latitude as metres east and north of the shape's own centre.

    Each point keeps its bearing and its straight-line distance from the centre, which on a sphere
    is Lambert's equal-area projection. No meridian or pole is special.
    """
    if not all(map(_in_range, curves)):
        raise ShapeError(
            "its coordinates are not longitude and latitude. Pass ", Option("geographic", False)
        )
    if closed:
        curves = _heal_seam([_ring(points) for points in curves])
    normals = [_normal(_divided(points)) for points in curves]
    up = sum(np.linalg.norm(np.diff(n, axis=0), axis=1) @ (n[1:] + n[:-1]) for n in normals)
    up = up / np.linalg.norm(up) if np.any(up) else normals[0][0]
    longitude = np.arctan2(up[1], up[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    north = np.array([-up[2] * east[1], up[2] * east[0], np.hypot(up[0], up[1])])
    centre, flat = _position(up), []
    for normal in normals:
        offsets = _position(normal) - centre
        points = offsets @ np.array([east, north]).T
        level = np.maximum(np.hypot(*points.T), 1e-9)
        flat.append(points * (np.linalg.norm(offsets, axis=1) / level)[:, None])
    return flat


def _ring(points: Points) -> Points:
    return points if (points[0] == points[-1]).all() else np.vstack([points, points[:1]])


def _normal(degrees: Points) -> np.ndarray:
    longitude, latitude = np.radians(degrees).T
    across = np.cos(latitude)
    return np.array([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)]).T


def _position(normal: np.ndarray) -> np.ndarray:
    radius = EQUATOR_METRES / np.sqrt(1 - ECCENTRICITY_SQUARED * normal[..., 2:] ** 2)
    position: np.ndarray = radius * normal * (1, 1, 1 - ECCENTRICITY_SQUARED)
    return position


def _divided(points: Points) -> Points:
    if len(points) < 2 or steps(points).max() <= LONGEST_EDGE_DEGREES:
        return points
    points = np.c_[np.unwrap(points[:, 0], period=360), points[:, 1]]
    counts = np.ceil(steps(points) / LONGEST_EDGE_DEGREES).clip(1)
    at = np.r_[0, np.cumsum(counts)]
    return np.column_stack([np.interp(np.arange(at[-1] + 1), at, axis) for axis in points.T])


def _heal_seam(rings: list[Points]) -> list[Points]:
    """Join again what a flat map cut apart along the antimeridian or at a pole."""
    whole, pieces = [], []
    for ring in rings:
        on_seam = np.abs(np.abs(ring) - (180, 90)).min(axis=1) < SEAM_DEGREES
        cuts = np.flatnonzero(on_seam[1:] & on_seam[:-1]) + 1
        if len(cuts):
            pieces += [piece for piece in np.split(ring, cuts) if len(piece) > 1]
        else:
            whole.append(ring)
    if not pieces:
        return rings
    pieces = [np.c_[piece[:, 0] % 360, piece[:, 1]] for piece in pieces]
    healed = chain(pieces, max_gap=2 * SEAM_DEGREES)
    if not all(part.closed for part in healed):
        return rings
    return whole + [_ring(part.points) for part in healed]
