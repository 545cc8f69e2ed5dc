"""Format 1 is released for ever: tests/fixtures/format-1.shapes must never be made again."""

import shutil
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shapekin as sk

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1.shapes"


def zigzag(seed):
    """A ring of whole numbers, so that it is the same on every machine."""
    lower = [(3 * i, (seed * i * i + i) % 7) for i in range(8)]
    return np.array([*lower, (21, 12 + seed), (0, 9)], float)


HOLE = [[8, 7.5], [12, 7.5], [10, 9]]
REFERENCE = [zigzag(seed) for seed in range(10, 14)]
SHAPES = [
    sk.Shape(zigzag(1), key="plain"),
    sk.Shape(zigzag(2) / 3 + 1e7, key="葉/é", y_axis="up", units="m", metadata={"site": "A"}),
    sk.Shape.from_contours([zigzag(3), HOLE], key="holed", metadata={"n": 2.0, "tags": ["x", "é"]}),
    sk.Shape(zigzag(4)[:8], False, key="open", y_axis="down", metadata={"a": {"b": [None, 0.1]}}),
    sk.Shape(zigzag(5), key="replaced", metadata={"site": "B", "seen": True}),
]


def write_sample(path):
    """The calls that made the fixture, whose index was then deleted."""
    with sk.ShapeDatabase(path, reference=REFERENCE) as db:
        db.add_many([zigzag(6), zigzag(7)], ["replaced", "removed"], {"site": "A"})
        db.add_many(SHAPES[:-1])
        db.remove("removed")
        db.add(SHAPES[-1], replace=True)


@pytest.mark.parametrize("readonly", [True, False])
def test_a_store_of_format_1_opens_and_is_searched(path, readonly):
    shutil.copytree(FIXTURE, path)
    with sk.ShapeDatabase(path, readonly=readonly, reference=REFERENCE) as db:
        assert [db[key] for key in db] == SHAPES
        for shape in SHAPES:
            assert db.match(shape, partial=False)[0].key == shape.key
        filters = [{"site": "A"}, {"n": 2}, {"tags": "é"}, {"seen": True}]
        found = [hit.key for where in filters for hit in db.match(zigzag(1), where=where)]
        assert found == ["葉/é", "holed", "holed", "replaced"]


def test_a_store_of_format_1_can_be_changed(path):
    with sk.ShapeDatabase(shutil.copytree(FIXTURE, path)) as db:
        db.remove("holed")
        db.add(zigzag(8), "new", {"site": "A"})
        assert [hit.key for hit in db.match(zigzag(8), where={"site": "A"})] == ["new", "葉/é"]


def dump(folder):
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as sql:
        sql.executescript("UPDATE identity SET uuid = ''; UPDATE commits SET token = 0")
        return [*sql.execute("PRAGMA user_version"), *sql.iterdump()]


def test_a_migrated_store_is_the_same_as_one_that_was_made_in_format_2(path, tmp_path):
    write_sample(path)
    for folder in (path, shutil.copytree(FIXTURE, tmp_path / "fixture")):
        with sk.ShapeDatabase(folder) as db:
            db.annotate(pd.DataFrame({"site": ["C"]}, index=["葉/é"]))
    assert dump(path) == dump(tmp_path / "fixture")
    assert dump(path)[0] == (2,)


def test_only_a_committed_write_migrates_a_store(path, tmp_path):
    with sk.ShapeDatabase(shutil.copytree(FIXTURE, path)) as db:
        db.match(zigzag(1))
        with pytest.raises(ValueError, match="taken"):
            db.add_many([zigzag(8), zigzag(9)], ["new", "plain"])
        assert db.shapes() == SHAPES
    assert dump(path) == dump(shutil.copytree(FIXTURE, tmp_path / "fixture"))


def test_a_reader_follows_a_migration_by_another_connection(path):
    with sk.ShapeDatabase(shutil.copytree(FIXTURE, path), readonly=True) as reader:
        assert reader.shapes(where={"site": "A"}) == SHAPES[1:2]
        with sk.ShapeDatabase(path) as writer:
            writer.annotate(pd.DataFrame({"site": ["A"]}, index=["plain"]))
        assert [shape.key for shape in reader.shapes(where={"site": "A"})] == ["plain", "葉/é"]


def test_a_store_that_a_later_release_has_migrated_is_not_written_to(path):
    write_sample(path)
    with sk.ShapeDatabase(path) as db, closing(sqlite3.connect(path / "catalog.sqlite")) as sql:
        sql.execute("PRAGMA user_version = 3")
        with pytest.raises(sk.DatabaseError, match="Upgrade"):
            db.remove("plain")


def test_the_columns_of_format_2_are_laid_out_as_documented(path):
    with sk.ShapeDatabase(path) as db:
        db.add(sk.Shape(HOLE, metadata={"source": "x", "n": 1}), "a", {"n": 2})
    with closing(sqlite3.connect(path / "catalog.sqlite")) as sql:
        [(points, checksum)] = sql.execute("SELECT points, checksum FROM shapes, outlines")
    text = b'a\0{"source": "x", "n": 2}\0None\0None\0None\0{"overridden": ["n"]}'
    assert checksum == zlib.crc32(text + points)


def test_a_shape_that_the_first_release_pickled_loads_whole():
    shape = SHAPES[1]
    names = "_packed", "_key", "_metadata", "_y_axis", "_units"
    slots = {name: getattr(shape, name) for name in names}
    loaded = sk.Shape.__new__(sk.Shape)
    loaded.__setstate__((None, slots))
    assert loaded == shape


def test_points_and_checksums_are_laid_out_as_documented(path):
    with closing(sqlite3.connect(shutil.copytree(FIXTURE, path) / "catalog.sqlite")) as sql:
        [(points, checksum)] = sql.execute(
            "SELECT points, checksum FROM shapes JOIN outlines USING (row) WHERE key = 'holed'"
        )
    assert points == struct.pack("<IIQQ26d", 1, 2, 10, 3, *np.r_[zigzag(3), HOLE].flat)
    text = b'holed\0{"n": 2.0, "tags": ["x", "\\u00e9"]}\0None\0None'
    assert checksum == zlib.crc32(text + points)
