"""What a user has attached to a shape stays with that shape when its file is added again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from samples import tabulate

import shapekin as sk
from outlines import blob

SPOTS = {"a": (70, 60), "b": (220, 75), "c": (370, 90), "d": (90, 230), "e": (250, 245)}


def plate(names, radius=12, alike=False):
    """A picture with a blob at the spot of each name."""
    picture = Image.new("L", (450, 320), "white")
    for name in names:
        points = blob(0 if alike else ord(name))
        points = (points - points.mean(axis=0)) / points.std() * 2 * radius + SPOTS[name]
        ImageDraw.Draw(picture).polygon([*map(tuple, points)], "black")
    return picture


def name_at(point):
    return min(SPOTS, key=lambda name: np.hypot(*(point - SPOTS[name])))


def labelled(picture):
    """A database of the picture, in which each shape is labelled with the name of its spot."""
    picture.save("plate.png")
    db = sk.ShapeDatabase()
    db.sync(sk.read("plate.png", units="mm"), metadata={"site": "A"})
    names = [name_at(shape.points.mean(axis=0)) for shape in db.shapes()]
    db.annotate(pd.DataFrame({"name": names}, index=list(db)))
    return db


def labels_after(db, picture, to_original=lambda point: point, **options):
    """For each spot that has a shape once the file is the new picture, that shape's label."""
    picture.save("plate.png")
    db.sync(sk.read("plate.png", **options))
    assert {shape.units for shape in db.shapes()} == {"mm"}
    return {
        name_at(to_original(shape.points.mean(axis=0))): shape.metadata.get("name")
        for shape in db.shapes()
    }


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.parametrize("radius", [12, 13])
@pytest.mark.parametrize(
    ("before", "after"),
    [("bcd", "abcd"), ("abcd", "bcd"), ("abc", "bce"), ("b", "ab"), ("ab", "b")],
)
def test_labels_follow_their_objects_through_a_renumbering(before, after, radius, alike):
    db = labelled(plate(before, alike=alike))
    found = labels_after(db, plate(after, radius, alike))
    if alike and len(before) == len(after):  # The new object may be the lost one, moved.
        found["e"] = None
    assert found == {name: name if name in before else None for name in after}


@pytest.mark.parametrize(
    ("alike", "edit", "undo"),
    [
        (False, lambda picture: picture.rotate(180), lambda point: [449, 319] - point),
        (False, lambda picture: picture.resize((900, 640)), lambda point: point / 2),
        (True, lambda picture: picture.resize((900, 640)), lambda point: point / 2),
        (
            True,
            lambda picture: picture.crop((-146, -12, 450, 320)),
            lambda point: point - [146, 12],
        ),
    ],
)
def test_labels_follow_their_objects_when_the_whole_picture_changes(alike, edit, undo):
    picture = plate("abcde", alike=alike)
    edited = edit(Image.eval(picture, lambda grey: 255 - grey))  # Cropping pads with black.
    assert labels_after(labelled(picture), edited, undo) == {name: name for name in "abcde"}


def test_labels_survive_new_options():
    db = labelled(plate("abc"))
    assert labels_after(db, plate("abc"), min_area=3) == {name: name for name in "abc"}


def test_a_label_that_no_shape_inherits_is_reported():
    db = labelled(plate("abc"))
    plate("bce").save("plate.png")
    [(item, reason)] = db.sync(sk.read("plate.png")).skipped
    assert "plate.png#" in item
    assert "{'name': 'a'}" in reason
    assert [shape.metadata["site"] for shape in db.shapes()] == ["A"] * 3


def tagged(**outlines):
    tabulate("a.csv", **outlines)
    db = sk.ShapeDatabase()
    db.sync(sk.read("a.csv"))
    db.annotate(pd.DataFrame({"was": list(outlines)}, index=list(db)))
    return db


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"p": blob(2), "q": blob(1)}, {"p": "q", "q": "p"}),  # the ids are swapped
        ({"x": blob(1).round(3), "p": blob(2).round(3)}, {"x": "p", "p": "q"}),
        ({"p": blob(7) + 40, "q": blob(8)}, {"p": "p", "q": "q"}),  # both are drawn again
        ({"new": blob(3), "p": blob(1), "q": blob(2)}, {"new": None, "p": "p", "q": "q"}),
    ],
)
def test_in_a_table_the_points_count_first_and_then_the_ids(after, expected):
    db = tagged(p=blob(1), q=blob(2))
    tabulate("a.csv", **after)
    db.sync(sk.read("a.csv"))
    assert {key.split("#")[1]: db[key].metadata.get("was") for key in db} == expected


def write_table(header, **fields):
    rows = "".join(f"{x},{y},{','.join(fields.values())}\n" for x, y in blob(1))
    Path("a.csv").write_text(f"{header},{','.join(fields)}\n{rows}")


@pytest.mark.parametrize("way", ["sync", "annotate", "add_many"])
def test_the_files_own_fields_follow_the_file_unless_the_user_overrode_them(way):
    write_table("x,y", species="oak", colour="red", stale="yes")
    db = sk.ShapeDatabase()
    if way == "add_many":
        db.add_many(sk.read("a.csv"), metadata={"species": "elm"})
        assert db.sync(sk.read("a.csv")).unchanged == 1
    else:
        db.sync(sk.read("a.csv"), metadata={"species": "elm"} if way == "sync" else None)
    if way == "annotate":
        db.annotate(pd.DataFrame({"species": ["elm"]}, index=["a"]))
    write_table("x,y", species="ash", colour="green")
    db.sync(sk.read("a.csv"))
    metadata = db["a.csv"].metadata
    assert (metadata["species"], metadata["colour"]) == ("elm", "green")
    # Only `sync` records that a field was the file's. Otherwise it may be the user's, and stays.
    assert ("stale" in metadata) == (way == "add_many")


@pytest.mark.parametrize(("stated", "expected"), [(None, "cm"), ("in", "in")])
def test_units_follow_the_file_unless_the_user_stated_them(stated, expected):
    db = sk.ShapeDatabase()
    write_table("x (mm),y (mm)", n="1")
    db.sync(sk.read("a.csv", units=stated))
    write_table("x (cm),y (cm)", n="1")
    db.sync(sk.read("a.csv"))
    assert db["a.csv"].units == expected


def test_what_was_attached_without_sync_survives_an_edit_too():
    plate("ab").save("plate.png")
    db = sk.ShapeDatabase()
    db.add_many(sk.read("plate.png", units="mm", y_axis="up"), metadata=[{"name": n} for n in "ab"])
    assert labels_after(db, plate("b", radius=13)) == {"b": "b"}
    assert db["plate.png"].y_axis == "up"
