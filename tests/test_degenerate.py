"""Whatever `Shape` accepts can be stored, searched for, compared and drawn."""

import math
import re
from contextlib import suppress

import numpy as np
import pytest

import shapekin as sk
from outlines import blob, ellipse, posed, rectangle, xy

SEEDS = range(1)


def polygon(rng):
    """A few corners: on a small grid, at random, or those of a star."""
    count = rng.integers(2, 9)
    radii = np.tile([1, rng.choice([1, 0.1, 1e-4])], count)
    star = xy(radii * np.exp(1j * np.pi * np.arange(2 * count) / count))
    choices = [rng.integers(3, size=(count, 2)), rng.normal(size=(count, 2)), star]
    return choices[rng.integers(3)].astype(float)


def tiny(rng):
    return 10.0 ** -rng.choice([3, 5, 6.5, 8, 12, 15, 17, 30, 160, 300, 320])


def laps(rng):
    """Evenly spaced samples all fall on one spot if their number divides the number of laps."""
    return int(rng.choice([2, 3, 24, 32, 63, 64, 120, 128, 252, 256, 504, 512, 1024, 4096, 8192]))


def wound(rng):
    lap = polygon(rng)
    return [np.tile(lap, (laps(rng), 1))]


def wound_to_its_start(rng):
    [points] = wound(rng)
    return [np.r_[points, points[:1]]]


def retraced(rng):
    path = polygon(rng)
    return [np.r_[np.tile(np.r_[path, path[::-1]], (laps(rng), 1)), path[:1]]]


def collinear(rng):
    steps = rng.integers(4, size=rng.choice([2, 3, 5, 300])).astype(float)
    return [np.c_[steps, rng.normal(size=len(steps)) * rng.choice([0, tiny(rng)])]]


def needle(rng):
    outline = [polygon(rng), rectangle(), ellipse(), blob(0)][rng.integers(4)]
    return [outline * [1, 10 ** -rng.uniform(2, 6.7)]]


def spiked(rng):
    points = blob(rng.integers(9), 40)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(len(points))
        tip = points[at] + rng.normal(size=2) * 10 ** rng.uniform(0, 7)
        points = np.insert(points, at, [points[at], tip], axis=0)
    return [points]


def repeated_points(rng):
    corners = polygon(rng)
    points = np.repeat(corners, rng.integers(1, 200, len(corners)), axis=0)
    return [points + rng.normal(size=points.shape) * rng.choice([0, tiny(rng)])]


def few_points(rng):
    return [polygon(rng)[: rng.integers(2, 4)]]


def no_area(rng):
    eight = xy(np.sin(angle := np.linspace(0, 2 * np.pi, 65)) + 1j * np.sin(2 * angle))
    path = blob(rng.integers(9), 30)[: rng.integers(3, 30)]
    return [[eight, rectangle()[[0, 2, 1, 3]], np.r_[path, path[::-1]]][rng.integers(3)]]


def scribble(rng):
    return [rng.normal(size=(rng.choice([20, 700, 5000]), 2))]


def knotted(rng):
    """Nearly all of the length lies in one small knot, or the knot is too small to measure."""
    [knot] = wound(rng)
    return [np.r_[knot * rng.choice([1e-1, 1e-2, tiny(rng)]), polygon(rng)]]


def coincident_contours(rng):
    return [polygon(rng)] * rng.choice([2, 3, 20])


def many_contours(rng):
    count = rng.choice([10, 40])
    spacing = rng.choice([0, 1e-9, 3])
    return list(polygon(rng)[:4] + spacing * rng.normal(size=(count, 1, 2)))


def unequal_contours(rng):
    """The other contour is far smaller than the main one, far longer, or very far away."""
    [other] = rng.choice([wound, retraced, needle, few_points, no_area])(rng)
    sizes = 10.0 ** rng.choice([-58, -30, -8, 0, 0, 8, 30, 58], 2)
    return [blob(0, 30) * sizes[0], (other + rng.choice([0, 1e3, 1e14])) * sizes[1]]


FAMILIES = [
    wound,
    wound_to_its_start,
    retraced,
    collinear,
    needle,
    spiked,
    repeated_points,
    few_points,
    no_area,
    scribble,
    knotted,
    coincident_contours,
    many_contours,
    unequal_contours,
]


def degenerate(family, closed, rng):
    """One of the family that `Shape` accepts. Half are in an extreme pose."""
    while True:
        contours = family(rng)
        if rng.random() < 0.5:
            scale = 10.0 ** rng.choice([-59, -40, -20, 0, 0, 20, 40, 58])
            offset = scale * rng.choice([0, 1e8, 1e13, 3e14, 1e15]) * rng.normal(size=2)
            degrees = rng.choice([0, 45, rng.uniform(0, 360)])
            contours = [posed(points, degrees, scale, offset) for points in contours]
        try:
            return sk.Shape.from_contours(contours, closed)
        except sk.ShapeError:
            continue


def assert_finite(*values):
    for value in values:
        assert np.isfinite(value).all()


def check_picture(result):
    # A caption may rightly say that a distance is infinite, but no coordinate may be.
    assert not re.search(r"nan\b|<[^>]*inf\b", result._repr_svg_())


def check_alignment(alignment):
    assert alignment.distance >= 0
    assert_finite(alignment.gain, alignment.transform, alignment.rotation, alignment.scale)
    assert_finite(alignment.points_a, alignment.points_b, alignment.residuals)
    assert all(0 <= share <= 1 + 1e-6 for share in alignment.coverage)
    # A point in a gap has NaN for its partner.
    assert not np.isinf(alignment.transfer(alignment.a.points[:9])).any()


def check_correspondence(correspondence):
    assert correspondence.parts
    for a, b, chance in correspondence.parts:
        assert 0 <= chance <= 1
        assert_finite(*(points for points in (a, b) if points is not None))
    assert not np.isinf(correspondence.transfer(correspondence.a.points[:9])).any()


def check_hit(hit):
    assert 0 <= hit.distance < math.inf
    assert 0 <= hit.chance <= 1
    assert_finite(hit.expected, hit.rotation, hit.scale, hit.coverage)
    check_alignment(hit.alignment)
    check_correspondence(hit.correspondence)
    check_picture(hit)


def check_searches(db, query):
    for partial in (False, True):
        for hit in db.match(query, k=None, partial=partial, where={"odd": True}):
            check_hit(hit)
        for options in [
            {},
            {"exact": True, "mirror": False},
            {"method": "syntactic"},
            {"max_rotation": 20, "max_scale": 2},
            {"max_rotation": 20, "max_scale": 2, "method": "syntactic"},
            {"rerank": True},
        ]:
            hits = db.match(query, k=3, partial=partial, **options)
            assert all(0 <= hit.distance < math.inf for hit in hits)
            for hit in hits:
                check_alignment(hit.alignment)
    assert 0 <= db.classify(query, "odd").confidence <= 1


def check_all_with_all(db, closed):
    for method in ("context", "syntactic"):
        options = {"method": method, "where": {"closed": closed}}
        assert_finite(db.distances(**options), db.neighbors(2, **options).data)
        assert any({"odd", "copy"} <= set(group) for group in db.duplicates(**options))
        assert_finite(db.cluster(**options).linkage)
    assert db.duplicates(0.1, where={"closed": closed})
    assert_finite(db.cluster(algorithm="temperature", where={"closed": closed}).labels)


def check_pair(db, a, b):
    for options in [{}, {"exact": True, "segments": 8}, {"max_rotation": 20, "max_scale": 2}]:
        check_alignment(sk.align(a, b, **options))
    for measure in ("chance", "ssd"):
        check_correspondence(db.correspond(a, b, measure=measure))


def check_everything(shape, other):
    """`shape` and `other` are both degenerate."""
    vectors = sk.embed([shape, other])
    assert np.linalg.norm(vectors[:, :120], axis=1) == pytest.approx(1, abs=0.1)
    ring, curve = sk.Shape(blob(0, 60)), sk.Shape(blob(1, 60)[:30], closed=False)
    db = sk.ShapeDatabase()
    db.add_many([shape, other], ["odd", "other"], [{"odd": True}] * 2)
    db.add_many([shape, ring, curve], ["copy", "ring", "curve"], [{"odd": False}] * 3)
    for query in (shape, ring, curve):
        check_searches(db, query)
    assert db.match(ring)[0].key == "ring"
    check_all_with_all(db, shape.closed)
    for partner in (shape, other, ring, curve):
        check_pair(db, shape, partner)
        check_pair(db, partner, shape)
    check_picture(sk.align(shape, other))
    assert_finite(sk.align_three(shape, other, ring))
    # The outline halfway between two degenerate ones may be no shape at all.
    with suppress(sk.ShapeError):
        sk.align(shape, other).morph(0.5)
    check_picture(db.correspond(other, shape))


def degenerate_pair(family, closed, seed):
    rng = np.random.default_rng([seed, closed, FAMILIES.index(family)])
    shape = degenerate(family, closed, rng)
    return shape, degenerate(rng.choice(FAMILIES), rng.random() < 0.5, rng)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("closed", [True, False], ids=["closed", "open"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_search_and_comparison_works_on_a_degenerate_shape(family, closed, seed):
    check_everything(*degenerate_pair(family, closed, seed))


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "open"])
@pytest.mark.parametrize("spacing", [0, 3])
def test_a_shape_of_thousands_of_contours_is_found(spacing, closed):
    places = spacing * np.random.default_rng(0).normal(size=(3000, 1, 2))
    crowd = sk.Shape.from_contours(blob(0, 8) + places, closed)
    db = sk.ShapeDatabase()
    db.add_many([blob(1), crowd, crowd], ["plain", "crowd", "copy"])
    for partial in (False, True):
        hit = db.match(crowd, partial=partial)[0]
        assert (hit.key, hit.distance) == ("crowd", pytest.approx(0, abs=1e-3))
        check_alignment(hit.alignment)
    assert db.duplicates(where={"closed": closed}) == [["crowd", "copy"]]


def check_index(seed, per_family):
    """Among this many shapes a search goes through the index, and does not compare them all."""
    rng = np.random.default_rng(seed)
    kinds = [(family, closed) for family in FAMILIES for closed in (True, False)]
    shapes = [degenerate(family, closed, rng) for family, closed in kinds * per_family]
    db = sk.ShapeDatabase()
    db.add_many([*shapes, *(blob(number, 30) for number in range(700))])
    for options in [{}, {"max_rotation": 20, "max_scale": 2}]:
        for partial in (False, True):
            results = db.match_many(shapes, k=2, partial=partial, **options)
            assert all(0 <= hit.distance < math.inf for hits in results for hit in hits)
    assert all(hits[0].distance == 0 for hits in db.match_many(shapes, partial=False))


def test_the_index_holds_and_finds_degenerate_shapes():
    check_index(seed=0, per_family=3)


def check_reference(shape):
    db = sk.ShapeDatabase(reference=[shape] * 3)
    db.add(blob(0), "plain")
    for partial in (False, True):
        for method in ("context", "syntactic"):
            assert 0 <= db.match(blob(1), partial=partial, method=method)[0].chance <= 1
    check_correspondence(db.correspond(blob(0), shape))


@pytest.mark.parametrize("family", [wound, retraced, needle, no_area])
def test_degenerate_shapes_may_be_the_reference_for_chance(family):
    check_reference(degenerate(family, True, np.random.default_rng(0)))


@pytest.mark.parametrize("laps", [120, 256, 4096])
def test_a_partial_search_finds_a_shape_that_winds_many_times(laps):
    star = xy(np.tile([1, 0.1], 3) * np.exp(1j * np.pi * np.arange(6) / 3))
    db = sk.ShapeDatabase()
    db.add_many([blob(0), np.tile(star, (laps, 1))], ["plain", "wound"])
    assert db.match(db["wound"], partial=True)[0].key == "wound"
    assert db.match(blob(0))[0].key == "plain"
