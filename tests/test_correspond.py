"""Part correspondence between single outlines and curves."""

import pickle

import numpy as np
import pytest

import shapekin as sk
from outlines import bent, blob, ellipse, posed, rectangle
from shapekin._pairwise.part_matcher import PartMatcher
from shapekin._shape.generated import generated_outlines
from shapekin._shape.pose import PoseLimits

correspond = sk.ShapeDatabase().correspond
SEEDS = range(6)


def length(points, closed=False):
    return np.hypot(*np.diff(np.vstack([points, points[: int(closed)]]), axis=0).T).sum()


def share_carried(found, points, partners):
    errors = np.hypot(*(found.transfer(points) - partners).T)
    return np.mean(errors < 0.02 * length(partners))


def matched(found):
    return [part for part in found.parts if part.a is not None and part.b is not None]


@pytest.mark.parametrize("measure", ["chance", "ssd"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_copy_in_any_pose_start_and_winding_matches_whole(seed, mirrored, measure):
    def pose(points):
        return posed(points, 50 * seed, 3, (1e7, -2e6), mirrored)

    a = blob(seed)
    found = correspond(a, np.roll(pose(a), 17, axis=0)[::-1], measure=measure)
    assert found.mirrored == mirrored
    np.testing.assert_allclose(found.transfer(a), pose(a), atol=0.01, rtol=0)
    for part in found.parts:
        np.testing.assert_allclose(pose(part.a)[[0, -1]], part.b[[0, -1]], atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    "outline", [ellipse(), ellipse(3), rectangle(), rectangle(1000), [[0, 0], [4, 0], [1, 3]]]
)
def test_a_symmetric_or_cornerless_outline_matches_its_copy_rigidly(outline):
    found = correspond(outline, posed(outline, 33, 2))
    assert not found.mirrored and len(matched(found)) == len(found.parts)
    a, b = np.asarray(outline) @ [1, 1j], found.transfer(outline) @ [1, 1j]
    np.testing.assert_allclose(abs(b - b[0]), 2 * abs(a - a[0]), atol=0.01 * np.ptp(a.real))


@pytest.mark.parametrize("closed", [(True, True), (True, False), (False, True), (False, False)])
@pytest.mark.parametrize("seed", SEEDS)
def test_parts_come_best_first_and_cover_each_shape_once(seed, closed):
    rings = blob(seed), blob(seed + 20)
    a, b = (sk.Shape(r if c else r[:120], c) for r, c in zip(rings, closed, strict=True))
    parts = correspond(a, b).parts
    chances = [part.chance for part in parts]
    assert chances == sorted(chances) and 0 < chances[0] <= chances[-1] <= 1
    for side, shape in enumerate([a, b]):
        stretches = [part[side] for part in parts if part[side] is not None]
        assert sum(map(length, stretches)) == pytest.approx(length(shape.points, shape.closed))
        gaps = abs((shape.points @ [1, 1j])[:, None] - np.vstack(stretches) @ [1, 1j])
        assert gaps.min(axis=1).max() < 1e-6


def test_chance_carries_bent_outlines_better_than_plain_distance():
    outlines = generated_outlines(60, seed=1)
    pairs = [(a, bent(a, seed, 0.25)) for seed, a in enumerate(outlines)]
    chance, ssd = (
        np.mean([share_carried(correspond(a, b, measure=measure), a, b) for a, b in pairs])
        for measure in ["chance", "ssd"]
    )
    assert chance > 0.7 and chance > ssd + 0.15


def test_related_shapes_match_with_a_lower_chance_than_unrelated_ones():
    related = [correspond(blob(i), bent(blob(i), i, 0.03)).parts[0].chance for i in SEEDS]
    unrelated = [correspond(blob(i), blob(i + 20)).parts[0].chance for i in SEEDS]
    assert max(related) < min(unrelated)


@pytest.mark.parametrize("seed", SEEDS)
def test_swapping_the_shapes_keeps_the_best_chance_and_the_mirror(seed):
    there, back = correspond(blob(seed), blob(seed + 9)), correspond(blob(seed + 9), blob(seed))
    assert there.mirrored == back.mirrored
    assert there.parts[0].chance == pytest.approx(back.parts[0].chance, rel=0.05)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_extra_limb_is_a_null_match(seed):
    body = blob(seed)
    tip = body[0] * (1 + 1.2 / np.hypot(*body[0]))
    found = correspond(np.vstack([tip, body[3:-2]]), posed(body, 40))
    nulls = [part for part in found.parts if part.b is None]
    assert any(np.isclose(part.a, tip).all(axis=1).any() for part in nulls)
    assert all(part.chance == 1 for part in nulls)
    assert np.isnan(found.transfer([tip])).all()
    assert share_carried(found, body[30:-30], posed(body, 40)[30:-30]) > 0.9


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_fragment_drawn_from_either_end_finds_its_place(seed, mirrored, step):
    whole = blob(seed)
    piece = posed(whole[20:130], 100, 5, mirrored=mirrored)
    found = correspond(sk.Shape(piece[::step], closed=False), whole)
    assert found.mirrored == mirrored
    assert share_carried(found, piece, whole[20:130]) > 0.9
    assert any(part.a is None for part in found.parts)


def test_mirror_false_never_mirrors():
    assert not correspond(blob(1), posed(blob(1), mirrored=True), mirror=False).mirrored


def test_opposite_y_axes_are_not_a_mirror_image():
    a, b = sk.Shape(blob(2), y_axis="up"), sk.Shape(blob(2) * [1, -1], y_axis="down")
    for found in correspond(a, b, mirror=False), correspond(a, b):
        assert not found.mirrored
        assert share_carried(found, a.points, b.points) == 1


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_given_mirror_is_kept(mirrored):
    a, b = sk.Shape(blob(3)), sk.Shape(posed(blob(3), mirrored=not mirrored))
    assert PartMatcher(None).correspond(a, b, mirrored=mirrored).mirrored == mirrored


@pytest.mark.parametrize("degrees", [-20, 10, 25])
def test_a_rotation_bound_picks_among_the_turns_of_a_square(degrees):
    a, b = sk.Shape(rectangle()), sk.Shape(np.roll(posed(rectangle(), degrees), 1, axis=0))
    found = PartMatcher(None).correspond(a, b, limits=PoseLimits(max_rotation=30))
    np.testing.assert_allclose(found.transfer(a.points), posed(a.points, degrees), atol=0.02)


def test_parts_beyond_the_scale_bound_do_not_pair():
    a, b = sk.Shape(blob(4)), sk.Shape(1000 * blob(4))
    found = PartMatcher(None).correspond(a, b, limits=PoseLimits(max_scale=2))
    assert not matched(found) and np.isnan(found.transfer(a.points)).all()
    assert repr(found) == "<Correspondence 0 matched, 2 null>"


def test_a_correspondence_pickles_after_use():
    found = correspond(blob(0), bent(blob(0), 1))
    partners = found.transfer(blob(0))
    copy = pickle.loads(pickle.dumps(found))
    np.testing.assert_array_equal(copy.transfer(blob(0)), partners)
    assert (copy.a, copy.b, repr(copy)) == (found.a, found.b, repr(found))


def test_an_unknown_measure_is_refused():
    with pytest.raises(ValueError, match="'chance' or 'ssd'"):
        correspond(blob(0), blob(1), measure="euclid")
