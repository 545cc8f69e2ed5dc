import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import shapely

from broken import broken_plate, joined, stored, strangers
from outlines import blob
from shapekin._base.polylines import transformed


def assert_assembled(plate, assembly, recall=0.97):
    """No join is wrong, few are missing, and every piece lies where its neighbours need it."""
    pairs = joined(assembly)
    assert pairs <= plate.touching
    assert len(pairs & plate.neighbours) >= recall * len(plate.neighbours)
    for pair in pairs:
        homes = np.concatenate([plate.homes[i] for i in pair])[::20]
        placed = [transformed(plate.rings[i], assembly.transforms[str(i)]) for i in pair]
        points = np.concatenate(placed)[::20]
        distances = [np.linalg.norm(some[:, None] - some, axis=2) for some in (points, homes)]
        assert abs(distances[0] - distances[1]).max() < 0.08


def test_a_plate_with_pieces_missing_is_put_together():
    plate = broken_plate(80, missing=0.1)
    assembly = stored(plate.rings).assemble()
    assert_assembled(plate, assembly)
    assert assembly.mirrored == []
    for matrix in assembly.transforms.values():
        assert matrix[:2, :2].T @ matrix[:2, :2] == pytest.approx(np.eye(2))


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_a_few_pieces_are_put_together(count):
    plate = broken_plate(count, seed=count)
    assert_assembled(plate, stored(plate.rings).assemble(), recall=1)


def test_worn_pieces_lose_joins_and_gain_no_wrong_one():
    plate = broken_plate(60, wear=0.015)
    assert_assembled(plate, stored(plate.rings).assemble(), recall=0.6)


def test_pieces_that_lie_face_down_are_turned_over():
    plate = broken_plate(30)
    down = range(0, 30, 3)
    plate.rings[::3] = [ring * [1, -1] for ring in plate.rings[::3]]
    db = stored(plate.rings)
    assembly = db.assemble(mirror=True)
    assert_assembled(plate, assembly)
    assert assembly.mirrored == list(map(str, down))
    assert all((first in down) == (second in down) for first, second in joined(db.assemble()))


def test_small_pieces_join_one_that_is_a_hundred_times_their_area():
    plate = broken_plate(130, wear=0.003)
    cells = [shapely.Polygon(home).buffer(0) for home in plate.homes]
    small = [number for number, cell in enumerate(cells) if cell.centroid.x > 7]
    rest = shapely.buffer(np.delete(cells, small), 0.03)
    large = max(shapely.get_parts(shapely.union_all(rest).buffer(-0.03)), key=shapely.area)
    bordering = [
        number for number in small if cells[number].buffer(0.05).intersection(large).area > 0.04
    ]
    db = stored([plate.rings[number] for number in bordering])
    db.add(large.exterior.coords, "large")
    assert large.area > 100 * np.median(shapely.area(cells))
    assembly = db.assemble()
    assert len(assembly.groups) == 1 < len(bordering)
    for key, number in enumerate(bordering):
        placed = transformed(plate.rings[number], assembly.transforms[str(key)])
        assert placed == pytest.approx(plate.homes[number], abs=0.08)


def test_several_objects_form_several_groups_and_strangers_stay_loose():
    rings = [*strangers(5, seed=9), *broken_plate(6, 1).rings, *broken_plate(15, 2).rings]
    assembly = stored(rings).assemble()
    expected = [range(11, 26), range(5, 11), *([number] for number in range(5))]
    assert assembly.groups == [list(map(str, group)) for group in expected]
    assert np.array_equal(assembly.transforms["0"], np.eye(3))


def test_a_worn_object_is_assembled_beside_a_crisp_one():
    rings = [*broken_plate(20, 1, wear=0.0005).rings, *broken_plate(12, 2, wear=0.01).rings]
    assembly = stored(rings).assemble()
    assert assembly.groups == [list(map(str, group)) for group in (range(20), range(20, 32))]


def test_pieces_of_different_plates_do_not_join():
    rings = strangers(60)
    assert stored(rings).assemble().pairs == []
    for first in range(0, 20, 2):
        assert stored(rings[first : first + 2]).assemble().pairs == []


def test_a_piece_that_has_two_equal_mates_is_joined_to_neither():
    first, second = broken_plate(2).rings
    assert stored([first, second]).assemble().pairs == [("0", "1")]
    assert stored([first, second, second + 50]).assemble().pairs == []


def test_plain_edges_are_no_evidence():
    boxes = [shapely.box(0, 0, 10, 5 + number) for number in range(6)]
    assert stored([*boxes, shapely.Point(0, 0).buffer(5)]).assemble().pairs == []


def test_no_piece_and_one_piece_are_assemblies_too():
    empty, one = stored([]).assemble(), stored([blob(0)]).assemble()
    assert (empty.pairs, empty.groups, empty.transforms) == ([], [], {})
    assert (one.pairs, one.groups, list(one.transforms)) == ([], [["0"]], ["0"])
    assert (len(empty.to_frame()), len(one.to_frame())) == (0, 1)
    assert len(stored([]).joins(blob(0))) == 0


ODD_OUTLINES = {
    "speck": 1e-9 * blob(0),
    "sliver": [[0, 0], [3, 0], [3, 1e-4]],
    "figure of eight": [[0, 0], [2, 2], [2, 0], [0, 2]],
    "wound": np.tile([[0, 0], [1, 0], [1, 1], [0, 1]], (20, 1)),
}


@pytest.mark.parametrize("name", ODD_OUTLINES)
def test_an_odd_outline_stays_loose_and_spoils_nothing(name):
    db = stored([*broken_plate(12).rings, ODD_OUTLINES[name]])
    assembly = db.assemble()
    assert [len(group) for group in assembly.groups] == [12, 1]
    assert all(np.isfinite(join.transform).all() for join in db.joins(db["12"]))
    for result in (assembly, stored([ODD_OUTLINES[name]] * 2).assemble(mirror=True)):
        assert "nan" not in result._repr_svg_()


def test_where_selects_the_pieces():
    db = stored(broken_plate(5).rings, metadata={"box": 1})
    db.add(blob(0), "other", {"box": 2})
    assert db.assemble(where={"box": 1}).groups == [list("01234")]


def test_an_assembly_outlives_its_database_and_pickles():
    with stored(broken_plate(3).rings, metadata={"site": "A"}) as db:
        assembly = db.assemble()
    copy = pickle.loads(pickle.dumps(assembly))
    assert repr(copy) == "<Assembly of 3 pieces, 3 joins: a group of 3>"
    assert copy._repr_svg_() == assembly._repr_svg_()
    row = copy.to_frame().iloc[1]
    assert (row["key"], row["group"], row["joins"], row["site"]) == ("1", 0, ["0", "2"], "A")
    cos, sin = np.cos(np.radians(row["rotation"])), np.sin(np.radians(row["rotation"]))
    expected = [[cos, -sin, row["x"]], [sin, cos, row["y"]], [0, 0, 1]]
    assert assembly.transforms["1"] == pytest.approx(np.array(expected))


def test_the_number_of_threads_changes_nothing(tmp_path):
    with stored(broken_plate(40, wear=0.01).rings, tmp_path / "db") as db:
        expected = db.assemble()._table().records()
    command = [sys.executable, "-m", "shapekin", "assemble", tmp_path / "db", "--json"]
    for threads in "13":
        done = subprocess.run(
            command, env=os.environ | {"SHAPEKIN_THREADS": threads}, capture_output=True, text=True
        )
        assert json.loads(done.stdout) == expected
