"""Facts laid over stored shapes, and filters by a range of numbers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shapekin as sk
from shapekin._store.snapshot import Snapshot
from stores import fill, outline


@pytest.fixture
def db(tmp_path, monkeypatch):
    """Two files of one shape, whose names differ only in the folder, and one file of two."""
    monkeypatch.chdir(tmp_path)
    for name, seeds in {"oak/007.csv": [0], "elm/007.csv": [1], "elm/plate #2.csv": [2, 3]}.items():
        rows = [f"{seed},{x},{y}\n" for seed in seeds for x, y in outline(seed)]
        Path("scans", name).parent.mkdir(parents=True, exist_ok=True)
        Path("scans", name).write_text("id,x,y\n" + "".join(rows))
    with sk.ShapeDatabase("db") as db:
        db.add_many(sk.read("scans"))
        yield db


def values(db, field):
    return {key: db[key].metadata[field] for key in db if field in db[key].metadata}


def keys(db, **where):
    return [hit.key for hit in sorted(db.match(outline(0), None, where=where), key=lambda h: h.key)]


PLATE = ["elm/plate #2.csv#2", "elm/plate #2.csv#3"]


@pytest.mark.parametrize(
    ("name", "fitted"),
    [
        ("oak/007.csv", ["oak/007.csv"]),
        ("oak/007", ["oak/007.csv"]),
        ("oak\\007.csv", ["oak/007.csv"]),
        ("plate #2", PLATE),
        ("plate #2.csv", PLATE),
        (PLATE[1], PLATE[1:]),
        ("plate", []),
    ],
)
def test_a_row_fits_a_key_or_every_shape_of_a_file(db, name, fitted):
    result = db.annotate(pd.DataFrame({"site": ["A"]}, index=[name]))
    assert (result.keys, result.unmatched) == (fitted, [] if fitted else [name])
    assert values(db, "site") == dict.fromkeys(fitted, "A")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["plate #2", "007"], "fits 2 files"),
        (["plate #2", "plate #2"], "different values"),
        (["plate #2", "plate #2.csv"], "different values"),
    ],
)
def test_an_ambiguous_table_changes_nothing(db, names, cause):
    with pytest.raises(ValueError, match=cause):
        db.annotate(pd.DataFrame({"site": ["A", "B"]}, index=names))
    assert values(db, "site") == {}


def test_a_row_about_one_shape_overrules_a_row_about_its_file(db):
    db.annotate(pd.DataFrame({"site": ["B", "A"]}, index=[PLATE[1], "plate #2"]))
    assert values(db, "site") == {PLATE[0]: "A", PLATE[1]: "B"}


def test_a_csv_gives_numbers_and_leaves_blanks_out(db):
    Path("facts.csv").write_text("depth;file;note\n2,5;oak/007;=1+1\n4;elm/007;\n;plate #2;x\n")
    db.annotate("facts.csv", on="file")
    assert values(db, "depth") == {"oak/007.csv": 2.5, "elm/007.csv": 4}
    assert values(db, "note") == {"oak/007.csv": "=1+1", PLATE[0]: "x", PLATE[1]: "x"}
    with pytest.raises(ValueError, match="columns are 'depth', 'file', 'note'"):
        db.annotate("facts.csv", on="photo")


def test_a_name_of_digits_is_matched_as_it_was_typed():
    db = sk.ShapeDatabase()
    db.add_many([outline(0), outline(1)], ["7.png", "12.png"])
    db.annotate(pd.DataFrame({"photo": [7, None, 12], "n": [1, 2, 3]}), on="photo")
    assert values(db, "n") == {"7.png": 1, "12.png": 3}


def test_a_column_named_source_does_not_cut_a_shape_off_from_its_file(db):
    db.annotate(pd.DataFrame({"source": ["a museum"]}, index=["oak/007"]))
    assert values(db, "original_source") == {"oak/007.csv": "a museum"}
    assert db.sync(sk.read("scans")).unchanged == 4


def test_annotating_describes_nothing_and_every_reader_sees_it(db, described):
    before, other = db.shapes(), sk.ShapeDatabase("db", readonly=True)
    for site in ("A", "B"):
        assert keys(db, site=site) == keys(other, site=site) == []
        db.annotate(pd.DataFrame({"site": [site]}, index=["plate #2"]))
        assert keys(db, site=site) == keys(other, site=site) == PLATE
    assert keys(db, site="A") == keys(other, site="A") == []
    assert not described
    assert [(s.key, s.points.tolist()) for s in db.shapes()] == [
        (s.key, s.points.tolist()) for s in before
    ]
    db.remove(PLATE[0])
    assert db.info()["fields"]["site"] == {"values": 1, "commonest": ["B"]}


@pytest.mark.parametrize("is_cached", [False, True])
def test_a_search_that_an_annotation_overtakes_reads_one_commit(monkeypatch, is_cached):
    def overtaken(snapshot, *arguments):
        monkeypatch.setattr(Snapshot, "select", select)
        db.annotate(pd.DataFrame({"odd": [1, 0]}, index=["0", "1"]))
        return select(snapshot, *arguments)

    db, select = sk.ShapeDatabase(), Snapshot.select
    fill(db, range(4))
    db.match(outline(0), where={"odd": 1} if is_cached else None)
    monkeypatch.setattr(Snapshot, "select", overtaken)
    assert keys(db, odd=1) == ["0", "3"]


def test_a_table_from_to_frame_can_be_laid_back(db):
    frame = db.to_frame()[["key", "source", "folder"]].assign(rank=range(4))
    assert db.annotate(frame).keys == list(db)
    assert list(values(db, "rank").values()) == [0, 1, 2, 3]
    assert values(db, "original_source") == {}


DEPTHS = [1, 2, 2.5, "3", " 4,5 ", "5", 5.0, "deep", True, None, float("nan"), "1e1", -3]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (slice(2, 5), [1, 2, 3, 4]),
        (slice(None, 2), [0, 12]),
        (slice(5, None), [5, 6, 11]),
        (slice(np.float32(2.5), np.int64(3)), [2]),
        ([slice(0, 2), "deep"], [0, 7]),
    ],
)
def test_a_range_takes_numbers_and_text_that_is_a_number(wanted, expected):
    db = sk.ShapeDatabase()
    metadata = [{"depth": depth} for depth in DEPTHS]
    db.add_many(map(outline, range(len(DEPTHS))), map(str, range(len(DEPTHS))), metadata)
    assert [int(shape.key) for shape in db.shapes(where={"depth": wanted})] == expected
    assert sorted(map(int, keys(db, depth=wanted))) == expected


@pytest.mark.parametrize("wanted", [slice(5, 2), slice(1, 5, 2), slice("a", "c")])
def test_a_range_that_is_not_one_of_numbers_is_refused(wanted):
    with pytest.raises(ValueError, match="range"):
        sk.ShapeDatabase().shapes(where={"depth": wanted})


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    db = sk.ShapeDatabase()
    db.add(outline(0), metadata={"depth": "1,250"})
    with pytest.raises(ValueError, match="thousands or decimals"):
        db.shapes(where={"depth": slice(0, 2)})


def test_a_frame_of_metadata_leaves_missing_values_out():
    db = sk.ShapeDatabase()
    frame = pd.DataFrame({"site": ["A", None], "n": pd.array([None, 2], "Int64")})
    db.add_many([outline(0), outline(1)], metadata=frame)
    assert [shape.metadata for shape in db.shapes()] == [{"site": "A"}, {"n": 2}]


def test_to_frame_lists_keys_then_metadata_then_measurements():
    db = sk.ShapeDatabase()
    plate, hole = [[0, 0], [8, 0], [8, 3], [0, 3]], [[1, 1], [2, 1], [2, 2], [1, 2]]
    db.add(sk.Shape.from_contours([plate, hole], units="mm"), "plate", {"area": "north", "n": 1})
    db.add(hole, "square", {"n": 2})
    frame = db.to_frame(where={"n": 1})
    assert list(frame.columns) == [
        *["key", "metadata.area", "n", "units", "area", "perimeter", "length", "width"],
        *["solidity", "circularity", "pieces", "holes"],
    ]
    [row] = frame.to_dict("records")
    assert [row[name] for name in ("key", "metadata.area", "units")] == ["plate", "north", "mm"]
    measured = [row[name] for name in ("area", "perimeter", "length", "width", "pieces", "holes")]
    assert measured == pytest.approx([23, 26, 8, 3, 1, 1])
    assert list(db.to_frame(where={"n": 3}).columns) == ["key", *frame.columns[3:]]
