import numpy as np
import pytest
import shapely
from matplotlib.path import Path

import shapekin as sk
from shapekin._io.support.regions import filled, region_rings, rings_of, winding_numbers


def box(width, height, at=(0, 0)):
    return np.array([[0, 0], [width, 0], [width, height], [0, height]], float) + at


def areas(rings):
    return sorted((shapely.Polygon(ring).area for ring in rings), reverse=True)


def covered(rings, probes):
    return sum(Path(ring).contains_points(probes).astype(int) for ring in rings) % 2 == 1


def test_clean_rings_come_back_as_they_were_given():
    plate, hole, island = box(9, 9)[::-1], box(5, 5, (2, 2)), box(1, 1, (4, 4))
    repeats_its_start = np.vstack([box(2, 2, (20, 0)), [[20, 0]]])
    for polygons in [[plate]], [[hole, plate]], [[repeats_its_start], [plate, hole], [island]]:
        given = [ring for polygon in polygons for ring in polygon]
        assert list(map(id, region_rings(polygons))) == list(map(id, given))


def test_a_clean_ring_is_kept_beside_rings_that_need_repair():
    clean = box(3, 3, (50, 0))[::-1]
    rings = region_rings([[box(4, 4)], [box(4, 4, (2, 2))], [clean]])
    assert rings[0] is clean
    assert areas(rings) == [28, 9]


@pytest.mark.parametrize(
    ("polygons", "expected"),
    [
        ([[box(8, 2, (0, 3))], [box(2, 8, (3, 0))]], [28]),
        ([[box(8, 8)], [box(2, 2, (3, 3))]], [64]),
        ([[box(2, 2)], [box(2, 2)]], [4]),
        ([[box(2, 2)], [box(2, 2, (2, 0))]], [8]),
        ([[box(8, 8), box(4, 4, (2, 2))], [box(2, 8, (1, 0))]], [64, 12]),
        ([[np.array([[0, 0], [4, 4], [4, 0], [0, 4]], float)]], [4, 4]),
    ],
    ids=["crossed", "nested", "doubled", "side by side", "over a hole", "bow tie"],
)
def test_polygons_are_united(polygons, expected):
    assert areas(region_rings(polygons)) == expected


@pytest.mark.parametrize("at", [(20, 1), (2, 3)], ids=["another piece", "a hole"])
def test_a_bridge_is_no_part_of_the_region(at):
    first, second = box(9, 9), box(2, 2, at)
    assert areas(region_rings([[np.vstack([first, first[:1], second, second[:1]])]])) == [81, 4]


def test_what_encloses_nothing_is_left_out():
    line, there_and_back = box(1, 1)[:2], np.array([[0, 0], [5, 0], [5, 5], [5, 0]], float)
    assert region_rings([[line], [there_and_back], [np.empty((0, 2))], []]) == []
    assert areas(region_rings([[line], [box(2, 2, (7, 7))]])) == [4]


def test_polygons_can_be_cut_out():
    assert areas(region_rings([[box(6, 6)]], minus=[[box(2, 2, (2, 2))]])) == [36, 4]
    assert region_rings([[box(2, 2)]], minus=[[box(6, 6)]]) == []


def test_the_nonzero_rule_makes_a_hole_only_of_a_ring_that_runs_the_other_way():
    plate, inner = box(6, 6), box(2, 2, (2, 2))
    assert areas(rings_of(filled([plate, inner], "nonzero"))) == [36]
    assert areas(rings_of(filled([plate, inner[::-1]], "nonzero"))) == [36, 4]


@pytest.mark.parametrize("seed", range(20))
def test_the_region_covers_what_matplotlib_fills(seed):
    rng = np.random.default_rng(seed)
    # Whole coordinates make edges that coincide and corners that lie on edges.
    polygons = [[rng.integers(0, 9, (7, 2)).astype(float) for _ in range(2)] for _ in range(3)]
    probes = rng.uniform(0, 8, (2000, 2))
    expected = np.any([covered(polygon, probes) for polygon in polygons], axis=0)
    assert (covered(region_rings(polygons), probes) == expected).all()


def test_winding_numbers_count_the_squares_around_each_probe():
    squares = [box(2 * half, 2 * half, (-half, -half)) for half in range(1, 101)]
    probes = np.random.default_rng(0).uniform(-100, 100, (3000, 2))
    expected = 100 - np.floor(np.abs(probes).max(axis=1))
    assert (winding_numbers(squares, probes) == expected).all()


def test_a_scribble_is_refused():
    with pytest.raises(sk.ShapeError, match="limit"):
        region_rings([[np.random.default_rng(0).uniform(0, 9, (5000, 2))]])


@pytest.mark.parametrize("seed", range(20))
def test_lines_that_cross_in_one_point_leave_no_speck(seed):
    rng = np.random.default_rng(seed)
    angles = np.sort(rng.uniform(0, np.pi, 5))
    rays = np.c_[np.cos(angles), np.sin(angles)]
    star = np.concatenate([[ray, -ray][:: (-1) ** n] for n, ray in enumerate(rays)]) + rng.random(2)
    assert min(np.ptp(ring, axis=0).max() for ring in region_rings([[star]])) > 1e-9


def test_one_overlap_among_many_concentric_rings_is_repaired():
    squares = [box(2 * half, 2 * half, (-half, -half)) for half in range(1, 201)]
    assert list(map(id, region_rings([squares]))) == list(map(id, squares))
    polygon = [*squares, box(2, 2, (49.5, 0))]
    probes = np.random.default_rng(0).uniform((48, -1), (53, 3), (200, 2))
    rings = region_rings([polygon])
    assert (covered(rings, probes) == covered(polygon, probes)).all()
    assert not any(ring is polygon[-1] for ring in rings)
