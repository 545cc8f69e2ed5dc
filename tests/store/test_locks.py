"""The locks that keep a database whole where SQLite's own do not, and what reaches the disk."""

import gc
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath
from threading import Event, Thread

import pytest

import shapekin as sk
from shapekin._base import disk
from shapekin._base.lazy import lazy_property
from shapekin._store.connection import Connection, sqlite_uri
from shapekin._store.layout import open_catalog
from shapekin._store.locks import WriterLock
from stores import PATIENCE, assert_holds, fill, finish, make, outline, segment_files, start

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows locks belong to their handles")
WEDGE = [[0, 0], [4, 0], [0, 3]]


def in_another_process(code, path):
    """A new process, since a fork would make this one connect again and so renew its locks."""
    script = f"import sqlite3, sys, shapekin as sk; path = sys.argv[1]\n{code}"
    return subprocess.Popen([sys.executable, "-c", script, path])


def read_every_file(folder):
    for file in folder.rglob("*"):
        if file.is_file():
            file.read_bytes()


@posix_only
@pytest.mark.parametrize(
    "visit",
    [
        "with sk.ShapeDatabase(path) as db: len(db)",
        "sql = sqlite3.connect(path + '/catalog.sqlite'); sql.execute('SELECT * FROM commits')",
    ],
)
@pytest.mark.parametrize("beside_another_object", [False, True])
def test_reading_an_open_folders_files_loses_no_later_write(path, visit, beside_another_object):
    with sk.ShapeDatabase(path) as db:
        other = sk.ShapeDatabase(path) if beside_another_object else db
        db.add(WEDGE, "first")
        read_every_file(path)
        if beside_another_object:
            other.close()
        assert in_another_process(visit, path).wait(PATIENCE) == 0
        db.add(WEDGE, "mine")
        write = f"with sk.ShapeDatabase(path) as db: db.add({WEDGE}, 'theirs')"
        assert in_another_process(write, path).wait(PATIENCE) == 0
        assert list(db) == ["first", "mine", "theirs"]
    assert {file.name for file in path.iterdir()} == {"catalog.sqlite", "index"}
    assert list(sk.ShapeDatabase(path)) == ["first", "mine", "theirs"]


@posix_only
def test_a_copy_in_the_middle_of_a_write_lets_no_second_writer_in(path, tmp_path):
    def shapes():
        yield from map(outline, range(2))
        shutil.copytree(path, tmp_path / "copy")
        tries = "sys.exit(sk.ShapeDatabase(path)._store.catalog.connection.begin_write())"
        assert in_another_process(tries, path).wait(PATIENCE) == 0

    with sk.ShapeDatabase(path) as db:
        db.add_many(shapes(), ["0", "1"])
        assert_holds(db, range(2))


def test_no_writer_can_begin_while_a_statement_may_be_checkpointing(path, monkeypatch):
    """A commit runs SQLite's automatic checkpoint after it has let go of SQLite's own lock."""

    def watched(connection, statement, *values):
        records = attempt(connection, statement, *values)
        if statement == "COMMIT" or "checkpoint" in statement:
            with closing(WriterLock(path / "catalog.sqlite")) as rival:
                seen[statement.split()[0]] = rival.try_acquire()
                assert not rival.try_acquire()
        return records

    attempt, seen = Connection.attempt, {}
    with sk.ShapeDatabase(path) as db:
        monkeypatch.setattr(Connection, "attempt", watched)
        db.add_many([outline(0).repeat(4000, axis=0)])
    assert seen == {"COMMIT": False, "PRAGMA": False}


@posix_only
def test_a_shard_keeps_a_merged_segment_while_someone_has_it_mapped(path):
    open_catalog(path, False, [], many_hosts=True).close()
    reader = sk.ShapeDatabase(make(path, range(5)), readonly=True)
    reader.match(outline(0))
    [mapped] = segment_files(path)
    make(path, range(5, 10))
    assert mapped.exists()
    reader.close()
    gc.collect()
    make(path, range(10, 20))
    assert len(segment_files(path)) == 1
    assert_holds(sk.ShapeDatabase(path), range(20))


@pytest.mark.parametrize("is_shard", [False, True])
def test_commits_are_set_to_reach_the_platter(path, is_shard):
    with closing(open_catalog(path, False, [], many_hosts=is_shard)) as connection:
        assert connection.run("PRAGMA synchronous") == [(3,)]  # EXTRA
        assert connection.run("PRAGMA fullfsync") == [(1,)]


@posix_only
def test_a_saved_copy_is_flushed_with_every_new_name_above_it(tmp_path, monkeypatch):
    flushed, db, target = set(), sk.ShapeDatabase(), tmp_path / "a" / "b" / "copy"
    fill(db, range(2))
    monkeypatch.setattr(disk.os, "fsync", lambda handle: flushed.add(os.fstat(handle).st_ino))
    db.save(target)
    needed = [target / "catalog.sqlite", target, target.parent, tmp_path / "a", tmp_path]
    assert {one.stat().st_ino for one in needed} <= flushed


@pytest.mark.parametrize(
    ("file", "address"),
    [
        (PureWindowsPath(r"\\server\share\a b\c"), "file:////server/share/a%20b/c"),
        (PureWindowsPath(r"C:\db\c"), "file:///C:/db/c"),
        (PurePosixPath("/db/50%?#"), "file:///db/50%25%3F%23"),
    ],
)
def test_an_address_names_no_host(file, address):
    assert sqlite_uri(file) == address


@posix_only
def test_sqlite_takes_the_address_of_a_share(path):
    # Two leading slashes are how a share's path starts, and here they mean the root.
    share = PurePosixPath(f"/{make(path, [0])}/catalog.sqlite")
    with closing(sqlite3.connect(f"{sqlite_uri(share)}?mode=rw", uri=True)) as sql:
        assert sql.execute("SELECT key FROM shapes").fetchall() == [("0",)]


def test_a_child_forked_while_a_thread_computes_an_attribute_can_compute_it():
    class Slow:
        @lazy_property
        def value(self):
            if os.getpid() == parent:
                computing.set()
                assert forked.wait(PATIENCE)
            return 7

    parent, computing, forked, slow = os.getpid(), Event(), Event(), Slow()
    Thread(target=lambda: slow.value, daemon=True).start()
    assert computing.wait(PATIENCE)
    try:
        assert finish(start(lambda: sys.exit(slow.value))) == 7
    finally:
        forked.set()
