import pickle

import numpy as np
import pytest
import shapely

import shapekin as sk
from outlines import blob, ellipse, rectangle
from pictures import MASK, OUTLINE, gap
from shapekin._io.coerce import as_shape, as_shapes

POINTS = np.round(blob(1) * 1000).astype(int).astype(float)


def distance(a, b):
    db = sk.ShapeDatabase()
    db.add(a)
    return db.match(b, k=1)[0].distance


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "layout",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        read_only,
        lambda p: p.astype(np.int32),
        lambda p: p.astype(np.float32),
        lambda p: p.astype(">f8"),
        lambda p: np.repeat(p, 2, axis=0)[::2],
        lambda p: p.astype(np.int32)[:, None, :],
        lambda p: [tuple(point) for point in p],
    ],
)
def test_every_layout_gives_the_same_shape(layout):
    assert as_shape(layout(POINTS)) == sk.Shape(POINTS)


def with_midpoints(points):
    return np.stack([points, (points + np.roll(points, -1, axis=0)) / 2], axis=1).reshape(-1, 2)


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p[::-1],
        lambda p: np.roll(p, 37, axis=0),
        lambda p: np.vstack([p, p[:1]]),
        lambda p: np.repeat(p, 3, axis=0),
        with_midpoints,
        lambda p: p / 1000 + 1e7,
        lambda p: p * 1e-9,
        lambda p: p * 1e6,
    ],
)
def test_winding_start_repeats_offset_and_size_leave_the_shape_alone(change):
    assert distance(POINTS, change(POINTS)) < 0.01 * distance(POINTS, blob(2))


def test_few_vertices_are_enough():
    dense = rectangle()
    for _ in range(7):
        dense = with_midpoints(dense)
    assert distance(rectangle(), dense) < 0.01 * distance(rectangle(), rectangle(4, 1))
    assert distance(rectangle()[:3], rectangle()) > 0


def test_an_outline_may_cross_itself():
    bow_tie = np.array([[0, 0], [2, 1], [2, 0], [0, 1]])
    assert distance(bow_tie, bow_tie * 3) < 0.01 * distance(bow_tie, rectangle(2, 1))


def test_an_open_curve_is_the_same_from_either_end():
    forward, backward, other = (
        sk.Shape(points, closed=False) for points in (POINTS[:80], POINTS[79::-1], POINTS[90:170])
    )
    assert distance(forward, backward) < 0.01 * distance(forward, other)


def test_the_main_contour_is_the_largest_and_the_rest_are_kept():
    hole, plate = ellipse(0.2, 0.2, (1, 1)), rectangle(3, 2)
    shape = sk.Shape.from_contours([hole, plate])
    assert [ring.tolist() for ring in shape.contours] == [plate.tolist(), hole.tolist()]


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([], "empty"),
        ([[1, 2]], "one point"),
        ([[1, 2]] * 5, "one place"),
        ([[0, 0], [1, 1], [3, 3]], "one line"),
        ([[0, 0], [1, np.nan], [0, 1]], "NaN"),
        ([[0, 0], [np.inf, 0], [0, 1]], "infinity"),
        (np.ones((9, 3)), "two columns"),
        (POINTS.T, "Transpose"),
        ([[0, 0], [1]], "numbers"),
        (None, "expected"),
        (shapely.Point(1, 2), "point"),
        (shapely.Polygon(), "empty"),
        ({"type": "Polygon"}, "malformed"),
    ],
)
def test_bad_coordinates_are_refused_with_the_cause(points, cause):
    with pytest.raises(sk.ShapeError, match=cause):
        as_shape(points)


def test_too_many_vertices_are_refused_before_they_are_copied():
    with pytest.raises(sk.ShapeError, match="limit"):
        sk.Shape(np.broadcast_to([1.0, 2.0], (10**10, 2)))


def test_a_shape_is_immutable_and_pickles():
    points = POINTS.copy()
    shape = sk.Shape(points, key="a", metadata={"n": [1]}, y_axis="up", units="mm")
    points[:] = 0
    assert np.array_equal(shape.points, POINTS)
    assert not shape.points.flags.writeable
    assert pickle.loads(pickle.dumps(shape)) == shape


def test_geometries_keep_holes_pieces_and_openness():
    washer = shapely.box(0, 0, 4, 4) - shapely.box(1, 1, 2, 2)
    assert len(as_shape(washer | shapely.box(5, 5, 6, 6)).contours) == 3
    assert not as_shape(shapely.LineString(POINTS[:50])).closed
    assert as_shape(shapely.LinearRing(POINTS)).closed
    assert as_shape(shapely.force_3d(washer)) == as_shape(washer)


def test_a_feature_brings_its_properties():
    class Lake:
        @property
        def __geo_interface__(self):
            geometry = shapely.box(0, 0, 2, 1).__geo_interface__
            return {"type": "Feature", "geometry": geometry, "properties": {"depth": np.int64(7)}}

    metadata = as_shape(Lake()).metadata
    assert metadata == {"depth": 7}
    assert type(metadata["depth"]) is int


def test_an_array_over_four_by_four_is_a_mask():
    assert gap(as_shape(MASK).points, OUTLINE) < 1
    assert as_shape(MASK.tolist()) == as_shape(MASK)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_batch_keeps_its_order_and_gives_errors_in_place(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("SHAPEKIN_THREADS", threads)
    results = list(as_shapes([MASK, POINTS, tmp_path / "gone.png", [], MASK.T]))
    assert results[:2] + results[4:] == [as_shape(MASK), as_shape(POINTS), as_shape(MASK.T)]
    assert isinstance(results[2].__cause__, FileNotFoundError)
    assert isinstance(results[3], sk.ShapeError)


def test_a_batch_is_lazy_and_survives_a_reused_array(monkeypatch):
    monkeypatch.setenv("SHAPEKIN_THREADS", "2")

    def endless():
        canvas = np.zeros_like(MASK)
        while True:
            for mask in (MASK, MASK.T):
                canvas[:] = mask
                yield canvas

    shapes = as_shapes(endless())
    assert [next(shapes) for _ in range(40)] == [as_shape(MASK), as_shape(MASK.T)] * 20
