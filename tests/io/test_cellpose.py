import numpy as np
import pytest

import shapekin as sk
from annotation_files import SQUARE, areas, pixels_of, reasons
from pictures import disc, gap, read_text


def line(points):
    return ",".join(f"{value:g}" for value in np.ravel(points)) + "\n"


def edge_pixels(mask):
    """The pixels along the inside of a round mask's edge, in order."""
    inner = np.logical_and.reduce([np.roll(mask, s, axis) for s in (1, -1) for axis in (0, 1)])
    points = np.argwhere(mask & ~inner)[:, ::-1]
    return points[np.argsort(np.angle((points - points.mean(axis=0)) @ [1, 1j]))]


@pytest.mark.parametrize("name", ["a_cp_outlines.txt", "renamed.txt"])
def test_a_cell_has_the_outline_of_its_mask(tmp_path, name):
    masks = [disc(30, 40, 6.5), disc(90, 20, 11.2)]
    shapes = read_text(tmp_path / name, "".join(line(edge_pixels(mask)) for mask in masks))
    for shape, mask in zip(shapes, masks, strict=True):
        assert gap(shape.points, sk.Shape.from_mask(mask).points) < 1e-6
        assert shape.y_axis == "down"


def test_a_process_one_pixel_wide_is_part_of_its_cell(tmp_path):
    chain = [(1, 1), (1, 2), (1, 3), (2, 3), (3, 3), (4, 2), (5, 2), (4, 2), (3, 1), (2, 1)]
    expected = np.zeros((5, 7), bool)
    expected[1:4, 1:4] = expected[2, 4:6] = True
    (shape,) = read_text(tmp_path / "a_cp_outlines.txt", line(chain))
    assert np.array_equal(pixels_of(shape, expected.shape, centre=0), expected)


def test_cells_are_numbered_by_their_lines(tmp_path):
    shapes = read_text(tmp_path / "a_cp_outlines.txt", line(SQUARE) + "\n" + line(SQUARE * 2))
    assert [shape.key.partition("#")[2] for shape in shapes] == ["1", "3"]
    assert areas(shapes) == [100, 400]
    assert "empty" in reasons(shapes)
