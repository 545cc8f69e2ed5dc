"""Format 1 is released for ever: tests/fixtures/format-1.shapes must never be made again."""

import shutil
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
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


def test_what_is_written_as_format_1_is_what_the_fixture_holds(path, tmp_path):
    def dump(folder):
        with closing(sqlite3.connect(folder / "catalog.sqlite")) as sql:
            sql.executescript("UPDATE identity SET uuid = ''; UPDATE commits SET token = 0")
            return [*sql.execute("PRAGMA user_version"), *sql.iterdump()]

    write_sample(path)
    assert dump(path) == dump(shutil.copytree(FIXTURE, tmp_path / "fixture"))


def test_points_and_checksums_are_laid_out_as_documented(path):
    with closing(sqlite3.connect(shutil.copytree(FIXTURE, path) / "catalog.sqlite")) as sql:
        [(points, checksum)] = sql.execute(
            "SELECT points, checksum FROM shapes JOIN outlines USING (row) WHERE key = 'holed'"
        )
    assert points == struct.pack("<IIQQ26d", 1, 2, 10, 3, *np.r_[zigzag(3), HOLE].flat)
    text = b'holed\0{"n": 2.0, "tags": ["x", "\\u00e9"]}\0None\0None'
    assert checksum == zlib.crc32(text + points)
