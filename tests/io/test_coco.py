import numpy as np
import pytest
from pycocotools import mask as coco_mask

import shapekin as sk
from annotation_files import (
    BESIDE,
    PIECES,
    SQUARE,
    areas,
    pixels_of,
    read_json,
    reasons,
    run_lengths,
)
from outlines import rectangle
from pictures import MASK, disc, gap

SIZE = (150, 200)


def coco(tmp_path, *segmentations, size=SIZE, **options):
    document = {
        "images": [{"id": 1, "file_name": "a.jpg", "height": size[0], "width": size[1]}],
        "categories": [{"id": 3, "name": "cat"}],
        "annotations": [
            {"id": 70 + n, "image_id": 1, "category_id": 3, "segmentation": segmentation}
            for n, segmentation in enumerate(segmentations)
        ],
    }
    return read_json(tmp_path, document, **options)


def flat(*rings):
    return [np.ravel(ring).tolist() for ring in rings]


def compressed(mask):
    runs = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    return runs | {"counts": runs["counts"].decode()}


def test_polygons_keep_their_pieces_and_boxes_are_reported(tmp_path):
    shapes = coco(tmp_path, [*flat(SQUARE, BESIDE), [1, 1, 2, 2]], [], flat(SQUARE))
    assert [shape.key for shape in shapes] == ["a.json#70", "a.json#72"]
    assert areas(shapes) == [116, 100]
    assert np.array_equal(shapes[1].points, SQUARE)
    assert (shapes[0].metadata["category"], shapes[0].metadata["image"]) == ("cat", "a.jpg")
    assert "bounding box" in dict(shapes.skipped)["a.json#71"]


@pytest.mark.parametrize("seed", range(12))
def test_polygons_that_overlap_cross_and_stray_give_the_mask_of_pycocotools(tmp_path, seed):
    rng = np.random.default_rng(seed)
    polygons = flat(*rng.uniform(-30, 220, (1 + seed % 3, 3 + seed % 4, 2)))
    expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, *SIZE))) > 0
    (shape,) = coco(tmp_path, polygons)
    # pycocotools rounds each edge to a fifth of a pixel.
    outline_length = sum(np.hypot(*(ring - np.roll(ring, 1, 0)).T).sum() for ring in shape.contours)
    assert np.count_nonzero(pixels_of(shape, SIZE) != expected) < 0.15 * outline_length
    assert areas([shape])[0] == pytest.approx(expected.sum(), abs=0.15 * outline_length)


def test_halves_that_touch_are_one_outline(tmp_path):
    (shape,) = coco(tmp_path, flat(SQUARE, SQUARE + np.array([10, 0])))
    assert (len(shape.contours), areas([shape])) == (1, [200])


@pytest.mark.parametrize("size", [(0, 0), (None, None)])
def test_a_picture_of_unknown_size_cuts_nothing(tmp_path, size):
    assert areas(coco(tmp_path, flat(rectangle(500, 10)), size=size)) == [5000]


@pytest.mark.parametrize(
    ("segmentation", "reason"),
    [
        ([[1, 1, 2, 2]], "encloses nothing"),
        ([[1, 1, 2, 2, 5, 5]], "encloses nothing"),
        (flat(SQUARE + 500), "outside its picture"),
        ({"size": [2, 2], "counts": [4]}, "empty"),
        (compressed(np.zeros((4, 4))), "empty"),
    ],
)
def test_an_annotation_without_area_is_skipped(tmp_path, segmentation, reason):
    shapes = coco(tmp_path, segmentation, flat(SQUARE))
    assert areas(shapes) == [100]
    assert reason in reasons(shapes)


@pytest.mark.parametrize("polygon", [SQUARE.ravel().tolist(), SQUARE.tolist(), [SQUARE.tolist()]])
def test_the_polygons_that_converters_write_are_read(tmp_path, polygon):
    assert areas(coco(tmp_path, polygon)) == [100]


def test_a_broken_polygon_spares_the_others(tmp_path):
    shapes = coco(tmp_path, [[0, 0, 4, None, 4, 4]], flat(SQUARE), on_error="skip")
    assert areas(shapes) == [100]
    assert "null" in dict(shapes.skipped)["a.json#70"]


@pytest.mark.parametrize("mask", [MASK[:190], disc(0, 0, 90), disc(199, 199, 150)])
def test_both_run_length_forms_give_the_outline_of_the_mask(tmp_path, mask):
    a, b = coco(tmp_path, compressed(mask), {"size": mask.shape, "counts": run_lengths(mask.T)})
    assert np.array_equal(a.points, b.points)
    assert gap(a.points - 0.5, sk.Shape.from_mask(mask, background="dark").points) < 1e-6


def test_a_mask_keeps_its_specks_unless_asked(tmp_path):
    (shape,) = coco(tmp_path, compressed(PIECES))
    assert np.array_equal(pixels_of(shape, PIECES.shape), PIECES)
    assert len(coco(tmp_path, compressed(PIECES), min_area=3)[0].contours) == 3


def test_a_small_mask_in_a_vast_picture_lies_where_it_should(tmp_path):
    side = 20_000
    counts = [side * 900 + 700, 4, *[side - 4, 4] * 3]
    runs = {"size": [side, side], "counts": [*counts, side * side - sum(counts)]}
    assert coco(tmp_path, runs)[0].points.mean(axis=0) == pytest.approx([902, 702], abs=0.2)


@pytest.mark.parametrize("counts", [[5, 5], "55", "5~", "5P", "", [200, -100], [99.5, 0.5]])
def test_wrong_run_lengths_are_refused(tmp_path, counts):
    with pytest.raises(sk.ShapeError, match="run lengths"):
        list(coco(tmp_path, {"size": [10, 10], "counts": counts}))


def test_ids_and_sizes_may_be_floats_or_text(tmp_path):
    document = {
        "images": [{"id": "1", "file_name": "a.jpg", "width": "5", "height": 20.0}],
        "annotations": [{"image_id": 1.0, "segmentation": flat(SQUARE)}],
    }
    shapes = read_json(tmp_path, document)
    assert (areas(shapes), shapes[0].metadata["image"]) == ([50], "a.jpg")


def test_a_model_s_results_keep_their_scores(tmp_path):
    results = [{"image_id": 1, "score": n / 4, "segmentation": flat(SQUARE)} for n in range(2)]
    assert [shape.metadata["score"] for shape in read_json(tmp_path, results)] == [0, 0.25]
