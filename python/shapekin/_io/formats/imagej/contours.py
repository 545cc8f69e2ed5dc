"""The contours of each kind of ImageJ ROI, measured from the picture's corner."""

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from shapekin._base.errors import ShapeError
from shapekin._base.polylines import steps
from shapekin._base.types import Points
from shapekin._io.support.curves import as_points, bezier, ellipse, from_complex
from shapekin._io.support.masks import PIXEL_CENTRE, check_mask_size, trace_pixels
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.text import check_point_count

LINE_TYPES = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)

# A composite ROI is a path of Java's: each step is one of these codes, and then its points.
MOVE_TO = 0
LINE_TO = 1
QUADRATIC_TO = 2
CUBIC_TO = 3
CLOSE = 4
POINTS_OF_STEP = {MOVE_TO: 1, LINE_TO: 1, QUADRATIC_TO: 2, CUBIC_TO: 3, CLOSE: 0}

# The points on a fitted spline for each knot. Fewer show as corners; more only cost points.
POINTS_PER_KNOT = 16

# An outline along the edges of pixels was traced from a mask if it has more corners than this.
# Lower rounds the corners of a drawn cross or comb; higher leaves the steps on small particles.
STAIRCASE_CORNERS = 24
# Half the edges of such an outline are at most this many pixels long. Lower leaves the steps on
# gentle slopes; higher smooths a drawing that was made of rectangles.
STAIRCASE_EDGE = 2


def contours_of(roi: ImagejRoi) -> list[Points]:
    if roi.multi_coordinates is not None:
        size = max(roi.right - roi.left, roi.bottom - roi.top)
        return _composite(roi.multi_coordinates, size)
    if roi.roitype in (ROI_TYPE.RECT, ROI_TYPE.OVAL):
        return [_rectangle_or_oval(roi)]
    points = as_points(_widened(np.asarray(roi.coordinates())))
    if roi.options & ROI_OPTIONS.SPLINE_FIT:
        points = _spline(points, closed=roi.roitype not in LINE_TYPES)
    return [points]


def _widened(numbers: np.ndarray) -> np.ndarray:
    """Numbers as float64. A damaged file's NaN is refused later, and needs no warning here."""
    with np.errstate(invalid="ignore"):
        return numbers.astype(np.float64)


def _rectangle_or_oval(roi: ImagejRoi) -> Points:
    if roi.widthd:
        corner, size = as_points([[roi.xd, roi.yd], [roi.widthd, roi.heightd]])
    else:
        corner = np.array([roi.left, roi.top], float)
        size = [roi.right, roi.bottom] - corner
    radii = size / 2
    if roi.roitype == ROI_TYPE.OVAL:
        return ellipse(corner + radii, radii)
    # The corners are in the order in which `ellipse` passes them.
    corners: Points = corner + size * np.array([[1, 1], [0, 1], [0, 0], [1, 0]])
    if roi.rounded_rect_arc_size <= 0:
        return corners
    radii = np.minimum(radii, roi.rounded_rect_arc_size / 2)
    centres = corners - np.sign(corners - corners.mean(axis=0)) * radii
    quarters = ellipse((0, 0), radii).reshape(4, -1, 2)
    # Each quarter ends where the next one starts.
    quarters = np.concatenate([quarters, np.roll(quarters[:, :1], -1, axis=0)], axis=1)
    return as_points((quarters + centres[:, None]).reshape(-1, 2))


def _composite(numbers: np.ndarray, size: float) -> list[Points]:
    """roifile reads only straight steps, and a composite made from ovals has curved ones."""
    if not np.isfinite(numbers).all():
        raise ShapeError("its path holds NaN or infinity")
    path = numbers.tolist()
    contours: list[list[complex]] = []
    curve_points = 0
    position = 0
    while position < len(path):
        step = path[position]
        is_known = step in POINTS_OF_STEP and (step == MOVE_TO or contours)
        end = position + 1 + 2 * POINTS_OF_STEP.get(step, 0)
        if not is_known or end > len(path):
            raise ShapeError("its path is damaged")
        points = [complex(path[index], path[index + 1]) for index in range(position + 1, end, 2)]
        position = end
        if step == MOVE_TO:
            contours.append([])
        elif step in (QUADRATIC_TO, CUBIC_TO):
            points = bezier([contours[-1][-1], *points], size)
            curve_points += len(points)
            check_point_count(curve_points)
        contours[-1] += points
    return [from_complex(contour) for contour in contours]


def _spline(knots: Points, closed: bool) -> Points:
    """The file holds only the knots. ImageJ spaces them by the square root of their distance."""
    from scipy.interpolate import CubicSpline

    check_point_count(POINTS_PER_KNOT * len(knots))
    if len(knots) < 3:
        return knots
    path = np.vstack([knots, knots[:1]]) if closed else knots
    along = np.r_[0, np.cumsum(np.sqrt(steps(path)))]
    # A knot that was clicked twice counts once.
    is_new = np.r_[True, np.diff(along) > 0]
    path, along = path[is_new], along[is_new]
    if len(path) < 3:
        return knots
    if closed:
        path[-1] = path[0]
    spline = CubicSpline(along, path, bc_type="periodic" if closed else "natural")
    places = np.linspace(0, along[-1], POINTS_PER_KNOT * len(path), endpoint=not closed)
    return as_points(spline(places))


def is_staircase(rings: list[Points]) -> bool:
    """Whether the rings follow the edges of pixels, as the wand and Analyze Particles draw them."""
    if sum(map(len, rings)) <= STAIRCASE_CORNERS or any((ring % 1).any() for ring in rings):
        return False
    edges = _edges(rings)
    if edges.all(axis=1).any():
        return False
    return bool(np.median(np.abs(edges).sum(axis=1)) <= STAIRCASE_EDGE)


def trace_staircase(rings: list[Points], options: ReadOptions) -> list[Points]:
    """The smooth rings of the mask that a staircase encloses."""
    vertices = np.concatenate(rings)
    corner = vertices.min(axis=0)
    width, height = vertices.max(axis=0) - corner
    check_mask_size(height, width)
    x, y = (vertices - corner).astype(np.int64).T
    next_y = y + _edges(rings)[:, 1].astype(np.int64)
    # Each end of a vertical edge switches all the pixels below and to the right of it.
    mask = np.zeros((y.max() + 1, x.max() + 1), bool)
    np.logical_xor.at(mask, (np.r_[y, next_y], np.r_[x, x]), True)
    for axis in (0, 1):
        np.logical_xor.accumulate(mask, axis=axis, out=mask)
    return [ring + corner + PIXEL_CENTRE for ring in trace_pixels(mask[:-1, :-1], options)]


def _edges(rings: list[Points]) -> Points:
    return np.concatenate([np.diff(ring, axis=0, append=ring[:1]) for ring in rings])
