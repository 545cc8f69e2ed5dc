"""Partial search: pieces, cut shapes and the part index."""

import numpy as np
import pytest
import shapely

import shapekin as sk
from outlines import bent, blob, ellipse, posed, rectangle, xy
from test_match import database, keys

# Up to 4,000 shapes are compared one by one. With more, a search goes through the index.
COUNT = 4200


@pytest.fixture(scope="module")
def blobs():
    db = sk.ShapeDatabase()
    groups = [{"group": seed % 100} for seed in range(COUNT)]
    db.add_many(map(blob, range(COUNT)), map(str, range(COUNT)), groups)
    return db


def indexed(shapes):
    """A database of these shapes, and enough plain ones after them that the index is used."""
    sides = np.random.default_rng(0).uniform(1, 9, (COUNT, 2))
    return database([*shapes, *([[0, 0], [9, 0], corner] for corner in sides)])


def piece(seed, start=30, length=80, **pose):
    return sk.Shape(posed(np.roll(blob(seed), -start, axis=0)[:length], **pose), closed=False)


def length_of(points):
    return np.hypot(*np.diff(points, axis=0).T).sum()


def test_a_fragment_finds_its_source_in_any_pose_and_direction(blobs):
    rng = np.random.default_rng(0)
    for seed in range(0, COUNT, 140):
        pose = {"degrees": rng.uniform(0, 360), "scale": 50, "mirrored": seed % 280 == 0}
        points = piece(seed, rng.integers(200), rng.integers(60, 120), **pose).points
        noisy = points[:: rng.choice([-1, 1])] + rng.normal(scale=0.1, size=points.shape)
        hit = blobs.match(sk.Shape(noisy, closed=False))[0]
        assert (hit.key, hit.mirrored) == (str(seed), pose["mirrored"])


def test_a_cut_or_overlapped_shape_finds_its_source(blobs):
    for seed in range(0, COUNT, 420):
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
    strangers = [blobs.match(piece(seed), k=1)[0].expected for seed in range(9000, 9007)]
    assert np.median(strangers) > 1e-2


def test_a_distance_comes_from_the_pair_alone(blobs):
    query = piece(9001)
    exact = {hit.key: hit.distance for hit in blobs.match(query, k=None)}
    assert len(exact) == COUNT
    for hit in blobs.match(query):
        alone = database([blob(int(hit.key))]).match(query)[0]
        assert hit.distance == exact[hit.key] == alone.distance
        assert hit.chance == alone.chance


@pytest.mark.parametrize("store", [database, indexed])
def test_a_whole_query_finds_its_stored_piece(store):
    db = store([piece(seed, seed % 200, degrees=seed, mirrored=seed % 2) for seed in range(300)])
    for seed in range(0, 300, 31):
        hit = db.match(blob(seed), partial=True)[0]
        assert (hit.key, hit.mirrored) == (str(seed), bool(seed % 2))
        assert hit.coverage[1] > 0.9


@pytest.mark.parametrize("store", [database, indexed])
def test_open_curves_find_each_other_whichever_is_longer(store):
    db = store([piece(seed, 20, 150) for seed in range(100)] + [piece(500, 60, 70)])
    assert db.match(piece(42, 60, 70, degrees=10))[0].key == "42"
    assert db.match(piece(500, 20, 150, degrees=10))[0].key == "100"


def test_a_piece_of_a_hole_is_found():
    plates = [[rectangle(12, 9), posed(blob(seed), offset=(6, 4))] for seed in range(100)]
    hit = indexed([sk.Shape.from_contours(rings) for rings in plates]).match(piece(77))[0]
    assert hit.key == "77"
    assert hit.alignment.transform[:2, 2] == pytest.approx([6, 4], abs=0.05)


def test_outlines_without_corners_have_parts():
    db = indexed([*map(blob, range(100)), ellipse(), ellipse(3)])
    assert db.match(sk.Shape(ellipse(5, 5)[:90], closed=False))[0].key == "100"
    assert db.match(sk.Shape(ellipse(3)[50:150], closed=False))[0].key == "101"


def test_many_copies_neither_crowd_out_other_shapes_nor_get_lost():
    relative = blob(1) * [1.05, 1]
    db = indexed([posed(blob(1), i) for i in range(300)] + [*map(blob, range(2, 200)), relative])
    assert db.match(sk.Shape(relative[30:110], closed=False))[0].key == "498"
    assert keys(db.match(piece(1), k=3, exclude=["0"])) == ["1", "2", "3"]
    assert {*keys(db.match(piece(1), k=301))} == {*map(str, range(300)), "498"}
    assert db.match(piece(1, degrees=250), max_rotation=0.2)[0].key == "250"


def test_the_last_of_many_near_copies_is_as_findable_as_the_first():
    rng = np.random.default_rng(0)
    relatives = [blob(1) @ (np.eye(2) + rng.normal(scale=0.1, size=(2, 2))) for _ in range(COUNT)]
    db = database(relatives)
    for sources in range(20), range(COUNT - 20, COUNT):
        pieces = [sk.Shape(relatives[source][20:120], closed=False) for source in sources]
        found = zip(sources, db.match_many(pieces), strict=True)
        assert sum(str(source) in keys(hits) for source, hits in found) >= 19


def test_filters_act_inside_the_search(blobs):
    assert keys(blobs.match(piece(205), where={"group": 5}))[0] == "205"
    half = blobs.match(piece(205), where={"group": list(range(50))})
    assert (half[0].key, len(half)) == ("205", 10)
    assert all(hit.metadata["group"] < 50 for hit in half)
    most = blobs.match(piece(205), where={"group": [*range(5), *range(6, 100)]})
    assert len(most) == 10
    assert all(hit.metadata["group"] != 5 for hit in most)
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


@pytest.mark.parametrize("store", [database, indexed])
@pytest.mark.parametrize(
    ("bound", "copy"),
    [({"max_rotation": 20}, {"degrees": 5}), ({"max_scale": 1.3}, {"scale": 1.1})],
)
def test_a_bound_finds_the_allowed_place_although_a_forbidden_one_fits_better(store, bound, copy):
    motif = blob(3)[30:110]
    allowed = posed(bent(motif, 0, 0.004), **copy)
    host = sk.Shape(np.r_[posed(motif, 120, 2, (6, 0)), allowed], closed=False)
    db, query = store([host]), sk.Shape(motif, closed=False)
    for free in db.match(query)[0].alignment, sk.align(query, host):
        assert (free.rotation, free.scale) == pytest.approx((120, 2), rel=0.02)
    # The points show where the search went, which clamping a pose afterwards would not change.
    for found in db.match(query, **bound)[0].alignment, sk.align(query, host, **bound):
        assert found.transfer(motif[3:-3]) == pytest.approx(allowed[3:-3], abs=0.05)


def test_a_fragment_that_was_traced_apart_finds_its_source(blobs):
    rng = np.random.default_rng(0)
    for seed in range(10):
        points = posed(blob(seed, 333)[20:170], 40 * seed)
        shaky = points + rng.normal(scale=0.01, size=points.shape)
        for tracing in shaky, np.round(points * 40), bent(points, seed, 0.01):
            assert blobs.match(sk.Shape(tracing, closed=False), k=1)[0].key == str(seed)


def coast(seed, count=4000):
    """A ring with detail at every scale."""
    rng, orders = np.random.default_rng(seed), np.arange(2, 400)
    spectrum = np.zeros(count, complex)
    for side in orders, -orders:
        spectrum[side] = rng.normal(size=(len(orders), 2)) @ [1, 1j] * 0.25 / orders**1.4
    spectrum[1] = 1
    return xy(np.fft.ifft(spectrum) * count)


def test_a_short_piece_of_a_long_outline_is_found_through_the_index_and_placed():
    db = indexed([coast(seed) for seed in range(10)])
    for seed, length in enumerate([800, 270, 270, 80, 80, 80]):
        stretch = np.roll(coast(seed), 700 * seed + 40, axis=0)[:length]
        query = sk.Shape(posed(stretch, 50 * seed, 9, mirrored=seed % 2), closed=False)
        hit = db.match(query, k=1)[0]
        assert hit.key == str(seed)
        share = length_of(stretch) / length_of(coast(seed))
        for found in hit.alignment, sk.align(query, hit.shape):
            error = np.hypot(*(found.transfer(query.points) - stretch).T)
            assert np.mean(error < 0.03 * length_of(stretch)) > 0.9
            assert found.coverage[1] == pytest.approx(share, rel=0.1)


def test_in_a_small_collection_the_default_search_is_the_exact_one():
    db = database([blob(seed) for seed in range(800)])
    for query in piece(9000), blob(9001)[:140]:
        assert keys(db.match(query, partial=True)) == keys(
            db.match(query, partial=True, exact=True)
        )


def test_a_closed_sherd_finds_its_vessel_among_open_profiles():
    def profile(seed):
        """Up the outer wall, over the rim and down the inner wall."""
        height = np.linspace(0, 1, 100)
        radius = 0.3 * np.hypot(*blob(seed, 300)[:100].T)
        return np.r_[np.c_[radius + 0.04, height], np.c_[radius, height][::-1]]

    db = database([sk.Shape(profile(seed), closed=False) for seed in range(100)])
    for seed in range(0, 100, 20):
        sherd = posed(profile(seed)[65:140], seed, 30)
        hit = db.match(sherd, partial=True)[0]
        assert sk.align(sherd, hit.shape).transform == pytest.approx(
            hit.alignment.transform, abs=1e-3
        )
        assert (hit.key, hit.scale) == (str(seed), pytest.approx(1 / 30, rel=0.03))


@pytest.mark.parametrize("closed", [True, False])
def test_regular_parts_find_themselves_at_their_own_scale(closed):
    def gear(teeth):
        turns = (np.arange(teeth)[:, None] + [0, 0.2, 0.5, 0.7]).ravel() / teeth
        return xy(np.tile([1, 1.1, 1.1, 1], teeth) * np.exp(2j * np.pi * turns))

    sizes = np.random.default_rng(1).uniform([3, 3, 0.5, 0.5], [9, 9, 2, 2], (30, 4))
    brackets = [[(0, 0), (a, 0), (a, c), (d, c), (d, b), (0, b)] for a, b, c, d in sizes]
    parts = [*brackets, *map(gear, range(50, 58)), *(rectangle(2 + i / 2) for i in range(8))]
    db = database([sk.Shape(part, closed) for part in parts])
    for number, part in enumerate(parts):
        query = sk.Shape(posed(part, 37 * number, 2, mirrored=number % 2), closed)
        hit = db.match(query, k=1, partial=True)[0]
        assert (hit.key, hit.scale) == (str(number), pytest.approx(0.5, abs=0.005))


@pytest.mark.parametrize("store", [database, indexed])
def test_the_holes_of_a_broken_plate_tell_which_plate_it_was(store):
    centres = np.random.default_rng(0).uniform(-0.4, 0.4, (30, 2))
    holes = [ellipse(0.1, 0.1, centre, 30) for centre in centres]
    db = store([sk.Shape.from_contours([2 * blob(1), hole]) for hole in holes])
    for number in 0, 13, 29:
        contours = [posed(points, 70, 3) for points in (2 * blob(1)[:160], holes[number])]
        assert db.match(sk.Shape.from_contours(contours), partial=True)[0].key == str(number)


def test_every_stroke_of_an_open_query_counts():
    whole = blob(1)
    twin = (
        whole
        * np.where(np.arange(200) > 110, 1 + 0.2 * np.sin(np.arange(200) / 9) ** 2, 1)[:, None]
    )
    db = database([twin, whole, *map(blob, range(2, 40))])
    for key, source in ("0", twin), ("1", whole):
        query = sk.Shape.from_contours([source[:100], source[130:170]], closed=False)
        first, second = db.match(query, k=2, partial=True)
        assert first.key == key
        assert first.distance < second.distance / 2


def test_align_lays_a_piece_where_a_hit_does(blobs):
    for query in piece(7, degrees=50), piece(9002, mirrored=True):
        for hit in blobs.match(query):
            assert sk.align(query, hit.shape).transform == pytest.approx(
                hit.alignment.transform, abs=0.05
            )


def test_the_syntactic_method_searches_by_parts_too(blobs):
    assert blobs.match(piece(11), k=1, method="syntactic")[0].key == "11"
