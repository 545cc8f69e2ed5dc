"""The curves of DXF entities as polylines in three dimensions."""

import math
from typing import Any, NamedTuple

import numpy as np
from ezdxf.math import OCS, Vec3, arc_angle_span_deg, ellipse_param_span
from ezdxf.path import from_hatch, make_path

from shapekin._base.types import Floats
from shapekin._io.support.curves import FLATNESS, POINTS_PER_TURN, check_finite
from shapekin._io.support.items import library_errors

CURVES = {"ARC", "CIRCLE", "ELLIPSE", "LINE", "LWPOLYLINE", "POLYLINE", "SPLINE"}
HATCHES = {"HATCH", "MPOLYGON"}
SOLIDS = {"SOLID", "TRACE"}

# The flag of a vertex that belongs to a smoothed polyline's control frame, and not to its curve.
CONTROL_VERTEX = 16
# A spline's bending is measured on this many chords between two knots. Fewer can miss an S-bend.
TRIAL_CHORDS = 4
# Points that stray from a plane by less than this share of their extent lie in it. Lower is upset
# by rounding; higher flattens a bent part.
PLANE_SHARE = 1e-4
# A bulge below this is a straight segment. Its arc's centre would be lost to rounding.
LEAST_BULGE = 1e-7
# An ellipse within this many radians of a full turn is whole. Lower fails on 6.283 for two pi.
FULL_TURN_TOLERANCE = 1e-3


class Curve(NamedTuple):
    points: Floats  # (n, 3)
    closed: bool


def least_points(entity: Any) -> int:
    """About how many points an entity's curves have at the least, without computing them."""
    kind = entity.dxftype()
    if kind in ("LWPOLYLINE", "POLYLINE"):
        return len(entity)
    if kind == "SPLINE":
        return int(max(entity.control_point_count(), entity.fit_point_count()))
    return POINTS_PER_TURN if kind == "CIRCLE" else 2


def curves_of(entity: Any) -> list[Curve]:
    """An entity's curves, in the coordinates of its block. A malformed entity is a ShapeError."""
    kind = entity.dxftype()
    # NaN and infinity are looked for once, in the result.
    with np.errstate(all="ignore"):
        if kind == "LINE":
            curves = [Curve(np.array([entity.dxf.start.xyz, entity.dxf.end.xyz]), False)]
        elif kind in ("ARC", "CIRCLE"):
            curves = [_arc(entity)]
        elif kind == "ELLIPSE":
            curves = [_ellipse(entity)]
        elif kind == "SPLINE":
            curves = [_spline(entity)]
        elif kind in CURVES:
            curves = [_polyline(entity)]
        else:
            curves = _boundaries(entity)
    for curve in curves:
        check_finite(curve.points)
    return [curve for curve in curves if len(curve.points)]


def plane_axes(points: Floats) -> Floats:
    """The (3, 2) matrix that shows a flat drawing face on, and any other from above."""
    spans = np.ptp(points, axis=0)
    if spans[2] > PLANE_SHARE * spans.max():
        offsets = points - points.mean(axis=0)
        normal = np.linalg.eigh(offsets.T @ offsets)[1][:, 0]
        if np.ptp(offsets @ normal) <= PLANE_SHARE * spans.max():
            # CAD programs look at a part from the right, from the front and from above.
            facing = math.copysign(1, (normal * [1, -1, 1])[np.abs(normal).argmax()])
            plane = OCS(Vec3(facing * normal))
            return np.array([plane.ux.xyz, plane.uy.xyz]).T
    return np.eye(3, 2)


def _in_space(entity: Any, points: Any, elevation: float) -> Floats:
    """Points of an entity's own plane, given as complex numbers, in the block's coordinates."""
    result = np.column_stack([points.real, points.imag, np.full(len(points), elevation)])
    if not entity.dxf.hasattr("extrusion") or entity.dxf.extrusion.is_null:
        return result
    with library_errors("its plane is not valid"):
        plane = entity.ocs()
    placed: Floats = result @ np.array([plane.ux.xyz, plane.uy.xyz, plane.uz.xyz])
    return placed


def _unit_arc(start: float, sweep: float) -> Any:
    """Complex points along the unit circle, with both ends. The angles are in radians."""
    chords = max(math.ceil(abs(sweep) / math.tau * POINTS_PER_TURN), 2)
    return np.exp(1j * (start + sweep / chords * np.arange(chords + 1)))


def _arc(entity: Any) -> Curve:
    start, degrees = 0.0, 360.0
    if entity.dxftype() == "ARC":
        check_finite([entity.dxf.start_angle, entity.dxf.end_angle])
        start = math.radians(entity.dxf.start_angle)
        degrees = arc_angle_span_deg(entity.dxf.start_angle, entity.dxf.end_angle)
    x, y, z = entity.dxf.center.xyz
    points = complex(x, y) + abs(entity.dxf.radius) * _unit_arc(start, math.radians(degrees))
    closed = degrees == 360
    return Curve(_in_space(entity, points[:-1] if closed else points, z), closed)


def _ellipse(entity: Any) -> Curve:
    check_finite([entity.dxf.start_param, entity.dxf.end_param])
    with library_errors("its axes are not valid"):
        axes = np.array([entity.dxf.major_axis.xyz, entity.minor_axis.xyz])
    sweep = ellipse_param_span(entity.dxf.start_param, entity.dxf.end_param)
    # A full turn that was written with few digits may be a little over, which is no short arc.
    closed = (
        abs(abs(entity.dxf.end_param - entity.dxf.start_param) - math.tau) < FULL_TURN_TOLERANCE
    )
    unit = _unit_arc(entity.dxf.start_param, math.tau if closed else sweep)
    points = np.column_stack([unit.real, unit.imag]) @ axes + entity.dxf.center.xyz
    return Curve(points[:-1] if closed else points, closed)


def _polyline(entity: Any) -> Curve:
    if entity.dxftype() == "LWPOLYLINE":
        rows = np.array(entity.get_points("xyb"), float).reshape(-1, 3)
        elevation = entity.dxf.elevation
    else:
        vertices = [one.dxf for one in entity.vertices if one.dxf.hasattr("location")]
        # A program that leaves out the smoothed curve shows the control frame.
        vertices = [one for one in vertices if not one.flags & CONTROL_VERTEX] or vertices
        if entity.is_3d_polyline:
            return Curve(np.array([one.location.xyz for one in vertices]), entity.is_closed)
        rows = np.array([(*one.location.xyz[:2], one.bulge) for one in vertices]).reshape(-1, 3)
        elevation = entity.dxf.elevation.z
    check_finite(rows)
    points = _with_bulges(rows[:, 0] + 1j * rows[:, 1], rows[:, 2], entity.is_closed)
    return Curve(_in_space(entity, points, elevation), bool(entity.is_closed))


def _with_bulges(corners: Any, bulges: Floats, closed: bool) -> Any:
    """A polyline's points. A bulge is the tangent of a quarter of the arc to the next corner."""
    pieces = []
    done = 0
    for index in np.flatnonzero(np.abs(bulges if closed else bulges[:-1]) > LEAST_BULGE).tolist():
        start, end = corners[index], corners[(index + 1) % len(corners)]
        arc = _unit_arc(0, 4 * math.atan(bulges[index])) - 1
        pieces += [corners[done : index + 1], start + (end - start) * arc[1:-1] / arc[-1]]
        done = index + 1
    return np.concatenate([*pieces, corners[done:]])


def _spline(entity: Any) -> Curve:
    """ezdxf would run a periodic spline past its ends, and leave one through fit points open."""
    from scipy.interpolate import BSpline, make_interp_spline

    if entity.closed and not entity.control_point_count() and entity.fit_point_count() > 2:
        fit = np.array(entity.fit_points)
        fit = fit[(fit != np.roll(fit, 1, axis=0)).any(axis=1)]
        fit = np.vstack([fit, fit[:1]])
        along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(fit, axis=0), axis=1))]
        weighted = np.column_stack([fit, np.ones(len(fit))])
        with library_errors("its fit points make no curve"):
            spline = make_interp_spline(along, weighted, bc_type="periodic")
    else:
        with library_errors("its points and knots make no curve"):
            tool = entity.construction_tool()
        controls = np.array([(*point.xyz, 1) for point in tool.control_points])
        weighted = controls * np.array(tool.weights() or [1])[:, None]
        with library_errors("its points and knots make no curve"):
            spline = BSpline(np.array(tool.knots()), weighted, tool.degree)
    return Curve(_flattened(spline), bool(entity.closed))


def _flattened(spline: Any) -> Floats:
    """The points along a spline whose fourth coordinate is the weight."""
    knots = np.unique(spline.t[spline.k : len(spline.t) - spline.k])

    def sampled(chords: Any) -> Floats:
        """The curve with the given numbers of chords between one knot and the next."""
        places = np.r_[0, np.cumsum(chords)]
        values = spline(np.interp(np.arange(places[-1] + 1), places, knots))
        points: Floats = values[:, :3] / values[:, 3:]
        return points

    trial = sampled(np.full(len(knots) - 1, 2 * TRIAL_CHORDS))
    check_finite(trial)
    sags = np.linalg.norm(trial[1::2] - (trial[:-1:2] + trial[2::2]) / 2, axis=1)
    tolerance = FLATNESS * np.linalg.norm(np.ptp(trial, axis=0)) or 1
    # A chord's distance from the curve falls with the square of its length.
    needed = TRIAL_CHORDS * np.sqrt(sags.reshape(-1, TRIAL_CHORDS).max(axis=1) / tolerance)
    return sampled(np.maximum(np.ceil(needed), 1).astype(int))


def _boundaries(entity: Any) -> list[Curve]:
    """The outlines of a hatch or a solid."""
    with library_errors("its boundary is not valid"):
        paths = list(from_hatch(entity)) if entity.dxftype() in HATCHES else [make_path(entity)]
    curves = []
    for path in (part for whole in paths for part in whole.sub_paths() if len(part)):
        controls = np.array([vertex.xyz for vertex in path.control_vertices()])
        check_finite(controls)
        tolerance = FLATNESS * float(np.linalg.norm(np.ptp(controls, axis=0))) or 1
        with library_errors("its boundary is not valid"):
            vertices = list(path.flattening(tolerance))
        curves.append(Curve(np.array([vertex.xyz for vertex in vertices]), True))
    return curves
