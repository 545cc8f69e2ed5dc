"""Writes that are cut short: by kill -9, by Ctrl-C and by a full disk."""

import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from threading import Thread

import numpy as np
import pytest

import shapekin as sk
from stores import (
    FORK,
    PATIENCE,
    assert_holds,
    bytes_in,
    fill,
    finish,
    make,
    outline,
    segment_files,
    start,
)

STEPS = [
    lambda db: fill(db, range(6)),
    lambda db: db.add(outline(6), "6"),
    lambda db: db.remove("1"),
    lambda db: fill(db, [2, *range(7, 24)], replace=True),
    lambda db: db.add(outline(0), "0", replace=True),
]
STATES = [
    [],
    [0, 1, 2, 3, 4, 5],
    [0, 1, 2, 3, 4, 5, 6],
    [0, 2, 3, 4, 5, 6],
    [0, 3, 4, 5, 6, 2, *range(7, 24)],
    [3, 4, 5, 6, 2, *range(7, 24), 0],
]


def is_store_code(file):
    return "_store" in file or file.endswith("cleanup.py")


@contextmanager
def at_call(number, act):
    """Act when the store's code has had this many calls return. Yields the running count."""
    calls = [0]

    def watch(frame, event, function):
        # Python 3.14 reports the call that a `with` makes, but no signal may be handled after it.
        if event == "c_return" and function.__name__ == "__enter__":
            return
        if event in ("call", "c_return") and is_store_code(frame.f_code.co_filename):
            calls[0] += 1
            if calls[0] == number:
                act()

    sys.setprofile(watch)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def assert_before_or_after(db, steps_done):
    state = [int(key) for key in db]
    assert state in STATES[steps_done : steps_done + 2]
    assert_holds(db, state)
    fill(db, [99])
    assert_holds(db, [*state, 99])


def test_a_writer_killed_at_any_point_loses_nothing_that_returned(path, miniature):
    done = FORK.RawValue("i")

    def write(number):
        with (
            at_call(number, lambda: os.kill(os.getpid(), signal.SIGKILL)) as calls,
            sk.ShapeDatabase(path) as db,
        ):
            for step in STEPS:
                step(db)
                done.value += 1
        return calls[0]

    reached = set()
    for number in np.linspace(1, write(None) - 9, 40, dtype=int):
        shutil.rmtree(path, ignore_errors=True)
        done.value = 0
        assert finish(start(write, number)) == -signal.SIGKILL
        reached.add(done.value)
        with sk.ShapeDatabase(path) as db:
            assert_before_or_after(db, done.value)
        assert all(file.suffix == ".segment" for file in segment_files(path))
    assert reached >= set(range(len(STEPS)))


def test_a_writer_killed_inside_sqlite_leaves_whole_batches(path, miniature):
    stored = FORK.RawValue("i")

    def write(ready):
        db = sk.ShapeDatabase(path)
        for first in count(len(db), 5):
            fill(db, range(first, first + 5))
            stored.value = first + 5
            ready.send(None)

    for delay in np.random.default_rng(0).uniform(0, 0.02, 10):
        heard, ready = FORK.Pipe(duplex=False)
        writer = start(write, ready)
        assert heard.poll(PATIENCE)
        time.sleep(delay)
        writer.kill()
        writer.join()
        with sk.ShapeDatabase(path, readonly=True) as db:
            assert len(db) in (stored.value, stored.value + 5)
            assert_holds(db, range(len(db)))


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("step", [2, 3])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_at_any_point_leaves_the_object_usable(miniature, step):
    def interrupted(number):
        db = sk.ShapeDatabase()
        for earlier in STEPS[:step]:
            earlier(db)
        with suppress(KeyboardInterrupt), at_call(number, interrupt) as calls:
            STEPS[step](db)
            db.match(outline(0), where={"odd": 1})
        return db, calls[0]

    with ThreadPoolExecutor(1) as other_thread:  # which would wait for ever on a lock left held
        for number in np.linspace(1, interrupted(None)[1], 60, dtype=int):
            db, _ = interrupted(number)
            other_thread.submit(assert_before_or_after, db, step).result(PATIENCE)


@pytest.mark.parametrize(
    "call",
    [
        lambda db: db.add(outline(0), "0"),  # which is refused
        lambda db: db.remove("absent"),
        lambda db: db.add(outline(1), "1", replace=True),
        lambda db: db["0"],
        lambda db: db.match(outline(0), where={"n": 0}),
    ],
)
def test_ctrl_c_at_every_point_frees_the_locks_while_its_traceback_lives(path, call):
    def interrupted(number):
        other.add(outline(2), "2", replace=True)  # so that `db` has something to catch up with
        try:
            with at_call(number, interrupt) as calls, suppress(KeyError, ValueError):
                call(db)
        except KeyboardInterrupt as error:
            return error  # An interactive session keeps it, too.
        return calls[0]

    def write_through_both():
        other.remove("2")
        db.add(outline(2), "2")

    with sk.ShapeDatabase(make(path, range(2))) as db, sk.ShapeDatabase(path) as other:
        interrupted(None)
        total = interrupted(None)
        for number in {*range(1, total, 1 + total // 60), *range(max(1, total - 40), total)}:
            kept = interrupted(number)
            writer = Thread(target=write_through_both, daemon=True)
            writer.start()
            writer.join(PATIENCE)
            assert not writer.is_alive(), (number, kept)
        assert len(db) == 3


def test_ctrl_c_gives_back_the_space_of_an_unfinished_batch(path, miniature):
    def shapes():
        yield from [np.repeat(outline(1), 200, axis=0)] * 40
        raise KeyboardInterrupt

    before = bytes_in(make(path, range(3)))
    with sk.ShapeDatabase(path) as db:
        with pytest.raises(KeyboardInterrupt):
            db.add_many(shapes())
        assert bytes_in(path) <= before + 65536  # SQLite's shared memory
        assert_holds(db, range(3))


@contextmanager
def files_limited_to(size):
    """A write past this size fails, as on a full disk. For a child: it would stop pytest's own."""
    import resource  # Windows has none.

    _, hard = before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("size", [0, 4096, 40_000, 70_000, 150_000, 400_000])
@pytest.mark.parametrize("batch", [1, 20])
def test_a_full_disk_refuses_a_write_and_loses_nothing(path, size, batch):
    stored = FORK.RawValue("i", 10)

    def write():
        with files_limited_to(size):
            db = sk.ShapeDatabase(path)
            with pytest.raises(sk.DatabaseError, match="full"):
                while True:
                    fill(db, range(stored.value, stored.value + batch))
                    stored.value += batch
            assert_holds(db, range(stored.value))
        fill(db, [999])

    make(path, range(10))
    assert finish(start(write)) == 0
    with sk.ShapeDatabase(path) as db:
        assert_holds(db, [*range(stored.value), 999])


def test_an_index_that_did_not_fit_is_written_once_there_is_room(path, described):
    def search():
        db = sk.ShapeDatabase(path)
        with files_limited_to(40_000):
            assert_holds(db, range(50))
        assert not segment_files(path)
        fill(db, [50])

    shutil.rmtree(make(path, range(50)) / "index")
    assert finish(start(search)) == 0
    described.clear()
    assert len(sk.ShapeDatabase(path).match(outline(0), k=None)) == 51
    assert not described


@pytest.mark.parametrize("size", [0, 5000, 40_000])
def test_a_database_that_did_not_fit_can_be_made_later(path, size):
    def create():
        with files_limited_to(size), pytest.raises(sk.DatabaseError):
            sk.ShapeDatabase(path)

    assert finish(start(create)) == 0
    assert_holds(sk.ShapeDatabase(make(path, range(2))), range(2))


def test_a_copy_that_does_not_fit_leaves_nothing_behind(path):
    def save():
        db = sk.ShapeDatabase(path)
        with files_limited_to(50_000), pytest.raises(sk.DatabaseError, match="copy cannot be"):
            db.save(path.parent / "copy")

    make(path, range(50))
    assert finish(start(save)) == 0
    assert list(path.parent.iterdir()) == [path]
