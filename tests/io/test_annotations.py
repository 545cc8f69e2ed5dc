import base64
import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

import shapekin as sk
from outlines import ellipse, rectangle
from pictures import MASK, area, disc, gap, read_text

SQUARE, BESIDE = rectangle(10, 10), rectangle(4, 4) + 20


def coco(tmp_path, *segmentations, **options):
    document = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 3, "name": "cat"}],
        "annotations": [
            {"id": 70 + n, "image_id": 1, "category_id": 3, "segmentation": segmentation}
            for n, segmentation in enumerate(segmentations)
        ],
    }
    return read_text(tmp_path / "c.json", json.dumps(document), **options)


def test_coco_polygons_keep_their_pieces_and_boxes_are_reported(tmp_path):
    pieces = [SQUARE.ravel().tolist(), BESIDE.ravel().tolist(), [1, 1, 2, 2]]
    shapes = coco(tmp_path, pieces, [], pieces[:1])
    assert [(shape.key, area(shape)) for shape in shapes] == [
        ("c.json#70", 116),
        ("c.json#72", 100),
    ]
    assert (shapes[0].metadata["category"], shapes[0].metadata["image"]) == ("cat", "a.jpg")
    assert "bounding box" in dict(shapes.skipped)["c.json#71"]


@pytest.mark.parametrize("mask", [MASK[:190], disc(0, 0, 90), disc(199, 199, 150)])
def test_both_run_length_forms_give_the_outline_of_the_mask(tmp_path, mask):
    compressed = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    compressed["counts"] = compressed["counts"].decode()
    changes = np.flatnonzero(np.diff(np.r_[False, mask.T.ravel()]))
    counted = {"size": mask.shape, "counts": np.diff(np.r_[0, changes, mask.size]).tolist()}
    a, b = coco(tmp_path, compressed, counted)
    assert np.array_equal(a.points, b.points)
    assert gap(a.points - 0.5, sk.Shape.from_mask(mask, background="dark").points) < 1e-9


@pytest.mark.parametrize("counts", [[5, 5], "55", "5~", [200, -100]])
def test_wrong_run_lengths_are_refused(tmp_path, counts):
    with pytest.raises(sk.ShapeError, match="run lengths"):
        list(coco(tmp_path, {"size": [10, 10], "counts": counts}))


def yolo_line(points, kind=1):
    return f"{kind} " + " ".join(f"{value:.6f}" for value in (points / [80, 40]).ravel())


def test_yolo_takes_its_size_from_the_option_or_the_picture(tmp_path):
    for name in ("labels/train", "images/train"):
        (tmp_path / name).mkdir(parents=True)
    path = tmp_path / "labels/train/a.txt"
    with pytest.raises(sk.ShapeError, match="size="):
        list(read_text(path, yolo_line(SQUARE) + "\n0 0.5 0.5 0.2 0.2\n"))
    assert np.allclose(sk.read(path, size=(80, 40))[0].points, SQUARE)

    Image.new("L", (80, 40)).save(tmp_path / "images/train/a.jpg")
    path.with_name("classes.txt").write_text("dog\ncat\n")
    shapes = sk.read(tmp_path)
    assert [(area(shape), shape.metadata["category"]) for shape in shapes] == [(100, "cat")]
    assert "bounding box" in dict(shapes.skipped)["labels/train/a.txt#2"]
    assert "a.txt" in dict(shapes.skipped)["images/train/a.jpg"]


def test_yolo_pieces_are_freed_from_the_line_that_links_them(tmp_path):
    linked = np.vstack([SQUARE[:3], BESIDE, BESIDE[:1], SQUARE[2:]])
    (shape,) = read_text(tmp_path / "a.txt", yolo_line(linked) + " 0.9", size=(80, 40))
    assert (len(shape.contours), area(shape), shape.metadata["score"]) == (2, 116, 0.9)


def test_labelme_joins_groups_and_reports_boxes_and_points(tmp_path):
    png = io.BytesIO()
    Image.fromarray(MASK).save(png, "PNG")
    pieces = [
        {"points": SQUARE.tolist(), "group_id": 0},
        {"points": [[0, 0], [3, 4]], "shape_type": "circle"},
        {"points": BESIDE.tolist(), "group_id": 0, "shape_type": "polygon"},
        {"points": SQUARE[:3].tolist(), "shape_type": "linestrip"},
        {
            "points": [[0, 0], [199, 199]],
            "shape_type": "mask",
            "mask": base64.b64encode(png.getvalue()).decode(),
        },
        {"points": [[0, 0], [3, 4]], "shape_type": "rectangle", "group_id": 0},
        {"points": [[0, 0]], "shape_type": "point"},
    ]
    document = {"imagePath": "a.png", "shapes": [{"label": "cat"} | piece for piece in pieces]}
    (tmp_path / "a.json").write_text(json.dumps(document))
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    shapes = sk.read(tmp_path)
    assert [shape.closed for shape in shapes] == [True, True, False, True]
    expected = [116, 25 * np.pi, 50, MASK.sum()]
    assert [area(shape) for shape in shapes] == pytest.approx(expected, rel=0.002)
    assert [item for item, _ in shapes.skipped] == ["a.json#5", "a.json#6", "a.png"]


def roi(kind, points=None, **fields):
    region = ImagejRoi(left=10, top=20, right=50, bottom=40)
    if points is not None:
        region = ImagejRoi.frompoints(np.float32(points))
    region.roitype = kind
    for name, value in fields.items():
        setattr(region, name, value)
    return region.tobytes()


def composite(*steps):
    return roi(ROI_TYPE.RECT, multi_coordinates=np.float32(steps), shape_roi_size=len(steps))


SPLINE = ROI_OPTIONS.SPLINE_FIT | ROI_OPTIONS.SUB_PIXEL_RESOLUTION
FRAME = (0, 0, 0, 1, 30, 0, 1, 30, 30, 1, 0, 30, 4)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (roi(ROI_TYPE.RECT), 800),
        (roi(ROI_TYPE.OVAL), 200 * np.pi),
        (roi(ROI_TYPE.RECT, rounded_rect_arc_size=10), 700 + 25 * np.pi),
        (roi(ROI_TYPE.POLYGON, SQUARE), 100),
        (roi(ROI_TYPE.POLYGON, ellipse(10, 10, count=10), options=SPLINE), 100 * np.pi),
        (composite(*FRAME, 0, 5, 5, 1, 15, 5, 1, 5, 15, 4), 850),
        (composite(*FRAME, 0, 5, 5, 2, 8, 15, 11, 5, 4), 880),
    ],
    ids=["rectangle", "oval", "rounded", "polygon", "spline", "hole", "curved hole"],
)
def test_imagej_regions_have_their_true_area(tmp_path, data, expected):
    (shape,) = read_text(tmp_path / "a.roi", data)
    assert area(shape) == pytest.approx(expected, rel=0.002)


def test_a_wand_outline_loses_its_staircase_as_its_mask_does(tmp_path):
    mask = disc(30, 30, 20.5)
    rows = np.flatnonzero(mask.any(axis=1))
    left = [(mask[y].argmax(), y + step) for y in rows for step in (0, 1)]
    right = [(61 - x, y) for x, y in reversed(left)]
    (shape,) = read_text(tmp_path / "a.roi", roi(ROI_TYPE.TRACED, left + right))
    assert gap(shape.points - 0.5, sk.Shape.from_mask(mask).points) < 1e-9


def test_a_roi_set_gives_its_regions_and_reports_its_marks(tmp_path):
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        archive.writestr("cell.roi", roi(ROI_TYPE.OVAL))
        archive.writestr("axon.roi", roi(ROI_TYPE.POLYLINE, SQUARE))
        archive.writestr("spots.roi", roi(ROI_TYPE.POINT, SQUARE))
        archive.writestr("arrow.roi", roi(ROI_TYPE.LINE, subtype=ROI_SUBTYPE.ARROW))
        archive.writestr("__MACOSX/._cell.roi", b"")
    shapes = sk.read(tmp_path / "RoiSet.zip")
    assert [(s.key, s.closed) for s in shapes] == [
        ("RoiSet.zip#cell", True),
        ("RoiSet.zip#axon", False),
    ]
    assert [item for item, _ in shapes.skipped] == ["RoiSet.zip#spots", "RoiSet.zip#arrow"]
