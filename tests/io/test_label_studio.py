import numpy as np
import pytest

import shapekin as sk
from annotation_files import (
    PIECES,
    SQUARE,
    areas,
    brush_code,
    farthest_point,
    pixels_of,
    read_json,
    reasons,
)

SIZE = {"original_width": 200, "original_height": 100}
POINTS = (SQUARE / [2, 1]).tolist()
POLYGON = SIZE | {"id": "p", "value": {"points": POINTS, "polygonlabels": ["cat"]}}
BRUSH_SIZE = {"original_width": 40, "original_height": 30}


def task(*results, **members):
    annotations = [{"id": 8, "completed_by": 2, "result": results}]
    return {"id": 4, "data": {"photo": "/data/a.png"}, "annotations": annotations} | members


FORMS = {
    "export": [task(POLYGON)],
    "one task": task(POLYGON),
    "old export": [task(annotations=None, completions=task(POLYGON)["annotations"])],
    "predictions": [task(annotations=[], predictions=task(POLYGON)["annotations"])],
    "cloud storage": {"id": 8, "result": [POLYGON], "task": task()},
    "minimal": [
        {"id": 4, "photo": "/data/a.png", "annotator": 2, "annotation_id": 8}
        | {"label": [POLYGON["value"] | SIZE]}
    ],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_polygon_in_pixels(tmp_path, form):
    (shape,) = read_json(tmp_path, FORMS[form])
    assert np.allclose(shape.points, SQUARE)
    expected = {"label": "cat", "image": "/data/a.png", "task_id": 4, "annotation_id": 8}
    assert shape.metadata.items() >= expected.items()


def test_an_ellipse_is_turned_in_pixels_and_not_in_percent(tmp_path):
    value = {"x": 25, "y": 60, "radiusX": 5, "radiusY": 2, "rotation": 30}
    (shape,) = read_json(tmp_path, [task(SIZE | {"value": value})])
    assert areas([shape]) == pytest.approx([20 * np.pi], rel=0.001)
    assert farthest_point(shape, (50, 60)) == pytest.approx([50 + 5 * 3**0.5, 65])


@pytest.mark.parametrize(("inside", "outside"), [(255, 0), (1, 0), (200, 40)])
def test_a_brush_mask_is_where_the_stroke_is_more_than_half_opaque(tmp_path, inside, outside):
    value = {"format": "rle", "rle": brush_code(np.where(PIECES, inside, outside))}
    (shape,) = read_json(tmp_path, [task(BRUSH_SIZE | {"value": value})])
    assert np.array_equal(pixels_of(shape, PIECES.shape), PIECES)


@pytest.mark.parametrize("code", [brush_code(PIECES * 1)[:-9], brush_code(PIECES * 1, 10**9), []])
def test_a_damaged_brush_mask_is_refused(tmp_path, code):
    with pytest.raises(sk.ShapeError, match="brush mask"):
        list(read_json(tmp_path, [task(BRUSH_SIZE | {"value": {"rle": code}})]))


def test_the_results_of_one_region_are_one_shape(tmp_path):
    values = [{}, {"labels": ["cat"]}, {"choices": ["calm"]}]
    results = [
        SIZE | {"id": "p", "from_name": "mood", "value": {"points": POINTS} | v} for v in values
    ]
    (shape,) = read_json(tmp_path, [task(*results)])
    assert shape.metadata.items() >= {"label": "cat", "mood": "calm"}.items()


def test_different_outlines_with_one_id_are_all_read(tmp_path):
    other = POLYGON | {"value": {"points": POINTS[:3]}}
    assert areas(read_json(tmp_path, [task(POLYGON, other)])) == [100, 50]


def test_what_is_not_read_is_reported(tmp_path):
    box = SIZE | {"value": {"x": 1, "y": 1, "width": 5, "height": 5}}
    choice = {"type": "choices", "value": {"choices": ["night"]}}
    cancelled = task(annotations=[{"was_cancelled": True, "result": [POLYGON]}])
    first = task(POLYGON, box, choice, predictions=[{"result": [POLYGON]}], drafts=[{}])
    shapes = read_json(tmp_path, [first, cancelled])
    assert [shape.key for shape in shapes] == ["a.json"]
    for word in ("bounding box", "choices", "cancelled", "draft", "annotations are read"):
        assert word in reasons(shapes)


def test_a_missing_size_is_asked_for(tmp_path):
    document = [task({"value": POLYGON["value"]})]
    with pytest.raises(sk.ShapeError, match="size="):
        list(read_json(tmp_path, document))
    assert areas(read_json(tmp_path, document, size=(200, 100))) == [100]
