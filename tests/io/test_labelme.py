import numpy as np
import pytest

from annotation_files import (
    BESIDE,
    PIECES,
    SQUARE,
    areas,
    pixels_of,
    png_in_base64,
    read_json,
    reasons,
)
from outlines import rectangle

HOLE = rectangle(4, 4) + 3


def piece(points, label="cat", **members):
    return {"label": label, "points": np.array(points).tolist()} | members


def labelme(tmp_path, *pieces, **options):
    picture = {"imagePath": "a.png", "imageWidth": 100, "imageHeight": 100}
    return read_json(tmp_path, picture | {"shapes": pieces}, **options)


def test_groups_are_joined_and_boxes_and_points_are_reported(tmp_path):
    shapes = labelme(
        tmp_path,
        piece(SQUARE, group_id=0),
        piece([[50, 50], [53, 54]], shape_type="circle"),
        piece(BESIDE, group_id=0, shape_type="polygon"),
        piece(SQUARE[:3], shape_type="linestrip"),
        piece(BESIDE, "dog", group_id=0),
        piece([[0, 0], [3, 4]], shape_type="rectangle", group_id=0),
        piece([[0, 0]], shape_type="point"),
        piece([[0, 0], [3, 4]]),
        piece(SQUARE, "__ignore__"),
    )
    assert [shape.closed for shape in shapes] == [True, True, False, True]
    assert areas(shapes) == pytest.approx([116, 25 * np.pi, 50, 16], rel=0.001)
    assert [item for item, _ in shapes.skipped] == [f"a.json#{n}" for n in range(5, 9)]
    assert shapes[0].metadata.items() >= {"label": "cat", "group_id": 0, "image": "a.png"}.items()


def test_pieces_of_a_group_that_overlap_are_one_region(tmp_path):
    pieces = [piece(ring, group_id=2) for ring in (SQUARE, HOLE, SQUARE + 5)]
    (shape,) = labelme(tmp_path, *pieces)
    assert (len(shape.contours), areas([shape])) == (1, [175])


@pytest.mark.parametrize(
    ("background", "erased"),
    [
        (piece(HOLE), 16),
        (piece(SQUARE + 5), 25),
        (piece(BESIDE), 0),
        (piece([[7, 7], [3, 3]], shape_type="rectangle"), 16),
        (piece([[5, 5], [5, 7]], shape_type="circle"), 4 * np.pi),
    ],
)
def test_background_erases_only_what_was_painted_before_it(tmp_path, background, erased):
    background = background | {"label": "_background_"}
    shapes = labelme(tmp_path, piece(SQUARE), background, piece(SQUARE))
    assert areas(shapes) == pytest.approx([100 - erased, 100], abs=0.01)
    assert "_background_" in reasons(shapes)


def test_an_island_can_be_painted_into_a_hole(tmp_path):
    island = piece(rectangle() + 4, group_id=1)
    shapes = labelme(tmp_path, piece(SQUARE, group_id=1), piece(HOLE, "_background_"), island)
    assert areas(shapes) == [85]


def test_a_shape_under_background_is_reported(tmp_path):
    shapes = labelme(tmp_path, piece(HOLE), piece(SQUARE, "_background_"))
    assert not shapes
    assert "wholly covered" in reasons(shapes)


def test_a_circle_is_cut_at_the_picture_s_border(tmp_path):
    shapes = labelme(tmp_path, piece([[0, 50], [10, 50]], shape_type="circle"))
    assert areas(shapes) == pytest.approx([50 * np.pi], rel=0.001)


def test_a_mask_is_pasted_at_whole_pixels(tmp_path):
    mask = piece([[7.6, 2.9], [46.6, 31.9]], shape_type="mask", mask=png_in_base64(PIECES))
    (shape,) = labelme(tmp_path, mask)
    assert np.array_equal(pixels_of(shape, (32, 47), centre=0), np.pad(PIECES, [(2, 0), (7, 0)]))


def test_lines_are_closed_on_request(tmp_path):
    (shape,) = labelme(tmp_path, piece(SQUARE, shape_type="linestrip"), closed=True)
    assert (shape.closed, areas([shape])) == (True, [100])
