"""The chord projection, which lays a feature flat about its own centre, and its inverse.

Each point keeps its bearing and its straight-line distance from the centre. On a sphere, that is
Lambert's azimuthal equal-area projection. No meridian or pole is special.

The functions work on the points of many features at once, since a map may hold a million small
ones. A *normal* is the unit vector that points straight up at a place.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shapekin._base.types import Floats, Integers, Points

# A centre is rounded to this many decimals of a degree, about a centimetre, so that it is short to
# write down. With fewer, a small feature would lie far from its own origin.
CENTRE_DECIMALS = 7
# Each step of the inverse gains at least two digits, except next to the centre's antipode.
INVERSE_STEPS = 8


class Ellipsoid(NamedTuple):
    equatorial_radius: float  # in metres
    polar_radius: float

    @property
    def radii(self) -> Floats:
        return np.array([self.equatorial_radius, self.equatorial_radius, self.polar_radius])


WGS84 = Ellipsoid(equatorial_radius=6_378_137.0, polar_radius=6_356_752.314245179)


class Projected(NamedTuple):
    points: Points  # metres east and north of each feature's centre
    centres: Points  # the longitude and latitude of each feature's centre


def project(features: Sequence[Sequence[Points]], ellipsoid: Ellipsoid) -> Projected:
    """The points of all the features' contours in one array, from longitude and latitude."""
    contours = [points for feature in features for points in feature]
    counts = np.array([sum(map(len, feature)) for feature in features])
    normals = _normals(np.concatenate(contours))
    centres = _centres(normals, np.cumsum([len(points) for points in contours]), counts)

    axes = _local_axes(centres)
    origins = _positions(axes.up, ellipsoid)
    chords = _positions(normals, ellipsoid) - np.repeat(origins, counts, axis=0)
    east = _dot(chords, np.repeat(axes.east, counts, axis=0))
    north = _dot(chords, np.repeat(axes.north, counts, axis=0))
    level_squared = east * east + north * north
    stretch = np.sqrt(_dot(chords, chords) / np.where(level_squared > 0, level_squared, 1))
    return Projected(np.column_stack([east * stretch, north * stretch]), centres)


def unproject(points: Points, centres: Points, ellipsoid: Ellipsoid) -> Points:
    """Longitude and latitude, from projected points and the centre of each."""
    axes = _local_axes(centres)
    origins = _positions(axes.up, ellipsoid)
    lengths = np.hypot(*points.T)
    bearings = points / np.where(lengths > 0, lengths, 1)[:, None]
    level = bearings[:, :1] * axes.east + bearings[:, 1:] * axes.north

    # A chord dips below the level by the angle at which its end lies on the ellipsoid. That angle
    # depends only slightly on the chord's direction, so it is found by iteration.
    weights = ellipsoid.radii**-2
    slopes = 2 * _dot(origins * weights, axes.up)
    directions = level
    for _ in range(INVERSE_STEPS):
        dip_sines = np.minimum(lengths * (directions**2 @ weights) / slopes, 1)[:, None]
        directions = np.sqrt(1 - dip_sines**2) * level - dip_sines * axes.up
    return _degrees((origins + lengths[:, None] * directions) * weights)


class _Axes(NamedTuple):
    east: Floats
    north: Floats
    up: Floats


def _local_axes(places: Points) -> _Axes:
    up = _normals(places)
    longitudes = np.radians(places[:, 0])
    east = np.column_stack([-np.sin(longitudes), np.cos(longitudes), np.zeros(len(places))])
    return _Axes(east, np.cross(up, east), up)


def _centres(normals: Floats, contour_ends: Integers, counts: Integers) -> Points:
    """The mean place along each feature's edges, which extra vertices on an edge do not move."""
    following = np.roll(normals, -1, axis=0)
    edges = following - normals
    lengths = np.sqrt(_dot(edges, edges))
    lengths[contour_ends - 1] = 0
    sums = np.add.reduceat(lengths[:, None] * (normals + following), np.cumsum(counts) - counts)
    return _degrees(sums).round(CENTRE_DECIMALS)


def _normals(degrees: Points) -> Floats:
    longitudes, latitudes = np.radians(degrees).T
    across = np.cos(latitudes)
    return np.column_stack(
        [across * np.cos(longitudes), across * np.sin(longitudes), np.sin(latitudes)]
    )


def _degrees(normals: Floats) -> Points:
    """Longitude and latitude, from normals of any length."""
    x, y, z = normals.T
    places: Points = np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))
    return places


def _positions(normals: Floats, ellipsoid: Ellipsoid) -> Floats:
    """Metres from the centre of the ellipsoid."""
    stretched = normals * ellipsoid.radii**2
    positions: Floats = stretched / np.sqrt(_dot(stretched, normals))[:, None]
    return positions


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", a, b)
    return products
