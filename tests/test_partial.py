"""Partial search: pieces, cut shapes and the part index."""

import numpy as np
import pytest
import shapely

import shapekin as sk
from outlines import blob, ellipse, posed, rectangle
from test_match import database, keys

COUNT = 600


@pytest.fixture(scope="module")
def blobs():
    db = sk.ShapeDatabase()
    groups = [{"group": seed % 100} for seed in range(COUNT)]
    db.add_many(map(blob, range(COUNT)), map(str, range(COUNT)), groups)
    return db


def piece(seed, start=30, length=80, **pose):
    return sk.Shape(posed(np.roll(blob(seed), -start, axis=0)[:length], **pose), closed=False)


def length_of(points):
    return np.hypot(*np.diff(points, axis=0).T).sum()


def test_a_fragment_finds_its_source_in_any_pose_and_direction(blobs):
    rng = np.random.default_rng(0)
    for seed in range(0, COUNT, 20):
        pose = {"degrees": rng.uniform(0, 360), "scale": 50, "mirrored": seed % 40 == 0}
        points = piece(seed, rng.integers(200), rng.integers(60, 120), **pose).points
        noisy = points[:: rng.choice([-1, 1])] + rng.normal(scale=0.1, size=points.shape)
        hit = blobs.match(sk.Shape(noisy, closed=False))[0]
        assert (hit.key, hit.mirrored) == (str(seed), pose["mirrored"])


def test_a_cut_or_overlapped_shape_finds_its_source(blobs):
    for seed in range(0, COUNT, 60):
        whole = shapely.Polygon(blob(seed))
        intruder = shapely.Polygon(posed(blob(seed + 5000), scale=0.5, offset=blob(seed)[0]))
        for damaged in whole & shapely.box(-9, -9, 0.4, 9), whole | intruder:
            largest = max(shapely.get_parts(damaged), key=lambda part: part.area)
            query = posed(largest.exterior.coords, 70, 3)
            assert blobs.match(query, partial=True)[0].key == str(seed)


def test_a_hit_says_where_the_query_lies(blobs):
    query = piece(7, degrees=40, scale=2, offset=(5, 5))
    hit = blobs.match(query)[0]
    share = length_of(blob(7)[30:110]) / length_of(np.vstack([blob(7), blob(7)[:1]]))
    assert hit.distance < 1e-3
    assert hit.coverage == pytest.approx((1, share), abs=0.04)
    assert (hit.rotation, hit.scale) == pytest.approx((-40, 0.5), rel=0.02)
    assert hit.alignment.transfer(query.points[5:-5]) == pytest.approx(blob(7)[35:105], abs=0.05)


def test_expected_tells_a_real_match_from_the_least_bad_one(blobs):
    assert blobs.match(piece(7))[0].expected < 1e-3
    assert blobs.match(piece(9000))[0].expected > 1e-2


def test_a_distance_comes_from_the_pair_alone(blobs):
    query = piece(9001)
    exact = {hit.key: hit.distance for hit in blobs.match(query, k=None)}
    assert len(exact) == COUNT
    for hit in blobs.match(query):
        alone = database([blob(int(hit.key))]).match(query)[0]
        assert hit.distance == exact[hit.key] == alone.distance
        assert hit.chance == alone.chance


def test_a_whole_query_finds_its_stored_piece():
    db = database([piece(seed, seed % 200, degrees=seed, mirrored=seed % 2) for seed in range(300)])
    for seed in range(0, 300, 15):
        hit = db.match(blob(seed), partial=True)[0]
        assert (hit.key, hit.mirrored) == (str(seed), bool(seed % 2))
        assert hit.coverage[1] > 0.9


def test_open_curves_find_each_other_whichever_is_longer():
    db = database([piece(seed, 20, 150) for seed in range(100)] + [piece(500, 60, 70)])
    assert db.match(piece(42, 60, 70, degrees=10))[0].key == "42"
    assert db.match(piece(500, 20, 150, degrees=10))[0].key == "100"


def test_a_piece_of_a_hole_is_found():
    plates = [[rectangle(12, 9), posed(blob(seed), offset=(6, 4))] for seed in range(100)]
    hit = database([sk.Shape.from_contours(rings) for rings in plates]).match(piece(77))[0]
    assert hit.key == "77"
    assert hit.alignment.transform[:2, 2] == pytest.approx([6, 4], abs=0.05)


def test_outlines_without_corners_have_parts():
    db = database([*map(blob, range(100)), ellipse(), ellipse(3)])
    assert db.match(sk.Shape(ellipse(5, 5)[:90], closed=False))[0].key == "100"
    assert db.match(sk.Shape(ellipse(3)[50:150], closed=False))[0].key == "101"


def test_many_copies_neither_crowd_out_other_shapes_nor_get_lost():
    relative = blob(1) * [1.05, 1]
    db = database([posed(blob(1), i) for i in range(300)] + [*map(blob, range(2, 200)), relative])
    assert db.match(sk.Shape(relative[30:110], closed=False))[0].key == "498"
    assert keys(db.match(piece(1), k=3, exclude=["0"])) == ["1", "2", "3"]
    assert {*keys(db.match(piece(1), k=301))} == {*map(str, range(300)), "498"}
    assert db.match(piece(1, degrees=250), max_rotation=0.2)[0].key == "250"


def test_the_last_of_many_near_copies_is_as_findable_as_the_first():
    rng = np.random.default_rng(0)
    relatives = [blob(1) @ (np.eye(2) + rng.normal(scale=0.1, size=(2, 2))) for _ in range(3000)]
    db = database(relatives)
    for wanted in 0, 1500, 2998, 2999:
        assert str(wanted) in keys(db.match(sk.Shape(relatives[wanted][20:120], closed=False)))


def test_filters_act_inside_the_search(blobs):
    assert keys(blobs.match(piece(205), where={"group": 5}))[0] == "205"
    half = blobs.match(piece(205), where={"group": list(range(50))})
    assert (half[0].key, len(half)) == ("205", 10)
    assert all(hit.metadata["group"] < 50 for hit in half)
    assert "205" not in keys(blobs.match(piece(205), exclude=["205"]))


@pytest.mark.parametrize(
    ("pose", "allowing", "forbidding"),
    [
        ({"degrees": 40}, {"max_rotation": 45}, {"max_rotation": 10}),
        ({"degrees": 40, "mirrored": True}, {"max_rotation": 45}, {"mirror": False}),
        ({"scale": 2}, {"max_scale": 2.1, "mirror": False}, {"max_scale": 1.2}),
    ],
)
def test_bounds_on_the_pose_hold(blobs, pose, allowing, forbidding):
    query = piece(321, **pose)
    assert blobs.match(query, **allowing)[0].key == "321"
    for hit in blobs.match(query, **forbidding):
        assert hit.distance > 1e-3  # the source in its own pose is nearer than this
        assert abs(hit.rotation) <= forbidding.get("max_rotation", 180) + 1e-3
        assert max(hit.scale, 1 / hit.scale) <= forbidding.get("max_scale", np.inf) + 1e-3
        assert forbidding.get("mirror", True) or not hit.mirrored


def test_the_syntactic_method_searches_by_parts_too(blobs):
    assert blobs.match(piece(11), k=1, method="syntactic")[0].key == "11"
