import os
import shutil
from pathlib import Path

import pytest
from samples import draw, tabulate

import shapekin as sk
from outlines import blob
from shapekin._io.formats import picture


def stored():
    with sk.ShapeDatabase("db", readonly=True) as db:
        return {key: db[key] for key in db}


def names_here():
    return [entry.name for entry in Path().iterdir()]


def changes(done):
    return {name: count for name, count in done.json.items() if count and name != "shapes"}


@pytest.fixture
def scans(run):
    draw("scans/a.png", 1)
    draw("scans/sub/plate.png", 2, 3, 4)
    tabulate("scans/table.csv", p=blob(5), q=blob(6), r=blob(7))
    assert changes(run("add db scans --json")) == {"added": 7}
    return stored()


def test_adding_again_changes_nothing_and_decodes_no_picture(run, scans, monkeypatch):
    monkeypatch.setattr(picture, "read", None)
    assert changes(run("add db scans ./scans/ --json")) == {"unchanged": 7}
    assert list(stored().items()) == list(scans.items())


def test_only_what_is_new_or_changed_is_stored(run, scans):
    before = Path("scans/a.png").stat()
    draw("scans/a.png", 8)
    os.utime("scans/a.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    draw("scans/new.png", 9)
    tabulate("scans/table.csv", p=blob(5), q=blob(10), r=blob(7))
    assert changes(run("add db scans --json")) == {"added": 1, "replaced": 2, "unchanged": 5}
    assert (stored()["table.csv#q"].points == blob(10)).all()
    assert (stored()["a.png"].points == sk.read("scans/a.png")[0].points).all()


def test_other_options_read_a_picture_again(run, scans):
    assert changes(run("add db scans --units mm --json")) == {"replaced": 7}
    assert {shape.units for shape in stored().values()} == {"mm"}


def test_a_file_with_fewer_shapes_loses_the_rest(run, scans):
    draw("scans/sub/plate.png", 2)
    tabulate("scans/table.csv", p=blob(5), r=blob(7))
    assert run("add db scans --json").json["removed"] == 4
    assert set(stored()) == {"a.png", "sub/plate.png", "table.csv#p", "table.csv#r"}


def test_deleted_and_broken_files_keep_their_shapes(run, scans):
    Path("scans/a.png").unlink()
    Path("scans/sub/plate.png").write_bytes(b"not a picture")
    tabulate("scans/table.csv", p=blob(5), q=[(0, 0)], r=blob(7))
    draw("scans/0.png", 9)
    assert "--on-error skip" in run("add db scans").error
    assert stored() == scans
    skipped = run("add db scans --on-error skip --json").json["skipped"]
    assert [one["item"] for one in skipped] == ["sub/plate.png", "table.csv#q"]
    assert stored().keys() == scans.keys() | {"0.png"}


def test_a_moved_folder_is_followed(run, scans):
    Path("scans").rename("moved")
    assert changes(run("add db moved --json")) == {"moved": 7}
    assert stored()["a.png"].metadata["source"] == str(Path("moved/a.png").resolve())


def test_a_file_that_moved_and_changed_is_replaced_only_on_request(run, scans):
    Path("scans").rename("moved")
    draw("moved/sub/plate.png", 8, 9)
    error = run("add db moved").error
    assert "--prefix" in error
    assert "--moved" in error
    assert stored() == scans
    assert changes(run("add db moved --moved --json")) == {"moved": 4, "replaced": 2, "removed": 1}


@pytest.mark.parametrize("flags", ["", "--moved", "--on-error skip"])
def test_another_file_cannot_take_a_key(run, scans, flags):
    shutil.copytree("scans", "copy")
    assert "--prefix" in run(f"add db copy {flags}").error
    assert stored() == scans
    assert changes(run("add db copy --prefix copy/ --json")) == {"added": 7}


def test_two_files_of_one_run_cannot_share_a_key(run):
    draw("one/a.png", 1)
    draw("two/a.png", 2)
    assert "--prefix" in run("add db one two").error
    assert sorted(names_here()) == ["one", "two"]


def test_a_shape_that_came_from_no_file_is_never_replaced(run):
    draw("a.png", 1)
    with sk.ShapeDatabase("db") as db:
        db.add(blob(2), "a.png", {"source": "a museum"})
    assert "--prefix" in run("add db a.png --moved").error


def test_a_second_prefix_leaves_the_first_alone(run, scans):
    assert changes(run("add db scans --prefix again/ --json")) == {"added": 7}
    assert len(stored()) == 14


def test_a_file_reached_by_another_folder_is_not_stored_twice(run, scans):
    done = run("add db scans/sub")
    assert done.status == 0
    assert "stored as 'sub/plate.png#1'" in done.err
    assert stored() == scans


def test_metadata_that_was_set_survives_a_plain_add(run, scans):
    assert run("add db scans --set site=A").status == 0
    assert changes(run("add db scans --json")) == {"unchanged": 7}
    assert {shape.metadata["site"] for shape in stored().values()} == {"A"}


def test_one_layer_neither_removes_nor_replaces_another(run):
    import ezdxf

    drawing = ezdxf.new()
    for seed, layer in enumerate("AABB"):
        points = blob(seed) + 10 * seed
        drawing.modelspace().add_lwpolyline(points, close=True, dxfattribs={"layer": layer})
    drawing.saveas("sheet.dxf")
    assert run("add db sheet.dxf --json").json["added"] == 4
    assert run("add db sheet.dxf --layers A --json").json["removed"] == 0
    assert "--prefix" in run("add db sheet.dxf --layers B").error
    assert sorted(shape.metadata["layer"] for shape in stored().values()) == list("AABB")


def test_a_database_inside_the_folder_is_not_read(run):
    draw("a.png", 1)
    assert changes(run("add db . --json")) == {"added": 1}


def test_a_wrong_path_or_option_makes_no_database(run):
    draw("a.png", 1)
    assert "nowhere" in run("add db a.png nowhere").error
    assert "--units" in run("add db a.png --units furlong").error
    assert "--encoding" in run("add db a.png --encoding runes").error
    assert not Path("db").exists()


def test_finding_no_shapes_is_an_error(run):
    Path("empty").mkdir()
    assert "no shapes" in run("add new/db empty").error
    assert names_here() == ["empty"]
