"""What holds for all the annotation formats: their folders, their limits and their errors."""

import copy
import json
import struct
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import shapekin as sk
from annotation_files import BESIDE, SQUARE, areas, brush_code, png_in_base64, read_json
from pictures import MASK, read_text
from shapekin._io.coerce import as_shape
from shapekin._io.dispatch import json_file
from shapekin._io.formats.imagej.writer import write
from shapekin._io.support import archives
from shapekin._io.support.items import parse_item

POINTS = SQUARE.tolist()
FLAT = SQUARE.ravel().tolist()
SIZE = {"original_width": 2, "original_height": 2}
VIA_POLYGON = {"name": "polygon", "all_points_x": FLAT[::2], "all_points_y": FLAT[1::2]}
DOCUMENTS = {
    "coco": {
        "images": [{"id": 1, "file_name": "my photo.png", "width": 30, "height": 30}],
        "annotations": [
            {"image_id": 1, "segmentation": [FLAT]},
            {"segmentation": {"size": [4, 4], "counts": "52203"}},
        ],
    },
    "labelme": {
        "imagePath": "..\\images\\my photo.png",
        "shapes": [
            {"label": "a", "points": POINTS, "group_id": 1},
            {
                "shape_type": "mask",
                "points": POINTS[:2],
                "mask": png_in_base64(MASK[99:102, 99:102]),
            },
            {"label": "_background_", "shape_type": "circle", "points": [[5, 5], [6, 6]]},
        ],
    },
    "via": {"a": {"filename": "my photo.png", "regions": [{"shape_attributes": VIA_POLYGON}]}},
    "via 3": {
        "attribute": {"1": {"aname": "kind", "options": {"0": "cat"}}},
        "file": {"1": {"fname": "my photo.png"}},
        "metadata": {"a": {"vid": "1", "xy": [3, 5, 5, 2], "av": {"1": "0"}}},
    },
    "label studio": {
        "data": {"image": "/data/local-files/?d=set/my%20photo.png"},
        "annotations": [
            {"result": [SIZE | {"value": {"points": POINTS, "polygonlabels": ["cat"]}}]},
            {"result": [SIZE | {"value": {"rle": brush_code(np.ones((2, 2), int))}}]},
        ],
    },
}
CVAT = (
    '<annotations><image name="my photo.png" width="30" height="30">'
    '<polygon label="a" group_id="1" points="1,1;9,1;9,9"/><ellipse cx="9" cy="9" rx="3" ry="4"/>'
    '<mask rle="1, 3, 2" left="1" top="1" width="3" height="2"/></image></annotations>'
)
VIA_CSV = (
    "filename,region_shape_attributes\n"
    'my photo.png,"{""name"":""circle"",""cx"":1,""cy"":2,""r"":3}"\n'
)
TEXTS = {f"{name}.json": json.dumps(document) for name, document in DOCUMENTS.items()}
TEXTS |= {"cvat.xml": CVAT, "via.csv": VIA_CSV}
CELLPOSE = "1,1,1,2,1,3,2,3,3,3,3,2,3,1,2,1\n\n1,1,9,1,9,9\n"
YOLO = "3 0.1 0.1 0.5 0.1 0.5 0.7 0.9 2\n1 0.5 0.5 0.2 0.2 0.9 1\n"


def save_pictures(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        Image.fromarray(MASK).save(folder / name)


def traced(shapes):
    return [shape.key for shape in shapes if shape.metadata["source"].endswith(".png")]


@pytest.mark.parametrize("place", [".", "images", "annotations"])
@pytest.mark.parametrize("name", TEXTS)
def test_a_picture_is_not_traced_if_its_annotations_are_read(tmp_path, name, place):
    save_pictures(tmp_path / "images", "my photo.png", "other.png")
    (tmp_path / place).mkdir(exist_ok=True)
    (tmp_path / place / name).write_text(TEXTS[name])
    shapes = sk.read(tmp_path)
    assert traced(shapes) == ["images/other.png"]
    assert name in dict(shapes.skipped)["images/my photo.png"]
    assert len(traced(sk.read(tmp_path, include=lambda path: path.suffix == ".png"))) == 2


def test_annotations_outside_the_folder_that_is_read_do_not_count(tmp_path):
    save_pictures(tmp_path / "images", "my photo.png")
    (tmp_path / "cvat.xml").write_text(CVAT)
    assert traced(sk.read(tmp_path / "images")) == ["my photo.png"]


def test_cellpose_s_cells_are_read_once(tmp_path):
    save_pictures(tmp_path, "a.png", "a_cp_masks.png")
    (tmp_path / "a_cp_outlines.txt").write_text(CELLPOSE)
    assert [shape.key for shape in sk.read(tmp_path)] == [f"a_cp_outlines.txt#{n}" for n in (1, 3)]


@pytest.mark.parametrize("document", [[], 7, {"annotations": {"a": 1}}, {"shapes": 3}, {"a": {}}])
def test_other_json_does_not_stop_a_folder(tmp_path, document):
    (tmp_path / "a.json").write_text(json.dumps(document))
    assert "not GeoJSON" in dict(sk.read(tmp_path).skipped)["a.json"]


def test_a_record_of_a_geojson_sequence_may_take_several_lines(tmp_path):
    record = json.dumps({"type": "Polygon", "coordinates": [[*POINTS, POINTS[0]]]}, indent=1)
    shapes = read_text(tmp_path / "a.geojsons", f"\x1e{record}\n" * 2, geographic=False)
    assert areas(shapes) == [100, 100]


@pytest.mark.parametrize("dtype", [float, np.int32, np.uint8])
def test_an_array_is_freed_from_the_line_that_links_its_pieces(dtype):
    far = BESIDE + 50
    shape = as_shape(np.vstack([SQUARE[:3], far, far[:1], SQUARE[2:]]).astype(dtype))
    assert (len(shape.contours), areas([shape])) == (2, [116])


def test_an_array_keeps_a_neck_one_pixel_wide():
    neck = [(0, 0), (1, 1), (2, 1), (3, 1), (4, 0), (4, 1), (4, 2), (3, 1), (2, 1), (1, 1), (0, 2)]
    assert np.array_equal(as_shape(neck).points, neck)


def test_a_bug_in_a_reader_is_not_blamed_on_the_file():
    with pytest.raises(KeyError):
        parse_item(1, lambda: {}["points"])


HUGE = 10**6
# The header of a PNG file of 50,000 x 50,000 pixels.
HUGE_PNG = "iVBORw0KGgoAAAANSUhEUgAAw1AAAMNQAQAAAABj1ABnAAAAAElEQVQ="


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([{"segmentation": {"size": [HUGE] * 2, "counts": [0, HUGE**2]}}])),
        ("a.json", TEXTS["label studio.json"].replace(": 2,", f": {HUGE**2 // 1000},")),
        (
            "a.json",
            json.dumps({"shapes": [DOCUMENTS["labelme"]["shapes"][1] | {"mask": HUGE_PNG}]}),
        ),
        ("a.xml", CVAT.replace('width="3" height="2"', f'width="{HUGE}" height="{HUGE}"')),
    ],
    ids=["coco", "label studio", "labelme", "cvat"],
)
def test_a_mask_that_claims_too_many_pixels_is_refused(tmp_path, name, text):
    with pytest.raises(sk.ShapeError, match="limit is 400,000,000"):
        list(read_text(tmp_path / name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([{"segmentation": [FLAT * 30]}])),
        ("a.txt", "0" + " 0.5" * 240),
        ("a_cp_outlines.txt", "1," * 240),
        ("a.xml", CVAT.replace("1,1;", "1,1;" * 120)),
    ],
    ids=["coco", "yolo", "cellpose", "cvat"],
)
def test_too_many_points_are_refused(tmp_path, monkeypatch, name, text):
    monkeypatch.setattr("shapekin._io.support.text.MAX_VERTICES", 100)
    monkeypatch.setattr(json_file, "SHORTEST_OVERLONG_LIST", 400)
    with pytest.raises(sk.ShapeError, match="more points than the limit"):
        list(read_text(tmp_path / name, text))


def test_a_roi_that_claims_too_many_points_is_refused(tmp_path):
    header = b"Iout" + bytes(14) + struct.pack(">i", 20_000_001) + bytes(42)
    with pytest.raises(sk.ShapeError, match="more points than the limit"):
        list(read_text(tmp_path / "a.roi", header))


@pytest.mark.parametrize("name", ["{}.roi", "{}/annotations.xml"])
def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(3):
            archive.writestr(name.format(number), bytes(400))
    with pytest.raises(sk.ShapeError, match="unpacks to 1,200 bytes"):
        list(sk.read(tmp_path / "a.zip"))


@pytest.mark.parametrize("depth", [150, 800, 100_000])
def test_deep_json_is_refused(tmp_path, depth):
    text = f'[{{"segmentation": [{FLAT}], "attributes": {"[" * depth}{"]" * depth}}}]'
    with pytest.raises(sk.ShapeError, match="nested"):
        list(read_text(tmp_path / "a.json", text))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mangled")


def check_is_foreseen(read):
    """A reader gives shapes or its own error, and not one that was caught on its behalf."""
    try:
        shapes = list(read())
    except sk.ShapeError as error:
        assert error.__cause__ is None
    else:
        json.dumps([shape.metadata for shape in shapes], allow_nan=False)


def members(value):
    """Each (container, key) of a document, at any depth."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 3)):
            yield value, key
            yield from members(value[key])


STRANGE_VALUES = [None, True, -1, 2.5, 10**400, np.nan, "x", [], [[1, 2], [3]], {}, {"a": [1]}]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_any_value_anywhere_in_a_document_is_foreseen(folder, name):
    document = copy.deepcopy(DOCUMENTS[name])
    for container, key in list(members(document)):
        original = container[key]
        for container[key] in STRANGE_VALUES:
            check_is_foreseen(lambda: read_json(folder, document))
        container[key] = original


@pytest.fixture(scope="module")
def samples(folder):
    write(folder / "sample.zip", [sk.Shape.from_contours([SQUARE, BESIDE], key="a")])
    with zipfile.ZipFile(folder / "sample.zip") as archive:
        binary = {"a.roi": archive.read("a.roi"), "a.zip": (folder / "sample.zip").read_bytes()}
    texts = {"a.xml": CVAT, "a.csv": VIA_CSV, "a_cp_outlines.txt": CELLPOSE, "a.txt": YOLO}
    return binary | {name: text.encode() for name, text in texts.items()}


SCRAPS = [*(bytes([byte]) for byte in b'019-.,;"<&{ \n\0\x7f\xff'), b"", b"nan", b"99999999999"]
EDITS = st.lists(st.tuples(st.integers(0, 600), st.sampled_from(SCRAPS)), max_size=4)


@pytest.mark.parametrize("name", ["a.roi", "a.zip", "a.xml", "a.csv", "a_cp_outlines.txt", "a.txt"])
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(edits=EDITS)
def test_any_damage_to_a_file_is_foreseen(folder, samples, name, edits):
    data = samples[name]
    for place, scrap in edits:
        start = place % len(data)
        data = data[:start] + scrap + data[start + 1 :]
    check_is_foreseen(lambda: read_text(folder / name, data, size=(80, 40)))
