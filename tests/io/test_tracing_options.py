"""The controls of `read` over pictures, pictures in memory, and one shape of a whole file."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

import shapekin as sk
from pictures import area, disc, photo, read_text

RADIUS = np.hypot(*(np.indices((200, 200)) - 100))
# A cone, whose value is 240 less twice the distance from its centre.
CONE = np.clip(240 - 2 * RADIUS, 60, None)
WASHER = disc(70, 70, 50) & ~disc(70, 70, 30)
PLATE = WASHER | disc(70, 70, 10) | disc(160, 160, 25)
LABELS = np.where(disc(60, 100, 40), 3, 7 * disc(110, 100, 30))


@pytest.mark.parametrize(
    ("picture", "threshold"),
    [
        (CONE, 160),
        (CONE.round().astype(np.uint8), np.uint8(160)),
        (255 - CONE, 95),
        ((CONE * 200).astype(np.uint16), 32_000),
        (CONE / 255, 160 / 255),
        (np.dstack([CONE, CONE, 0 * CONE]), 160 * (0.299 + 0.587)),
    ],
)
def test_a_threshold_is_a_grey_in_the_pictures_own_values(picture, threshold):
    for shape in (
        sk.read(picture, threshold=threshold)[0],
        sk.Shape.from_mask(picture, threshold=threshold),
    ):
        assert np.hypot(*(shape.points - 100).T) == pytest.approx(40, abs=0.5)


def test_the_background_says_which_side_of_a_threshold_is_the_object():
    (shape,) = sk.read(CONE, threshold=160, background="light")
    assert area(shape) == pytest.approx(200**2 - np.pi * 40**2, rel=0.01)


def test_a_pixel_at_the_threshold_is_dark():
    picture = (disc(100, 100, 60) * 100 + disc(100, 100, 20)).astype(np.uint8)
    assert area(sk.read(picture, threshold=100)[0]) == pytest.approx(np.pi * 20**2, rel=0.05)


def test_a_threshold_beyond_the_pictures_values_says_what_they_are():
    with pytest.raises(sk.ShapeError, match=r"threshold=0\.5 leaves no object.*from 60 to 240"):
        list(sk.read(CONE, threshold=0.5))


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": "otsu"},
        {"threshold": np.nan},
        {"threshold": 3, "labels": True},
        {"largest": 3},
        {"fill_holes": "yes"},
        {"one_shape": None},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        sk.read(PLATE, **options)


@pytest.mark.parametrize("picture", [PLATE, photo(40, 220, cover=1.0 * PLATE)])
@pytest.mark.parametrize(
    ("options", "contours"),
    [
        ({}, [3, 1]),
        ({"largest": True}, [3]),
        ({"fill_holes": True}, [1, 1]),
        ({"one_shape": True}, [4]),
        ({"largest": True, "fill_holes": True}, [1]),
    ],
)
def test_the_controls_choose_the_contours(tmp_path, picture, options, contours):
    Image.fromarray(picture).save(tmp_path / "a.png")
    for source in (picture, tmp_path / "a.png"):
        shapes = sk.read(source, **options)
        assert [len(shape.contours) for shape in shapes] == contours
        assert bool(shapes.skipped) == ("largest" in options)
    if "one_shape" not in options:
        assert len(sk.Shape.from_mask(picture, **options).contours) == sum(contours)


def test_the_controls_apply_to_labels():
    (largest,) = sk.read(LABELS, labels=True, largest=True)
    assert largest.metadata["label"] == 3
    (whole,) = sk.read(LABELS, labels=True, one_shape=True)
    assert len(whole.contours) == 1
    assert area(whole) == pytest.approx(np.count_nonzero(LABELS), rel=0.01)
    assert len(sk.read(4 * WASHER, labels=True, fill_holes=True)[0].contours) == 1


def test_dust_is_one_line_of_skipped_and_does_not_change_the_key(tmp_path):
    mask = disc(100, 100, 60)
    mask[5:7, 5:7] = mask[190, 20] = True
    mask[100, 100] = False
    Image.fromarray(mask).save(tmp_path / "a.png")
    shapes = sk.read(tmp_path)
    assert [shape.key for shape in shapes] == ["a.png"]
    assert shapes.skipped == [("a.png#dust", "2 specks of dust, 1 pinhole, which min_area=0 keeps")]
    everything = sk.read(tmp_path, min_area=0)
    assert [len(shape.contours) for shape in everything] == [1, 2, 1]
    assert not everything.skipped


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("labels", [None, True])
def test_a_shape_says_whether_it_touches_the_border(turns, labels):
    for first_row, touches in [(0, True), (1, False)]:
        mask = np.zeros((30, 40), np.uint8)
        mask[first_row:15, 10:20] = 1
        (shape,) = sk.read(np.rot90(mask, turns), labels=labels)
        assert shape.metadata["touches_border"] is touches


def test_the_shapes_of_two_arrays_do_not_replace_one_another():
    db = sk.ShapeDatabase()
    db.add_many(sk.read(LABELS, labels=True))
    db.add_many(sk.read(LABELS.T, labels=True))
    assert len(db) == 4
    assert [shape.key for shape in sk.read(LABELS, labels=True, prefix="a")] == ["a#3", "a#7"]


def test_an_array_may_be_changed_once_it_is_read():
    labels = LABELS.copy()
    shapes = sk.read(labels, labels=True)
    labels[:] = 0
    assert len(shapes) == len(pickle.loads(pickle.dumps(shapes))) == 2


def test_an_array_may_be_a_stack():
    shapes = sk.read(np.stack([LABELS, 0 * LABELS, LABELS.T]), labels=True, prefix="a")
    assert [shape.key for shape in shapes] == ["a#page1.3", "a#page1.7", "a#page3.3", "a#page3.7"]


def test_what_is_no_picture_is_refused_with_advice():
    with pytest.raises(sk.ShapeError, match="points"):
        sk.read([[0, 0], [4, 0], [0, 3]])
    with pytest.raises(TypeError, match="one file or folder"):
        sk.read(["a.png", "b.png"])
    with pytest.raises(ValueError, match="add_many"):
        sk.ShapeDatabase().sync(sk.read(PLATE))


def square(x, y, side):
    return [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]


def features(*geometries):
    listed = [
        {"type": "Feature", "geometry": geometry, "properties": {"site": "A", "n": number}}
        for number, geometry in enumerate(geometries)
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


def test_one_shape_is_the_region_that_a_files_shapes_cover(tmp_path):
    squares = [square(0, 0, 10), square(5, 5, 10), square(1, 1, 2), square(30, 0, 4)]
    text = features(*map(polygon, squares), {"type": "Point", "coordinates": [0, 0]})
    shapes = read_text(tmp_path / "a.geojson", text, one_shape=True, geographic=False)
    (shape,) = shapes
    assert (shape.key, len(shape.contours), area(shape)) == ("a.geojson", 2, 175 + 16)
    assert shape.metadata["site"] == "A"
    assert "n" not in shape.metadata
    assert [item for item, _ in shapes.skipped] == ["a.geojson#5"]


def test_one_shape_of_a_map_keeps_its_features_where_they_lie(tmp_path):
    plots = [square(10, 60, 0.25), square(10.25, 60, 0.25), square(11, 60, 0.125)]
    (joined,) = read_text(tmp_path / "a.geojson", features(*map(polygon, plots)), one_shape=True)
    oblong = [[10, 60], [10.25, 60], [10.5, 60], [10.5, 60.25], [10.25, 60.25], [10, 60.25]]
    whole = {"type": "MultiPolygon", "coordinates": [[oblong], [plots[2]]]}
    (expected,) = read_text(tmp_path / "b.geojson", features(whole))
    assert (len(joined.contours), joined.units) == (2, "m")
    assert area(joined) == pytest.approx(area(expected), rel=1e-4)
    extents = [np.ptp(np.concatenate(shape.contours), axis=0) for shape in (joined, expected)]
    assert extents[0] == pytest.approx(extents[1], rel=1e-3)


def test_in_a_table_an_outline_inside_another_is_its_hole(tmp_path):
    rings = {"plate": square(0, 0, 10), "hole": square(2, 2, 3)}
    rows = "".join(f"{name},{x},{y}\n" for name, ring in rings.items() for x, y in ring)
    (shape,) = read_text(tmp_path / "a.csv", f"id,x,y\n{rows}", one_shape=True)
    assert area(shape) == 91


def test_one_shape_of_open_and_closed_curves_is_open(tmp_path):
    lines = [square(0, 0, 10), [[2, 2], [5, 3], [8, 2]]]
    text = features(*({"type": "LineString", "coordinates": line} for line in lines))
    (shape,) = read_text(tmp_path / "a.geojson", text, one_shape=True, geographic=False)
    assert not shape.closed
    assert [contour.tolist() for contour in shape.contours] == lines
