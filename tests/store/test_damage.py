"""Folders that are damaged, foreign, too new or read-only."""

import os
import pickle
import re
import shutil
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import shapekin as sk
from shapekin._store import segment_writer
from stores import assert_holds, contents, fill, finish, make, outline, segment_files, start

PAGE = 4096
NOBODY = 65534


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def with_another_version(data):
    """Sound in every way but the descriptor version, which is the first thing in the file."""
    data = bytearray(flip(data, 3))
    body = int.from_bytes(data[-16:-8], "little")
    data[body : body + 4] = zlib.crc32(data[: min(body, 8192)]).to_bytes(4, "little")
    data[-4:] = zlib.crc32(data[body:-24]).to_bytes(4, "little")
    return data


def rewrite(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


def execute(path, script):
    with closing(sqlite3.connect(path / "catalog.sqlite")) as sql:
        sql.executescript(script)


INDEX_DAMAGE = {
    "missing": lambda file: file.unlink(),
    "folder missing": lambda file: shutil.rmtree(file.parent),
    "empty": rewrite(lambda data: b""),
    "truncated": rewrite(lambda data: data[: len(data) // 2]),
    "extended": rewrite(lambda data: data + b"more"),
    "zeroed": rewrite(lambda data: bytes(len(data))),
    "first byte": rewrite(lambda data: flip(data, 0)),
    "inside": rewrite(lambda data: flip(data, 20_000)),
    "footer": rewrite(lambda data: flip(data, len(data) - 10)),
    "outdated": rewrite(with_another_version),
}


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_damaged_index_is_rebuilt_in_memory_or_for_good(path, described, damage):
    make(path, range(40), range(40, 45))
    INDEX_DAMAGE[damage](segment_files(path)[0])
    damaged = contents(path)
    with sk.ShapeDatabase(path, readonly=True) as db:
        assert_holds(db, range(45))
    assert contents(path) == damaged
    for rebuilds in (True, False):
        described.clear()
        with sk.ShapeDatabase(path) as db:
            assert_holds(db, range(45))
        assert bool(described) == rebuilds


def test_damage_met_in_a_merge_is_mended(path):
    INDEX_DAMAGE["inside"](segment_files(make(path, range(40)))[0])
    assert_holds(sk.ShapeDatabase(make(path, range(40, 80))), range(80))


def test_the_index_of_another_database_is_not_used(path, tmp_path):
    make(path, range(5))
    [ours], [theirs] = segment_files(path), segment_files(make(tmp_path / "other", range(5, 10)))
    shutil.copy(theirs, ours)
    shutil.copy(theirs, ours.parent)
    assert_holds(sk.ShapeDatabase(path), range(5))
    assert segment_files(path) == [ours]


@pytest.mark.parametrize("since", [[], range(20, 25)])
def test_a_catalog_restored_from_a_backup_does_not_use_the_later_index(path, tmp_path, since):
    backup = shutil.copytree(make(path, range(5)), tmp_path / "backup")
    make(path, range(5, 10))
    shutil.copy(make(backup, since) / "catalog.sqlite", path)
    assert_holds(sk.ShapeDatabase(path), [*range(5), *since])


def test_an_object_whose_folder_was_made_anew_does_not_use_its_old_index(path):
    db = sk.ShapeDatabase(make(path, range(5)), readonly=True)
    assert_holds(db, range(5))
    assert finish(start(int)) == 0  # a fork, after which the catalog is opened again by its name
    shutil.rmtree(path)
    make(path, range(5, 10))
    assert_holds(db, range(5, 10))


def test_other_files_in_the_index_folder_are_left_alone(path):
    (make(path, range(5)) / "index" / "notes.txt").write_text("mine")
    assert (make(path, range(5, 20)) / "index" / "notes.txt").read_text() == "mine"


def test_a_file_in_place_of_the_index_folder_only_costs_time(path):
    shutil.rmtree(make(path, range(5)) / "index")
    (path / "index").write_text("mine")
    with sk.ShapeDatabase(path) as db:
        for n in range(5, 15):
            fill(db, [n])
            assert_holds(db, range(n + 1))
        assert db._store.read(lambda snapshot: len(snapshot.segments)) <= 3
    assert (path / "index").read_text() == "mine"


def assert_refused_untouched(path, message):
    before = contents(path.parent)
    for readonly in (False, True):
        with pytest.raises(sk.DatabaseError, match=message):
            sk.ShapeDatabase(path, readonly=readonly)
    assert contents(path.parent) == before


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "zeroed", "first byte"])
def test_a_damaged_catalog_is_refused_and_left_untouched(path, damage):
    INDEX_DAMAGE[damage](make(path, range(20)) / "catalog.sqlite")
    assert_refused_untouched(path, "damaged|has no catalog")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 3", "format 3.*Upgrade"),
        ("PRAGMA application_id = 7", "not a shapekin catalog"),
        ("DROP TABLE outlines", "damaged"),
        ("DELETE FROM identity", "damaged"),
    ],
)
def test_a_catalog_of_another_kind_is_refused_and_left_untouched(path, script, message):
    execute(make(path, range(3)), script)
    assert_refused_untouched(path, message)


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE outlines SET points = zeroblob(length(points)) WHERE row = 2",
        "UPDATE outlines SET points = 'text' WHERE row = 2",
        "UPDATE shapes SET metadata = '{\"n\": 7}' WHERE row = 2",
        "UPDATE shapes SET units = 'mm' WHERE row = 2",
        "DELETE FROM outlines WHERE row = 2",
        "DELETE FROM shapes WHERE row = 2",
    ],
)
@pytest.mark.parametrize("indexed", [True, False])
def test_an_altered_shape_is_an_error_and_never_a_wrong_answer(path, script, indexed):
    execute(make(path, range(3)), script)
    if not indexed:
        shutil.rmtree(path / "index")
    with sk.ShapeDatabase(path) as db, pytest.raises(sk.DatabaseError, match="damaged"):
        db.match(outline(1))


def flipped_copies(path, text, offsets):
    """The catalog with the lowest bit flipped, in turn, at each offset from each `text` in it."""
    catalog = path / "catalog.sqlite"
    sound = catalog.read_bytes()
    places = [found.start() + offset for found in re.finditer(text, sound) for offset in offsets]
    assert places
    for at in places:
        catalog.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        yield


KEYS = [f"key{n}" for n in range(6)]


@pytest.mark.parametrize("change", ["remove", "replace", "annotate"])
def test_a_flipped_bit_never_changes_another_key(path, change):
    with sk.ShapeDatabase(path) as db:
        db.add_many(map(outline, range(6)), KEYS)
    (path.parent / "facts.csv").write_text("key,seen\nkey3,yes\n")
    changes = {
        "remove": lambda db: db.remove("key3"),
        "replace": lambda db: db.add(outline(9), "key3", replace=True),
        "annotate": lambda db: db.annotate(path.parent / "facts.csv"),
    }
    for _ in flipped_copies(path, b"key[23]", range(-2, 6)):
        with suppress(sk.DatabaseError, KeyError), sk.ShapeDatabase(path) as db:
            changes[change](db)
        with closing(sqlite3.connect(path / "catalog.sqlite")) as sql:
            rows = {row for (row,) in sql.execute("SELECT row FROM outlines")}
            annotated = {row for (row,) in sql.execute("SELECT row FROM fields")}
        assert rows >= {1, 2, 3, 5, 6}
        assert annotated <= {4}


def test_a_flipped_bit_never_names_the_wrong_key_as_a_copy(path):
    with sk.ShapeDatabase(path) as db:
        db.add_many(map(outline, [0, 1, 2, 0, 4, 5]), KEYS)
    for _ in flipped_copies(path, b"key3", [3]):
        for listing, expected in [(list, KEYS), (sk.ShapeDatabase.duplicates, [["key0", "key3"]])]:
            with suppress(sk.DatabaseError), sk.ShapeDatabase(path, readonly=True) as db:
                assert listing(db) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda db, where: db.match(outline(0), where=where),
        lambda db, where: db.shapes(where=where),
        lambda db, where: db.distances(where=where),
    ],
)
def test_a_filter_that_finds_the_wrong_row_is_an_error(path, call):
    execute(make(path, range(4)), "UPDATE fields SET row = 3 WHERE field = 'n' AND value = '1'")
    with sk.ShapeDatabase(path) as db, pytest.raises(sk.DatabaseError, match="damaged"):
        call(db, {"n": 1})


def test_a_shape_that_cannot_be_described_is_never_committed(path, monkeypatch):
    def framed(shape):
        if len(shape.points) == 3:
            raise RuntimeError("a panic")
        return real(shape)

    real, wedge = segment_writer.framed, [[0, 0], [4, 0], [0, 3]]
    with sk.ShapeDatabase(make(path, range(2))) as db:
        db.add(wedge, "stored by an earlier release")
        monkeypatch.setattr(segment_writer, "framed", framed)
        for add in (lambda: db.add(wedge), lambda: db.add_many([outline(5), wedge])):
            with pytest.raises(sk.ShapeError, match="cannot be indexed"):
                add()
        with pytest.raises(sk.ShapeError, match="earlier release"):
            db.match(outline(0))
        db.remove("stored by an earlier release")
        assert_holds(db, range(2))


@pytest.mark.parametrize("is_empty", [False, True])
def test_an_unpickled_database_never_makes_a_new_one(path, is_empty):
    with sk.ShapeDatabase(make(path, range(2))) as db:
        sent = pickle.dumps(db)
    shutil.rmtree(path)
    if is_empty:  # as a mount point is without its disk
        path.mkdir()
    with pytest.raises(sk.DatabaseError, match="missing"):
        pickle.loads(sent).add(outline(3))
    assert list(path.parent.rglob("*")) == ([path] if is_empty else [])


def test_noise_over_any_page_of_the_catalog_gives_an_error_or_the_right_answer(path):
    catalog = make(path, range(20)) / "catalog.sqlite"
    sound, rng, refused = catalog.read_bytes(), np.random.default_rng(0), 0
    for at in range(0, len(sound), PAGE):
        catalog.write_bytes(sound[:at] + rng.bytes(PAGE) + sound[at + PAGE :])
        before = contents(path)
        try:
            with sk.ShapeDatabase(path) as db:
                assert_holds(db, range(20))
                assert len(db.match(outline(0), where={"odd": 1})) == 10
        except sk.DatabaseError:
            refused += 1
        assert contents(path) == before
    assert refused >= 10


@pytest.mark.parametrize("damage", ["missing", "empty", "zeroed"])
def test_commits_in_the_log_outlive_damage_to_sqlites_shared_memory(path, damage):
    def write_and_die():
        db = sk.ShapeDatabase(path)
        fill(db, range(5))
        os._exit(0)

    assert finish(start(write_and_die)) == 0
    INDEX_DAMAGE[damage](path / "catalog.sqlite-shm")
    assert_holds(sk.ShapeDatabase(path), range(5))


def test_a_log_that_is_cut_short_leaves_an_earlier_commit(path):
    def write_and_die():
        db = sk.ShapeDatabase(path)
        fill(db, range(5))
        fill(db, range(5, 10))
        os._exit(0)

    assert finish(start(write_and_die)) == 0
    rewrite(lambda data: data[:-100])(path / "catalog.sqlite-wal")
    assert_holds(sk.ShapeDatabase(path), range(5))


def test_someone_elses_files_are_refused_and_left_untouched(path):
    path.write_text("mine")
    assert_refused_untouched(path, "is a file")
    path.unlink()
    (path / "index").mkdir(parents=True)
    (path / "index" / "thesis.txt").write_text("mine")
    assert_refused_untouched(path, "not a shapekin database")
    shutil.rmtree(path / "index")
    execute(path, "CREATE TABLE books (title)")
    assert_refused_untouched(path, "not a shapekin catalog")


def test_an_empty_folder_of_any_name_becomes_a_database(tmp_path):
    (path := tmp_path / "a b?mode=ro#%41 é").mkdir()
    (path / ".DS_Store").touch()
    assert_holds(sk.ShapeDatabase(make(path, range(2))), range(2))
    assert list(tmp_path.iterdir()) == [path]


def test_readonly_neither_makes_nor_changes_a_database(path):
    with pytest.raises(FileNotFoundError):
        sk.ShapeDatabase(path, readonly=True)
    assert not path.exists()
    before = contents(make(path, range(3)))
    with sk.ShapeDatabase(path, readonly=True) as db:
        for change in (lambda: db.add(outline(3)), lambda: fill(db, [3]), lambda: db.remove("0")):
            with pytest.raises(sk.DatabaseError, match="readonly=True"):
                change()
        assert_holds(db, range(3))
    assert contents(path) == before


def test_the_reference_set_is_kept_and_cannot_be_changed(path):
    reference = [outline(n) for n in range(5)]
    sk.ShapeDatabase(path, reference=reference).close()
    sk.ShapeDatabase(path).close()
    with pytest.raises(sk.DatabaseError, match="another reference set"):
        sk.ShapeDatabase(path, reference=reference[1:])
    sk.ShapeDatabase(path, reference=reference).close()
    execute(path, "UPDATE reference SET points = zeroblob(length(points))")
    with pytest.raises(sk.DatabaseError, match="damaged"):
        sk.ShapeDatabase(path, reference=reference)


@pytest.mark.parametrize("readonly", [True, False])
def test_a_folder_that_may_not_be_written_can_be_searched(readonly):
    def search():
        if os.geteuid() == 0:  # root may write anywhere
            os.setuid(NOBODY)
        with sk.ShapeDatabase(path, readonly=readonly) as db:
            assert_holds(db, range(45))
            with pytest.raises(sk.DatabaseError, match=r"read-?only"):
                db.add(outline(50))

    with TemporaryDirectory() as folder:  # unlike tmp_path, one that another user can reach
        path = make(Path(folder), range(40), range(40, 45))
        with sk.ShapeDatabase(path) as db:
            assert_holds(db, range(45))  # so that the child has nothing left to import
        segment_files(path)[1].unlink()
        for entry in [path, *path.rglob("*")]:
            entry.chmod(0o555)
        before = contents(path)
        assert finish(start(search)) == 0
        assert contents(path) == before
