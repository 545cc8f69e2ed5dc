import csv
import io
import json

import numpy as np
import pytest

import shapekin as sk
from annotation_files import SQUARE, areas, farthest_point, read_json, reasons
from pictures import read_text

X, Y = SQUARE.T.tolist()
SHAPES = [
    {"name": "polygon", "all_points_x": X, "all_points_y": Y},
    {"name": "rect", "x": 1, "y": 1, "width": 5, "height": 5},
    {"name": "circle", "cx": 20, "cy": 20, "r": 5},
    {"name": "ellipse", "cx": 50, "cy": 60, "rx": 10, "ry": 2, "theta": np.pi / 6},
    {"name": "polyline", "all_points_x": X[:3], "all_points_y": Y[:3]},
    {"name": "point", "cx": 1, "cy": 1},
]
ATTRIBUTES = {"kind": 'a "cat", asleep', "image": "blurred", "flaws": {"cut": True, "dim": False}}
REGIONS = [{"shape_attributes": shape, "region_attributes": ATTRIBUTES} for shape in SHAPES]
PICTURE = {"filename": "a,b.png", "size": 9, "regions": REGIONS, "file_attributes": {"site": "A"}}
UNMARKED = {"filename": "c.png", "size": 9, "regions": [], "file_attributes": {}}
EXPORT = {"c.png9": UNMARKED, "a,b.png9": PICTURE}


def as_csv(delimiter, start=""):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    columns = "file_size file_attributes region_count region_id region_shape_attributes"
    writer.writerow([f"{start}filename", *columns.split(), "region_attributes"])
    writer.writerow(["c.png", 9, "{}", 0, 0, "{}", "{}"])
    for number, shape in enumerate(SHAPES):
        text.write(f"a,b.png{delimiter}")
        writer.writerow([9, '{"site":"A"}', 6, number, json.dumps(shape), json.dumps(ATTRIBUTES)])
    return text.getvalue()


FORMS = {
    "export.json": json.dumps(EXPORT),
    "project.json": json.dumps({"_via_settings": {}, "_via_img_metadata": EXPORT}),
    "version 1.json": json.dumps({"a": PICTURE | {"regions": dict(enumerate(REGIONS))}}),
    "export.csv": as_csv(","),
    "version 1.csv": as_csv(",", start="#"),
    "retyped.csv": "My regions\n" + as_csv(",").replace("region_", " Region_"),
    "spreadsheet.csv": "\ufeff" + as_csv(";"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_regions(tmp_path, name):
    shapes = read_text(tmp_path / name, FORMS[name])
    assert [shape.key for shape in shapes] == [f"{name}#a,b.png:{n}" for n in (1, 3, 4, 5)]
    assert [shape.closed for shape in shapes] == [True, True, True, False]
    assert areas(shapes) == pytest.approx([100, 25 * np.pi, 20 * np.pi, 50], rel=0.001)
    assert farthest_point(shapes[2], (50, 60)) == pytest.approx([50 + 5 * 3**0.5, 65])
    assert "bounding box" in reasons(shapes)
    assert len(shapes.skipped) == 2
    assert shapes[0].metadata == {
        "image": "a,b.png",
        "original_image": "blurred",
        "site": "A",
        "kind": 'a "cat", asleep',
        "flaws": ["cut"],
        "source": str(tmp_path.resolve() / name),
    }


def test_a_project_of_version_3_gives_its_regions_with_the_names_of_their_options(tmp_path):
    regions = {"p": [7, *SQUARE.ravel()], "e": [4, 9, 9, 4, 2], "r": [2, 1, 1, 5, 5], "none": []}
    project = {
        "attribute": {"1": {"aname": "kind", "options": {"0": "cat", "1": "dog"}}},
        "file": {"4": {"fname": "a.png"}},
        "view": {"2": {"fid_list": [4]}},
        "metadata": {
            id: {"vid": "2", "z": [], "xy": xy, "av": {"1": "1"}} for id, xy in regions.items()
        },
    }
    shapes = read_json(tmp_path, project)
    assert areas(shapes) == pytest.approx([100, 8 * np.pi], rel=0.001)
    assert shapes[0].metadata.items() >= {"kind": "dog", "image": "a.png"}.items()
    assert [item for item, _ in shapes.skipped] == ["a.json#r", "a.json#none"]


def test_a_polygon_needs_a_y_for_each_x(tmp_path):
    region = {"shape_attributes": SHAPES[0] | {"all_points_y": Y[1:]}}
    with pytest.raises(sk.ShapeError, match="one y for each x"):
        list(read_json(tmp_path, {"a": PICTURE | {"regions": [region]}}))
