import numpy as np
import pytest
from PIL import Image

import shapekin as sk
from annotation_files import BESIDE, SQUARE, areas, reasons
from outlines import ellipse, rectangle
from pictures import MASK

SIZE = (80, 40)
BOX = "0 0.5 0.5 0.2 0.2"


def line(points, *more, category=1):
    return " ".join(f"{value:g}" for value in [category, *(points / SIZE).ravel(), *more])


def save(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png":
        Image.fromarray(MASK).resize(SIZE).save(path)
    else:
        path.write_text("\n".join(lines) + "\n")
    return path


def predictions(tmp_path, *lines):
    return sk.read(save(tmp_path / "a.txt", *lines), size=SIZE)


def test_the_size_comes_from_the_option_or_the_picture(tmp_path):
    path = save(tmp_path / "labels/train/a.txt", line(SQUARE), BOX)
    with pytest.raises(sk.ShapeError, match=r"not found.*size="):
        list(sk.read(path))
    assert np.allclose(sk.read(path, size=SIZE)[0].points, SQUARE)

    picture = save(tmp_path / "images/train/a.png")
    shapes = sk.read(tmp_path)
    assert (areas(shapes), shapes[0].metadata["image"]) == ([100], "a.png")
    assert "bounding box" in dict(shapes.skipped)["labels/train/a.txt#2"]
    assert "a.txt" in dict(shapes.skipped)["images/train/a.png"]

    picture.write_text("no picture")
    with pytest.raises(sk.ShapeError, match=r"a\.png cannot be read.*size="):
        list(sk.read(path))


def test_a_model_s_output_folder_gives_its_predictions_and_not_its_pictures(tmp_path):
    save(tmp_path / "a.png")
    save(tmp_path / "labels/a.txt", line(SQUARE, 0.9, 1))
    shapes = sk.read(tmp_path)
    assert (areas(shapes), shapes[0].metadata["track_id"]) == ([100], 1)


@pytest.mark.parametrize(("other", "expected"), [(BESIDE, 116), (rectangle(4, 4) + 3, 84)])
def test_pieces_and_holes_are_freed_from_the_line_that_links_them(tmp_path, other, expected):
    linked = np.vstack([SQUARE[:3], other, other[:1], SQUARE[2:]])
    (shape,) = predictions(tmp_path, line(linked, 0.9))
    assert (len(shape.contours), areas([shape]), shape.metadata["score"]) == (2, [expected], 0.9)


def test_empty_predictions_are_skipped_wherever_they_come(tmp_path):
    shapes = predictions(tmp_path, *["3 0.31"] * 5, line(SQUARE, 0.9), "2", "2 0.1 0.1 0.4")
    assert (areas(shapes), reasons(shapes).count("too few points")) == ([100], 7)
    assert "too few" in reasons(sk.read(save(tmp_path / "labels/a.txt", "3 0.31")))


@pytest.mark.parametrize(
    "endings", [[(0.9, 1), (0.8, 2)], [(0.7, 35)], [(0.9, 1)], [(4,), (1,)]], ids=str
)
def test_a_confidence_and_a_track_id_are_not_a_point(tmp_path, endings):
    shapes = predictions(tmp_path, *(line(SQUARE, *ending) for ending in endings))
    assert areas(shapes) == [100] * len(endings)
    assert [shape.metadata["track_id"] for shape in shapes] == [ending[-1] for ending in endings]
    scores = [ending[0] if len(ending) == 2 else None for ending in endings]
    assert [shape.metadata.get("score") for shape in shapes] == scores


@pytest.mark.parametrize("track_id", [1, 7])
def test_a_tracked_box_is_not_a_triangle(tmp_path, track_id):
    assert "bounding box" in reasons(predictions(tmp_path, f"{BOX} 0.9 {track_id}"))


def test_a_last_point_on_the_border_is_not_a_track_id(tmp_path):
    assert areas(predictions(tmp_path, line(rectangle(20, 40)))) == [800]
    assert areas(predictions(tmp_path, line(np.array([[10, 0], [20, 0], [15, 40]]), 0.5))) == [200]


def pose(width, seed):
    rng = np.random.default_rng(seed)
    key_points = rng.uniform(0.25, 0.75, (12, width))
    return " ".join(f"{value:g}" for value in [0, 0.5, 0.5, 0.55, 0.6, *key_points.ravel()])


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("ending", ["", " 0.9", " 0.9 4"])
def test_key_points_are_known_without_a_description(tmp_path, width, ending):
    shapes = predictions(tmp_path, *(pose(width, seed) + ending for seed in range(3)))
    assert (len(shapes), reasons(shapes).count("key points")) == (0, 3)


def test_key_points_are_known_by_their_flags_or_the_description(tmp_path):
    assert "key points" in reasons(predictions(tmp_path, f"{BOX} 0.4 0.4 2 0 0 0 0.6 0.5 1"))
    save(tmp_path / "hands.yaml", "kpt_shape: [2, 2]")
    assert "key points" in reasons(sk.read(save(tmp_path / "labels/a.txt", f"{BOX} .4 .4 .6 .5")))


def test_a_small_polygon_in_the_middle_is_not_key_points(tmp_path):
    assert len(predictions(tmp_path, line(ellipse(12, 6, (40, 20), count=12)))) == 1


@pytest.mark.parametrize(
    ("labels", "description", "text", "expected"),
    [
        ("labels/train", "data.yaml", "names:\n  0: yes\n  1: no", "no"),
        ("train/labels", "data.yaml", "nc: 2\nnames: ['bolt', 'nut']", "nut"),
        ("labels", "parts-seg.yml", "names:\n- bolt\n- écrou # French", "écrou"),
        ("parts/labels", "parts.yaml", "path: ../parts\nnames: [bolt, nut]", "nut"),
        ("parts/labels", "data.yaml", "path: ../birds\nnames: [tit, wren]", None),
        ("labels", "labels/classes.txt", "bolt\nwing nut", "wing nut"),
        ("labels", "classes.txt", "bolt\nnut", "nut"),
        ("labels", "data.yaml", "names: [bolt]", None),
        ("labels", "unrelated.yaml", "{{{", None),
    ],
)
def test_class_names_come_from_the_set_s_own_description(
    tmp_path, labels, description, text, expected
):
    save(tmp_path / labels / "a.txt", line(SQUARE))
    (tmp_path / description).write_text(text, "utf-8")
    (shape,) = sk.read(tmp_path, size=SIZE)
    assert (shape.metadata["category_id"], shape.metadata.get("category")) == (1, expected)


def test_an_edited_description_is_read_again_and_a_broken_one_is_named(tmp_path):
    path = save(tmp_path / "labels/a.txt", line(SQUARE, category=0))
    for name in ("bolt", "stud"):
        save(tmp_path / "data.yaml", f"names: [{name}]")
        assert sk.read(path, size=SIZE)[0].metadata["category"] == name
    save(tmp_path / "data.yaml", "names: [bolt")
    with pytest.raises(sk.ShapeError, match=r"data\.yaml is not valid YAML"):
        list(sk.read(path, size=SIZE))


@pytest.mark.parametrize(
    ("labels", "unlabelled"),
    [
        ("labels/a.txt", "images/b.png"),
        ("labels/train/a.txt", "images/test/b.png"),
        ("train/labels/a.txt", "test/images/b.png"),
        ("a.txt", "b.png"),
    ],
)
def test_an_unlabelled_picture_of_a_set_is_not_traced(tmp_path, labels, unlabelled):
    save(tmp_path / labels, line(SQUARE))
    save(tmp_path / unlabelled)
    save(tmp_path / "classes.txt", "bolt", "nut")
    save(tmp_path / "train.txt", "./images/a.png", "./images/b.png")
    shapes = sk.read(tmp_path, size=SIZE)
    assert [shape.key for shape in shapes] == [labels]
    assert "no labels" in dict(shapes.skipped)[unlabelled]


def test_pictures_beside_a_folder_of_other_labels_are_traced(tmp_path):
    save(tmp_path / "images/a.png")
    save(tmp_path / "labels/a.txt", "An oak leaf")
    assert [shape.key for shape in sk.read(tmp_path)] == ["images/a.png"]
