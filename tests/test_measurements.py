import numpy as np
import pytest
import shapely

import shapekin as sk
from outlines import blob
from shapekin._shape.measurements import measure
from shapekin._shape.nesting import polygons_of


def region(seed):
    """Several pieces with holes, an island with a lake in one of those, far from the origin."""
    random = np.random.default_rng(seed)
    rings = [blob(seed) * size for size in (1, 0.6, 0.3, 0.1)[: 1 + seed % 4]]
    rings += [blob(seed + 1) * size + (40, 9) for size in (0.7, 0.2)[: seed % 3]]
    rings = [ring[:: random.choice([1, -1])] + 1000 for ring in rings]
    filled = shapely.Polygon()
    for ring in rings:
        filled ^= shapely.Polygon(ring)
    return sk.Shape.from_contours([rings[n] for n in random.permutation(len(rings))]), filled


def sides(geometry):
    corners = shapely.get_coordinates(shapely.oriented_envelope(geometry))
    return sorted(np.hypot(*np.diff(corners[:3], axis=0).T), reverse=True)


def test_measurements_agree_with_shapely():
    shapes, regions = zip(*map(region, range(36)), strict=True)
    columns = measure(shapes)
    for row, (shape, truth) in enumerate(zip(shapes, regions, strict=True)):
        pieces = shapely.get_parts(truth)
        length, width = sides(truth)
        assert {name: column[row] for name, column in columns.items()} == pytest.approx(
            {
                "area": truth.area,
                "perimeter": truth.length,
                "length": length,
                "width": width,
                "solidity": truth.area / truth.convex_hull.area,
                "circularity": 4 * np.pi * truth.area / truth.length**2,
                "pieces": len(pieces),
                "holes": shapely.get_num_interior_rings(pieces).sum(),
            }
        )
        assert (shape.area, shape.perimeter) == pytest.approx((truth.area, truth.length))


def test_the_geo_interface_is_the_same_region_with_outlines_counterclockwise():
    for shape, truth in map(region, range(12)):
        geometry = shapely.geometry.shape(shape)
        assert geometry.is_valid
        assert geometry.equals(truth)
        assert geometry.equals_exact(shapely.orient_polygons(geometry), 0)


def test_the_least_rectangle_is_right_on_a_grid_and_in_any_pose():
    random = np.random.default_rng(0)
    for _ in range(300):
        points = random.integers(0, 6, (random.integers(3, 12), 2)).astype(float)
        if not (hull := shapely.MultiPoint(points).convex_hull).area:
            continue
        turned = (points @ [1, 1j]) * np.exp(1j * random.uniform(0, 7))
        poses = [points, np.c_[turned.real, turned.imag]]
        columns = measure([sk.Shape(pose, closed=False) for pose in poses])
        assert columns["length"] * columns["width"] == pytest.approx(np.prod(sides(hull)))
        assert columns["width"][0] == pytest.approx(columns["width"][1])


def test_open_curves_have_lengths_but_no_area():
    strokes = sk.Shape.from_contours([[(0, 0), (3, 4)], [(6, 8), (9, 12)]], closed=False)
    row = [column[0] for column in measure([strokes]).values()]
    assert row == pytest.approx([0, 10, 15, 0, np.nan, np.nan, 2, 0], nan_ok=True)
    assert shapely.geometry.shape(strokes).geom_type == "MultiLineString"


def test_no_shapes_give_empty_columns():
    assert [len(column) for column in measure([]).values()] == [0] * 8


def test_a_hole_that_touches_its_outline_is_still_its_hole():
    plate, other = (shapely.get_coordinates(shapely.box(x, 0, x + 9, 9)) for x in (0, 20))
    notch = np.array([(0, 4), (3, 3), (3, 5)], float)
    assert [len(polygon.holes) for polygon in polygons_of([other, notch, plate])] == [0, 1]
