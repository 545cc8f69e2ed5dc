"""A sharded database on a cluster of separate processes, against one ordinary database."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing

import geopandas
import numpy as np
import pytest
import shapely
from distributed import Client, LocalCluster, get_task_stream
from PIL import Image

import shapekin as sk
from outlines import blob
from pictures import coverage, fitted
from shapekin._search.graph.nodes import MAX_EXACT_NODES
from shapekin.distributed import ShardedDatabase
from stores import contents, fill, make, outline, ranking, segment_files

COUNT = 60
KEYS = [f"key-{n * 37 % COUNT}" for n in range(COUNT)]  # in no alphabetical order
# Most outlines are there twice and one is there many times, so that there are ties.
SHAPES = [outline(n % 25 if n < 50 else 3) for n in range(COUNT)]
METADATA = [{"site": "ABC"[n % 3]} for n in range(COUNT)]
ARC = sk.Shape(outline(4)[:22], closed=False)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def both(client, tmp_path_factory):
    pair = ShardedDatabase(tmp_path_factory.mktemp("db"), client, shards=3), sk.ShapeDatabase()
    for db in pair:
        for part in (slice(40), slice(40, None)):
            assert db.add_many(SHAPES[part], KEYS[part], METADATA[part]).keys == KEYS[part]
        db.add_many(SHAPES[3:4], KEYS[3:4], replace=True)
    return pair


def stored(db):
    return [sk.ShapeDatabase(folder, readonly=True) for folder in db.shards]


def assert_same_matrix(ours, theirs):
    for part in ("indptr", "indices", "data"):
        assert getattr(ours, part).tolist() == getattr(theirs, part).tolist()


def keys_in(db):
    return sorted(key for one in stored(db) for key in one)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 5},
        {"k": None, "max_distance": 0.3},
        {"k": 100, "where": {"site": ["A", "C"]}, "exclude": KEYS[:5], "mirror": False},
        {"k": 4, "partial": True},
    ],
)
def test_exact_searches_equal_those_of_one_database(both, options):
    queries = [outline(3), outline(7), outline(99), ARC]
    ours, theirs = (db.match_many(queries, exact=True, **options) for db in both)
    assert list(map(ranking, ours)) == list(map(ranking, theirs))
    for our_hits, their_hits in zip(ours, theirs, strict=True):
        assert [(hit.shape, hit.expected) for hit in our_hits] == [
            (hit.shape, hit.expected) for hit in their_hits
        ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"where": {"site": "B"}, "max_rotation": 20},
        {"method": "syntactic", "where": {"site": "A"}},
    ],
)
def test_neighbors_and_duplicates_equal_those_of_one_database(both, options):
    assert list(both[0]) == list(both[1])
    assert_same_matrix(*(db.neighbors(4, **options) for db in both))
    for max_distance in (None, 0.2):
        ours, theirs = (db.duplicates(max_distance, **options) for db in both)
        assert ours == theirs != []


def test_a_tolerance_gives_what_it_gives_in_one_database(both):
    query = outline(3) + np.random.default_rng(0).normal(0, 0.001, outline(3).shape)
    ours, theirs = (db.match(query, 7, tolerance=0.02) for db in both)
    assert ranking(ours) == ranking(theirs) and len(ours) == 7
    ours, theirs = (db.duplicates(tolerance=0.02, where={"site": ["A", "B"]}) for db in both)
    assert ours == theirs != []


def test_a_collection_too_large_for_a_table_is_shared_out_as_tasks(client, tmp_path):
    def set_largest_table(size):
        from shapekin._search.graph import nodes

        nodes.MAX_EXACT_NODES = size

    pair = ShardedDatabase(tmp_path, client), sk.ShapeDatabase()
    for db in pair:
        fill(db, range(50))
    client.run(set_largest_table, 10)
    try:
        with get_task_stream(client) as stream:
            assert_same_matrix(*(db.neighbors(3) for db in pair))
        assert len(stream.data) > 4
        within = float(np.median(pair[1].neighbors(1).data[1::2]))
        assert pair[0].duplicates(within) == pair[1].duplicates(within) != []
    finally:
        client.run(set_largest_table, MAX_EXACT_NODES)


def test_a_damaged_index_of_a_shard_is_rebuilt(both):
    for segment in segment_files(both[0].shards[0]):
        data = segment.read_bytes()
        segment.write_bytes(data[:8192] + bytes(8192) + data[16384:])
    assert_same_matrix(*(db.neighbors(3) for db in both))


def test_each_shard_is_an_ordinary_database_without_a_write_ahead_log(both):
    assert keys_in(both[0]) == sorted(KEYS)
    assert len(both[0]) == COUNT
    for one in stored(both[0]):
        assert len(one) > 5
        with closing(sqlite3.connect(one.path / "catalog.sqlite")) as sql:
            assert sql.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_reranking_is_refused(both):
    with pytest.raises(ValueError, match="rerank"):
        both[0].match(outline(0), rerank=True)


def test_the_wrong_kind_is_an_error_only_if_no_shard_has_the_right_one(client, tmp_path):
    db = ShardedDatabase(tmp_path, client)
    assert (len(db.shards), list(db.match(ARC, partial=False))) == (2, [])
    fill(db, range(10))
    with pytest.raises(ValueError, match="only closed shapes"):
        db.match(ARC, partial=False)
    db.add_many([ARC], ["arc"])
    assert [hit.key for hit in db.match(ARC, partial=False)] == ["arc"]


def test_repeating_a_call_doubles_nothing(client, tmp_path):
    db = ShardedDatabase(tmp_path, client)
    arguments = [outline(0), outline(0), outline(1)], [None, None, "1"], {"x": float("nan")}
    keys = db.add_many(*arguments).keys
    assert ShardedDatabase(tmp_path, client).add_many(*arguments).keys == keys
    assert keys_in(db) == sorted(keys)
    assert len(keys) == 3


def test_a_taken_key_undoes_its_own_shard_or_is_skipped(client, tmp_path):
    db = ShardedDatabase(tmp_path, client)
    db.add_many([outline(99)], ["5"])
    with pytest.raises(ValueError, match="'5' is taken"):
        fill(db, range(20))
    assert [list(one) for one in stored(db) if "5" in one] == [["5"]]
    added = fill(db, range(20), on_error="skip")
    assert added.keys == [str(n) for n in range(20) if n != 5]
    assert [one.item for one in added.skipped] == ["5"]
    assert keys_in(db) == sorted(map(str, range(20)))


def test_a_bad_shape_adds_nothing_to_any_shard(client, tmp_path):
    db = ShardedDatabase(tmp_path, client)
    with pytest.raises(sk.ShapeError, match="item 2"):
        db.add_many([outline(0), outline(1), [[0, 0]]])
    assert len(db) == 0


def test_other_folders_other_counts_and_lost_shards_are_refused(client, tmp_path):
    before = contents(make(tmp_path / "ordinary", [0]))
    with pytest.raises(sk.DatabaseError, match="not a sharded"):
        ShardedDatabase(tmp_path / "ordinary", client)
    assert contents(tmp_path / "ordinary") == before
    db = ShardedDatabase(tmp_path / "db", client, shards=3)
    with pytest.raises(sk.DatabaseError, match="has 3 shards"):
        ShardedDatabase(db.path, client, shards=2)
    shutil.rmtree(db.shards[1])
    for use in (lambda: db.match(outline(0)), lambda: ShardedDatabase(db.path, client)):
        with pytest.raises(sk.DatabaseError, match="1-of-3 is missing"):
            use()


@pytest.mark.parametrize(("committed", "replace"), [(False, False), (True, True)])
def test_a_worker_killed_in_mid_ingest_loses_and_doubles_nothing(
    client, tmp_path, committed, replace
):
    trigger = tmp_path / "trigger"

    def arm():
        from shapekin._store.transaction import Transaction

        def commit_and_die(change, commit=Transaction.commit):
            Transaction.commit = commit
            try:
                trigger.unlink()  # only one worker can
            except FileNotFoundError:
                return commit(change)
            if committed:
                commit(change)
            return os.kill(os.getpid(), signal.SIGKILL)

        Transaction.commit = commit_and_die

    db, one = ShardedDatabase(tmp_path / "db", client, shards=3), sk.ShapeDatabase()
    trigger.touch()
    client.wait_for_workers(2)
    client.run(arm)
    assert db.add_many(SHAPES, KEYS, replace=replace).keys == one.add_many(SHAPES, KEYS).keys
    assert not trigger.exists()
    assert keys_in(db) == sorted(KEYS)
    assert ranking(db.match(outline(3), k=None)) == ranking(one.match(outline(3), k=None))


def test_two_clients_that_draw_the_same_rows_both_replace(client, tmp_path):
    def overtaken():
        other.add_many([outline(1)], ["a"], replace=True)
        yield outline(2)

    db, other = (ShardedDatabase(tmp_path, client) for _ in range(2))
    assert db.add_many(overtaken(), ["a"], replace=True).keys == ["a"]
    assert (db.match(outline(0))[0].shape.points == outline(2)).all()


def test_an_adaptive_cluster_without_workers_is_woken(tmp_path):
    local = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, processes=False, **local) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms", wait_count=100)
        with Client(cluster, set_as_default=False) as adaptive:
            assert len(fill(ShardedDatabase(tmp_path, adaptive), range(3)).keys) == 3


@pytest.fixture
def scans(tmp_path):
    """A folder of 40 pictures in two subfolders, with a note and a broken picture among them."""
    for number in range(40):
        path = tmp_path / "scans" / "AB"[number % 2] / f"{number:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(coverage(fitted(blob(number))) > 0.5).save(path)
    (tmp_path / "scans" / "A" / "notes.md").write_text("Scanned twice.")
    (tmp_path / "scans" / "B" / "broken.png").write_bytes(b"\x89PNG")
    return tmp_path / "scans"


def forbid_reading_here(monkeypatch):
    """The workers are other processes, so they can still read."""

    def refuse(path, *_):
        raise AssertionError(f"the client read {path}")

    monkeypatch.setattr("shapekin._io.files._items", refuse)


def shapes_in(db):
    return {shape.key: shape for one in stored(db) for shape in one.shapes()}


def test_workers_read_a_folder_as_one_process_would(client, scans, tmp_path, monkeypatch):
    plain = sk.ShapeDatabase()
    expected = plain.add_many(sk.read(scans, prefix="x/"), metadata={"n": 1}, on_error="skip")
    forbid_reading_here(monkeypatch)
    db = ShardedDatabase(tmp_path / "db", client)
    added = db.add_many(sk.read(scans, prefix="x/"), metadata={"n": 1}, on_error="skip")
    assert (added.keys, added.skipped) == (expected.keys, expected.skipped)
    assert (len(added.keys), len(added.skipped)) == (40, 2)
    assert shapes_in(db) == {shape.key: shape for shape in plain.shapes()}


def test_workers_read_a_list_of_relative_paths(client, scans, tmp_path, monkeypatch):
    monkeypatch.chdir(scans)
    paths = [f"{'AB'[number % 2]}/{number:02}.png" for number in range(40)]
    keys, metadata = KEYS[:40], METADATA[:40]
    plain = sk.ShapeDatabase()
    plain.add_many(paths, keys, metadata)
    forbid_reading_here(monkeypatch)
    db = ShardedDatabase(tmp_path / "db", client)
    assert db.add_many(paths, keys, metadata).keys == keys
    assert shapes_in(db) == {shape.key: shape for shape in plain.shapes()}


def test_a_broken_file_adds_nothing_to_any_shard(client, scans, tmp_path):
    db = ShardedDatabase(tmp_path / "db", client)
    with pytest.raises(sk.ShapeError, match=r"B/broken\.png"):
        db.add_many(sk.read(scans))
    assert len(db) == 0


def test_a_generator_may_draw_each_shape_into_one_array(client, tmp_path):
    def drawn():
        points = np.empty((200, 2))
        for seed in range(10):
            points[:] = blob(seed)
            yield points

    db = ShardedDatabase(tmp_path, client)
    db.add_many(drawn(), KEYS[:10])
    shapes = shapes_in(db)
    assert all(np.array_equal(shapes[KEYS[seed]].points, blob(seed)) for seed in range(10))


def test_a_frame_gives_its_keys_and_columns_and_skips_its_points(client, tmp_path):
    geometries = [shapely.Polygon(blob(0)), shapely.Point(0, 0), shapely.Polygon(blob(1))]
    frame = geopandas.GeoDataFrame({"n": [1, 2, 3]}, geometry=geometries, index=["a", "b", "c"])
    db = ShardedDatabase(tmp_path, client)
    added = db.add_many(frame)
    assert (added.keys, [one.item for one in added.skipped]) == (["a", "c"], ["b"])
    assert shapes_in(db)["c"].metadata == {"n": 3}
