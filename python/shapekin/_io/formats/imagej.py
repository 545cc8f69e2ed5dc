"""ImageJ regions of interest: one .roi file, or the RoiSet.zip of the ROI manager."""

from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from shapekin._base.errors import ShapeError
from shapekin._base.types import Metadata, Points
from shapekin._io.support.curves import as_points, bezier, ellipse, from_complex, steps, with_area
from shapekin._io.support.items import Items, OtherItem, ReadOptions, ShapeItem, parse_item
from shapekin._tracing.pixels import check_size
from shapekin._tracing.silhouettes import trace_region

OPEN = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
MARKS = (ROI_TYPE.POINT, ROI_TYPE.ANGLE, ROI_TYPE.NOROI)
OVERLAYS = (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.ARROW, ROI_SUBTYPE.IMAGE)

# The steps of a composite's path, which are Java's, and the points that each takes.
MOVE, CLOSE = 0, 4
POINTS_OF_STEP = {MOVE: 1, 1: 1, 2: 2, 3: 3, CLOSE: 0}

# A region of 20,000,000 points is smaller than this.
MAX_ROI_BYTES = 1 << 28
# An outline along pixel edges is a traced mask if it has more corners than a drawn one would.
STAIRCASE_CORNERS = 24


def read(path: Path, options: ReadOptions) -> Items:
    yield parse_item(None, _region, path.read_bytes(), options)


def read_archive(archive: ZipFile, names: list[str], options: ReadOptions) -> Items:
    for name in names:
        member = PurePosixPath(name)
        if member.suffix.lower() == ".roi":
            yield parse_item(member.with_suffix(""), _member, archive, name, options)
        else:
            yield OtherItem(name, "it is not an ImageJ region")


def _member(archive: ZipFile, name: str, options: ReadOptions) -> ShapeItem | str:
    if archive.getinfo(name).file_size > MAX_ROI_BYTES:
        raise ShapeError(f"it unpacks to more than the limit of {MAX_ROI_BYTES:,} bytes")
    return _region(archive.read(name), options)


def _region(data: bytes, options: ReadOptions) -> ShapeItem | str:
    if not data.startswith(b"Iout") or len(data) < 64:
        raise ShapeError("it is not an ImageJ region")
    roi = ImagejRoi.frombytes(data)
    if roi.roitype in MARKS or roi.subtype in OVERLAYS:
        kind = roi.roitype if roi.roitype in MARKS else roi.subtype
        return f"it is a mark ({kind.name.lower()}), not an outline"
    closed = roi.roitype not in OPEN or bool(options.closed)
    contours = _contours(roi)
    if closed:
        contours = _without_staircase(with_area(contours))
    metadata: Metadata = {"type": "composite" if roi.composite else roi.roitype.name.lower()}
    for name in ("name", "position", "c_position", "z_position", "t_position", "group"):
        if value := getattr(roi, name):
            metadata[name] = value
    return ShapeItem(contours, closed, metadata=metadata, y_axis="down")


def _contours(roi: ImagejRoi) -> list[Points]:
    if roi.multi_coordinates is not None:
        return _composite(roi.multi_coordinates.tolist(), roi.right - roi.left)
    if roi.roitype in (ROI_TYPE.RECT, ROI_TYPE.OVAL):
        corner = np.array([roi.xd, roi.yd] if roi.widthd else [roi.left, roi.top], float)
        size = np.array(
            [roi.widthd, roi.heightd] if roi.widthd else [roi.right, roi.bottom] - corner
        )
        radii = size / 2
        if roi.roitype == ROI_TYPE.OVAL:
            return [ellipse(corner + radii, radii)]
        corners = corner + size * np.array([[1, 1], [0, 1], [0, 0], [1, 0]])
        if not roi.rounded_rect_arc_size:
            return [corners]
        radii = np.minimum(radii, roi.rounded_rect_arc_size / 2)
        centres = corners - np.sign(corners - corners.mean(axis=0)) * radii
        arcs = ellipse((0, 0), radii).reshape(4, -1, 2)
        arcs = np.concatenate([arcs, np.roll(arcs[:, :1], -1, axis=0)], axis=1)
        return [(arcs + centres[:, None]).reshape(-1, 2)]
    points = as_points(np.asarray(roi.coordinates()))
    if roi.options & ROI_OPTIONS.SPLINE_FIT and len(points) > 2:
        points = _spline(points, closed=roi.roitype not in OPEN)
    return [points]


def _composite(path: list[float], size: float) -> list[Points]:
    """roifile reads only straight steps, and a composite made from ovals has curved ones."""
    rings: list[list[complex]] = []
    at = 0
    while at < len(path):
        step = int(path[at])
        values = path[at + 1 : at + 1 + 2 * POINTS_OF_STEP[step]]
        points = [complex(*pair) for pair in zip(values[::2], values[1::2], strict=True)]
        at += 1 + len(values)
        if step == MOVE:
            rings.append(points)
        elif step != CLOSE:
            rings[-1] += points if len(points) == 1 else bezier([rings[-1][-1], *points], size)
    return [from_complex(ring) for ring in rings]


def _spline(knots: Points, closed: bool) -> Points:
    """The file holds only the knots of a fitted spline."""
    from scipy.interpolate import CubicSpline

    knots = np.vstack([knots, knots[:1]]) if closed else knots
    knots = knots[np.r_[True, steps(knots) > 0]]
    along = np.r_[0, np.cumsum(np.sqrt(steps(knots)))]
    spline = CubicSpline(along, knots, bc_type="periodic" if closed else "natural")
    return as_points(spline(np.linspace(0, along[-1], 16 * len(knots), endpoint=not closed)))


def _without_staircase(rings: list[Points]) -> list[Points]:
    """What the wand or Analyze Particles traced gets the outline that its mask would."""
    starts = np.concatenate(rings)
    if len(starts) <= STAIRCASE_CORNERS or (starts % 1).any():
        return rings
    moves = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]) - starts
    if moves.all(axis=1).any() or np.median(np.abs(moves).sum(axis=1)) > 2:
        return rings
    corner = starts.min(axis=0)
    x, y = (starts - corner).astype(int).T
    check_size(int(y.max()), int(x.max()))
    # Each corner switches all the pixels below and to the right of it.
    mask = np.zeros((y.max() + 1, x.max() + 1), bool)
    np.logical_xor.at(mask, (np.r_[y, y + moves[:, 1].astype(int)], np.r_[x, x]), True)
    mask = np.logical_xor.accumulate(np.logical_xor.accumulate(mask, axis=0), axis=1)
    return [ring + corner + 0.5 for ring in trace_region(mask, min_area=0)]
