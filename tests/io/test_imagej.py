import re
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi, roiread

import shapekin as sk
from annotation_files import SQUARE, reasons
from outlines import blob, ellipse
from pictures import area, disc, gap, read_text
from shapekin._io.formats.imagej.writer import write


def roi(kind, points=None, **fields):
    region = ImagejRoi(left=10, top=20, right=50, bottom=40)
    if points is not None:
        region = ImagejRoi.frompoints(np.float32(points))
    region.roitype = kind
    for name, value in fields.items():
        setattr(region, name, value)
    return region.tobytes()


def composite(*steps):
    return roi(ROI_TYPE.RECT, multi_coordinates=np.float32(steps), shape_roi_size=len(steps))


SPLINE = ROI_OPTIONS.SPLINE_FIT | ROI_OPTIONS.SUB_PIXEL_RESOLUTION
FRAME = (0, 0, 0, 1, 30, 0, 1, 30, 30, 1, 0, 30, 4)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (roi(ROI_TYPE.RECT), 800),
        (roi(ROI_TYPE.OVAL), 200 * np.pi),
        (roi(ROI_TYPE.RECT, rounded_rect_arc_size=10), 700 + 25 * np.pi),
        (roi(ROI_TYPE.POLYGON, SQUARE), 100),
        (roi(ROI_TYPE.POLYGON, ellipse(10, 10, count=10), options=SPLINE), 100 * np.pi),
        (composite(*FRAME, 0, 5, 5, 1, 15, 5, 1, 5, 15, 4), 850),
        (composite(*FRAME, 0, 5, 5, 2, 8, 15, 11, 5, 4), 880),
        (roi(ROI_TYPE.FREEHAND, SQUARE[[0, 2, 1, 3]]), 50),
    ],
    ids=["rectangle", "oval", "rounded", "polygon", "spline", "hole", "curved hole", "crossed"],
)
def test_regions_have_their_true_area(tmp_path, data, expected):
    (shape,) = read_text(tmp_path / "a.roi", data)
    assert area(shape) == pytest.approx(expected, rel=0.002)


def test_a_wand_outline_loses_its_staircase_as_its_mask_does(tmp_path):
    mask = disc(30, 30, 20.5)
    rows = np.flatnonzero(mask.any(axis=1))
    left = [(mask[y].argmax(), y + step) for y in rows for step in (0, 1)]
    right = [(61 - x, y) for x, y in reversed(left)]
    (shape,) = read_text(tmp_path / "a.roi", roi(ROI_TYPE.TRACED, left + right))
    assert gap(shape.points - 0.5, sk.Shape.from_mask(mask).points) < 1e-6


def test_a_roi_set_gives_its_regions_and_reports_its_marks(tmp_path):
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        archive.writestr("cell.roi", roi(ROI_TYPE.OVAL))
        archive.writestr("axon.roi", roi(ROI_TYPE.POLYLINE, SQUARE))
        archive.writestr("spots.roi", roi(ROI_TYPE.POINT, SQUARE))
        archive.writestr("arrow.roi", roi(ROI_TYPE.LINE, subtype=ROI_SUBTYPE.ARROW))
        archive.writestr("__MACOSX/._cell.roi", b"")
    shapes = sk.read(tmp_path / "RoiSet.zip")
    assert [(s.key, s.closed) for s in shapes] == [
        ("RoiSet.zip#cell", True),
        ("RoiSet.zip#axon", False),
    ]
    assert [item for item, _ in shapes.skipped] == ["RoiSet.zip#spots", "RoiSet.zip#arrow"]


def test_a_loop_in_a_freehand_outline_becomes_rings_that_do_not_cross(tmp_path):
    (shape,) = read_text(tmp_path / "a.roi", roi(ROI_TYPE.FREEHAND, SQUARE[[0, 2, 1, 3]]))
    assert [len(ring) for ring in shape.contours] == [3, 3]


@pytest.mark.parametrize("kind", [ROI_TYPE.POLYGON, ROI_TYPE.FREELINE])
def test_a_stray_click_is_skipped(tmp_path, kind):
    shapes = read_text(tmp_path / "a.roi", roi(kind, [[5, 5], [5, 5]]))
    assert not shapes
    assert "points" in reasons(shapes)


@pytest.mark.parametrize(
    "data",
    [
        composite(1, 5, 5),
        composite(0, 5, 5, 7),
        composite(0, 5),
        roi(ROI_TYPE.POLYGON, SQUARE)[:70],
    ],
    ids=["no start", "unknown step", "half a point", "cut short"],
)
def test_a_damaged_region_is_refused(tmp_path, data):
    with pytest.raises(sk.ShapeError, match="damaged"):
        list(read_text(tmp_path / "a.roi", data))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return tmp_path_factory.mktemp("written") / "a.zip"


AWKWARD = [
    "../up",
    "/root",
    "C:\\x",
    ".hidden",
    "__MACOSX/a",
    "nul",
    "CON.1",
    "a",
    "A",
    "a~2",
    "a.",
]
AWKWARD += [
    "=SUM(A1)",
    "two\nlines",
    "<\"'>",
    "\0",
    "葉" * 300,
    "葉" * 301,
    "🌿",
    "é",
    "e\u0301",
    "%41",
]
TEXT = st.sampled_from(AWKWARD) | st.text(min_size=1)


@st.composite
def shapes_with_keys(draw):
    shapes = []
    for key in draw(st.lists(TEXT, min_size=1, max_size=4, unique=True)):
        outline = blob(draw(st.integers(0, 99)), count=30)
        contours = [outline, outline / 9, outline / 2 + 20][: draw(st.integers(1, 3))]
        scale = draw(st.sampled_from([1e-6, 1, 50, 1e7]))
        offset = scale * draw(st.sampled_from([0, -30, 40, 1e6]))
        shape = sk.Shape.from_contours(
            [contour * scale + offset for contour in contours],
            closed=draw(st.booleans()),
            key=key,
            metadata=draw(st.dictionaries(TEXT, TEXT | st.integers() | st.lists(TEXT), max_size=2)),
            y_axis=draw(st.sampled_from(["up", "down", None])),
            units=draw(st.sampled_from(["mm", "µm", None])),
        )
        shapes.append(shape)
    return shapes


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(shapes=shapes_with_keys())
def test_what_is_written_is_read_back(written, shapes):
    write(written, shapes)
    for shape, back in zip(shapes, sk.read(written), strict=True):
        assert back.key == f"a.zip#{shape.key}"
        assert (back.closed, back.y_axis, back.units) == (shape.closed, shape.y_axis, shape.units)
        assert back.metadata == shape.metadata | {"source": str(written.resolve())}
        size = np.ptp(np.concatenate(shape.contours), axis=0).max()
        for contour, contour_back in zip(shape.contours, back.contours, strict=True):
            assert np.abs(contour - contour_back).max() <= 1e-5 * size


def test_keys_become_harmless_and_distinct_names(written):
    write(written, [sk.Shape(SQUARE, key=key) for key in AWKWARD])
    with zipfile.ZipFile(written) as archive:
        names = archive.namelist()
    assert len({name.casefold() for name in names}) == len(AWKWARD)
    for name in names:
        assert re.fullmatch(r"\w[\w .()~]*\.roi", name)
        assert name.lower().split(".")[0] not in ("nul", "con")
        assert len(name.encode()) < 256
    assert [shape.key for shape in sk.read(written)] == [f"a.zip#{key}" for key in AWKWARD]


def test_imagej_gets_ordinary_regions_the_right_way_up(written):
    peak = np.array([[0.25, 0], [10, 0], [5, 8]])
    shapes = [
        sk.Shape(peak, key="pixels", y_axis="down", metadata={"z_position": 3}),
        sk.Shape(peak, key="drawing", y_axis="up"),
        sk.Shape(peak, key="line", closed=False),
        sk.Shape.from_contours([SQUARE, SQUARE / 2 + 1], key="washer"),
        sk.Shape(peak + 5e6, key="map", y_axis="down"),
    ]
    write(written, shapes)
    pixels, drawing, line, washer, on_map = roiread(written)
    assert (pixels.name, pixels.roitype, pixels.z_position) == ("pixels", ROI_TYPE.POLYGON, 3)
    assert pixels.coordinates().tolist() == peak.tolist()
    assert drawing.coordinates().tolist() == [[0.25, 8], [10, 8], [5, 0]]
    assert line.roitype == ROI_TYPE.POLYLINE
    assert [len(ring) for ring in washer.coordinates(multi=True)] == [5, 5]
    assert (on_map.left, on_map.top, on_map.right, on_map.bottom) == (0, 0, 10, 8)


def test_a_written_staircase_is_not_smoothed(written):
    steps = np.repeat(np.arange(20.0), 2)
    stairs = np.vstack([np.c_[steps[1:], steps[:-1]], [[0, 19]]])
    write(written, [sk.Shape(stairs, key="stairs")])
    assert np.array_equal(sk.read(written)[0].points, stairs)


def test_a_region_that_was_renamed_in_imagej_goes_by_its_new_name(written, tmp_path):
    write(written, [sk.Shape(SQUARE, key="old", units="mm")])
    (region,) = roiread(written)
    region.name = "new"
    (shape,) = read_text(tmp_path / "b.roi", region.tobytes())
    assert (shape.key, shape.units) == ("b.roi#new", "mm")


def test_a_detail_that_single_precision_would_lose_is_an_error(written):
    plate = sk.Shape.from_contours([SQUARE * 100, SQUARE * 1e-7 + 500], key="plate")
    with pytest.raises(sk.ShapeError, match=r"'plate'.*too fine"):
        write(written, [plate])
