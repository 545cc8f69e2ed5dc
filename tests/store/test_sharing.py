"""One database used by several threads and processes."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import shapekin as sk
from shapekin._store.catalog import Catalog
from shapekin._store.layout import open_catalog
from shapekin._store.snapshot import Snapshot
from stores import (
    FORK,
    PATIENCE,
    assert_holds,
    fill,
    finish,
    make,
    outline,
    ranking,
    segment_files,
    start,
)

pytestmark = pytest.mark.usefixtures("miniature")


@pytest.fixture(params=["memory", "disk"])
def db(request, path):
    with sk.ShapeDatabase(path if request.param == "disk" else None) as db:
        fill(db, range(10))
        yield db


def add_with_a_pause(db, numbers, pause):
    """Call `pause` in the middle of one add_many, once some of it has been written."""

    def shapes():
        for n in numbers:
            if n == numbers[-2]:
                pause()
            yield sk.Shape(outline(n), key=str(n))

    db.add_many(shapes(), replace=True)


@pytest.mark.parametrize(("readonly", "is_shard"), [(True, False), (False, False), (False, True)])
def test_a_reader_sees_whole_commits_of_another_process(path, readonly, is_shard):
    def write():
        with sk.ShapeDatabase(path) as db:
            for first in range(5, 150, 5):
                fill(db, range(first, first + 5))

    open_catalog(path, False, [], many_hosts=is_shard).close()
    reader = sk.ShapeDatabase(make(path, range(5)), readonly=readonly)
    writer, seen = start(write), 0
    while writer.is_alive():
        keys = sorted(int(hit.key) for hit in reader.match(outline(0), k=None))
        assert keys == list(range(len(keys)))
        assert len(keys) % 5 == 0
        assert len(keys) >= seen
        seen = len(keys)
    assert finish(writer) == 0
    assert_holds(reader, range(150))


@pytest.mark.parametrize("moment", [1, 2])
def test_a_merge_under_a_reader_does_not_make_it_rebuild(path, described, monkeypatch, moment):
    """The writer merges just after the reader has learnt of a commit, or has settled on it."""
    writer, reader = sk.ShapeDatabase(path), sk.ShapeDatabase(path, readonly=True)
    reader.match(outline(0))
    fill(writer, range(6))
    [merged_away], head, looks = segment_files(path), Catalog.head, []

    def overtaken(catalog):
        found = head(catalog)
        looks.extend([found] * catalog.connection.readonly)
        if catalog.connection.readonly and len(looks) == moment:
            fill(writer, range(6, 12))
            described.clear()
        return found

    monkeypatch.setattr(Catalog, "head", overtaken)
    assert len(reader.match(outline(0), k=None)) in (6, 12)
    assert not merged_away.exists()
    assert not described


def test_a_reader_describes_only_what_the_writer_has_not_yet_indexed(path, described):
    writer, reader = sk.ShapeDatabase(path), sk.ShapeDatabase(path, readonly=True)
    for n in range(40):
        writer.add(outline(n), str(n))
        described.clear()
        assert reader.match(outline(n), k=1)[0].key == str(n)
        assert described in ([], [n + 1])


def test_readers_are_not_held_up_by_a_batch_and_see_none_of_it(db):
    def look():
        assert_holds(db, range(10))
        assert "10" not in db
        assert len(db.match(outline(0), where={"odd": 0})) == 5
        if db.path:
            assert_holds(sk.ShapeDatabase(db.path), range(10))

    with ThreadPoolExecutor(1) as other:
        add_with_a_pause(db, range(8, 40), lambda: (look(), other.submit(look).result(PATIENCE)))
    assert_holds(db, range(40))


def test_a_generator_cannot_change_the_database_that_it_feeds(db, tmp_path):
    changes = [lambda: db.add(outline(50)), lambda: db.remove("0"), lambda: db.save(tmp_path / "c")]
    if db.path:
        changes.append(lambda: sk.ShapeDatabase(db.path).remove("0"))
    for change in changes:
        with pytest.raises(sk.DatabaseError, match="inside its own add_many"):
            add_with_a_pause(db, range(10, 20), change)
    assert_holds(db, range(10))


def test_a_second_writer_waits_its_turn(path):
    asked = FORK.Event()

    def write():
        assert asked.wait(PATIENCE)
        make(path, [20])

    def pause():
        asked.set()
        second.join(0.3)
        assert second.is_alive()

    second = start(write)
    with sk.ShapeDatabase(path) as db:
        add_with_a_pause(db, range(20), pause)
        assert finish(second) == 0
        assert_holds(db, range(21))


def test_ctrl_c_ends_the_wait_for_a_turn(path):
    holding, waiting = FORK.Event(), FORK.Event()

    def write():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        db = sk.ShapeDatabase(path)
        assert holding.wait(PATIENCE)
        with pytest.raises(KeyboardInterrupt):
            waiting.set()
            db.add(outline(20))

    def pause():
        holding.set()
        assert waiting.wait(PATIENCE)
        second.join(0.1)
        os.kill(second.pid, signal.SIGINT)
        assert finish(second) == 0

    second = start(write)
    with sk.ShapeDatabase(path) as db:
        add_with_a_pause(db, range(20), pause)
        assert_holds(db, range(20))


def test_processes_that_race_to_make_and_fill_a_database_lose_nothing(path):
    together = FORK.Barrier(4)

    def write(first):
        together.wait()
        with sk.ShapeDatabase(path) as db:
            for n in range(first, 60, 4):
                db.add(outline(n), str(n))
                assert db.match(outline(n), k=1)[0].key == str(n)

    assert [finish(writer) for writer in [start(write, n) for n in range(4)]] == [0] * 4
    with sk.ShapeDatabase(path) as db:
        assert sorted(map(int, db)) == list(range(60))
        assert_holds(db, list(map(int, db)))


def test_threads_search_while_others_add_replace_and_remove(db):
    def change(first):
        for n in range(first, first + 15):
            fill(db, [n, 1, 3], replace=True)
            db.remove(str(n))

    def search():
        while True:
            assert ranking(db.match(outline(0), k=None, where={"n": range(10)})) == expected
            if all(writer.done() for writer in writers):
                return

    expected = ranking(db.match(outline(0), k=None))
    with ThreadPoolExecutor(5) as pool:
        writers = [pool.submit(change, first) for first in (100, 200)]
        for job in writers + [pool.submit(search) for _ in range(3)]:
            job.result(PATIENCE)
    assert_holds(db, [0, 2, 4, 5, 6, 7, 8, 9, 1, 3])


@pytest.mark.parametrize("where", [None, {"odd": 1}])
def test_a_search_that_a_replacement_overtakes_still_reads_one_commit(db, monkeypatch, where):
    def overtaken(snapshot, *arguments):
        monkeypatch.setattr(Snapshot, "select", select)
        db.add(outline(1), "1", {"odd": 1}, replace=True)
        db.match(outline(1), where=where)
        return select(snapshot, *arguments)

    select = Snapshot.select
    monkeypatch.setattr(Snapshot, "select", overtaken)
    assert db.match(outline(1), where=where)[0].metadata == {"odd": 1}


def test_a_forked_child_can_search_and_write(db):
    def child():
        assert_holds(db, range(10))
        fill(db, [10])
        assert_holds(db, range(11))
        db.close()

    assert_holds(db, range(10))
    assert finish(start(child)) == 0
    assert_holds(db, range(11 if db.path else 10))


def test_a_child_forked_beside_busy_threads_can_search_and_write(db):
    def repeat(work):
        while not stop.is_set():
            work()

    def child(n):
        db.add(outline(n), str(n))
        assert db.match(outline(n), k=1)[0].key == str(n)

    stop = threading.Event()
    works = [lambda: db.match(outline(0)), lambda: db.add(outline(0), "0", replace=True)]
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(repeat, work) for work in works]
        codes = [finish(start(child, n)) for n in range(20, 25)]
        stop.set()
    assert codes == [0] * 5
    assert [job.result() for job in jobs] == [None, None]
    assert len(db) == (15 if db.path else 10)


def test_a_child_forked_inside_a_batch_can_read_and_does_not_harm_it(db):
    def child():
        assert_holds(db, range(10))
        if db.path:
            with pytest.raises(sk.DatabaseError, match="forked during a write"):
                db.remove("0")
        db.close()

    codes = []
    add_with_a_pause(db, range(10, 40), lambda: codes.append(finish(start(child))))
    assert codes == [0]
    assert_holds(db, range(40))


def test_a_copy_saved_beside_a_writer_holds_whole_batches(path, tmp_path):
    def write():
        make(path, *(range(first, first + 5) for first in range(5, 100, 5)))

    db, writer = sk.ShapeDatabase(make(path, range(5)), readonly=True), start(write)
    for attempt in range(5):
        db.save(tmp_path / str(attempt))
        with sk.ShapeDatabase(tmp_path / str(attempt)) as copy:
            assert_holds(copy, range(len(copy) // 5 * 5))
    assert finish(writer) == 0
