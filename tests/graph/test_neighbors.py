import numpy as np
import pytest
from sklearn.manifold import Isomap
from sklearn.neighbors import KNeighborsTransformer

import shapekin as sk
from labelled import classes, database
from outlines import bent, blob, posed
from shapekin._search import distance_matrix
from shapekin._search.graph import nodes


def assert_nearest_of_table(db, k, **options):
    graph, table = db.neighbors(k, **options), db.distances(**options)
    assert graph.shape == table.shape
    for i, row in enumerate(table):
        order = [j for j in np.argsort(row, kind="stable") if j != i and np.isfinite(row[j])]
        held = slice(*graph.indptr[i : i + 2])
        assert graph.indices[held].tolist() == [i, *order[:k]]
        assert graph.data[held] == pytest.approx(row[[i, *order[:k]]])


@pytest.fixture
def searched(monkeypatch):
    """The number of shapes in each search for neighbours."""
    counts, nearest, all_nearest = [], nodes.StoredNodes.nearest, nodes.StoredNodes.all_nearest

    def counted_nearest(self, queries, *args):
        counts.append(len(queries))
        return nearest(self, queries, *args)

    def counted_all_nearest(self, *args):
        counts.append(len(self))
        return all_nearest(self, *args)

    monkeypatch.setattr(nodes.StoredNodes, "nearest", counted_nearest)
    monkeypatch.setattr(nodes.StoredNodes, "all_nearest", counted_all_nearest)
    return counts


def test_the_graph_is_what_scikit_learn_makes_of_the_table():
    db = database(classes([40])[0])
    expected = KNeighborsTransformer(n_neighbors=6, metric="precomputed")
    expected, graph = expected.fit_transform(db.distances()), db.neighbors(6)
    assert np.array_equal(graph.indices, expected.indices)
    assert graph.data == pytest.approx(expected.data)
    assert Isomap(n_neighbors=6, metric="precomputed").fit_transform(graph).shape == (40, 2)


@pytest.mark.parametrize("max_exact", [0, nodes.MAX_EXACT_NODES])
@pytest.mark.parametrize(
    "options",
    [{}, {"mirror": False}, {"max_rotation": 30}, {"max_scale": 1.2}, {"where": {"third": 0}}],
)
def test_neighbours_obey_the_options(monkeypatch, max_exact, options):
    monkeypatch.setattr(nodes, "MAX_EXACT_NODES", max_exact)
    shapes = [posed(blob(i % 25), 20 * i, 1.1**i, mirrored=i % 2) for i in range(40)]
    db = database(shapes, [{"third": i % 3} for i in range(40)])
    assert_nearest_of_table(db, 5, **options)


@pytest.mark.parametrize(("k", "method"), [(1, "context"), (17, "context"), (3, "syntactic")])
def test_the_graph_stays_right_as_shapes_come_and_go(k, method):
    rng, db = np.random.default_rng(k), database([])
    for step in range(30 if method == "context" else 10):
        assert_nearest_of_table(db, k, method=method)
        db.add_many([blob(seed) for seed in rng.integers(200, size=rng.integers(1, 6))])
        for key in rng.choice(list(db), step % 3, replace=False):
            db.remove(str(key))


def test_adding_a_shape_searches_for_that_shape_alone(searched):
    db = database(classes([50, 50])[0])
    db.neighbors(8)
    db.add(bent(blob(0), 0))
    db.neighbors(8)
    db.neighbors(8)
    assert searched == [100, 1]


def test_the_graph_is_read_back_and_caught_up_after_reopening(tmp_path, searched):
    with database(classes([50, 50])[0], path=tmp_path / "db") as db:
        db.neighbors(8)
        db.add(bent(blob(0), 0))
    with sk.ShapeDatabase(tmp_path / "db", readonly=True) as db:
        assert_nearest_of_table(db, 8)
    assert searched == [100, 1]


@pytest.mark.parametrize("damage", ["flipped", "cut", "foreign"])
def test_a_bad_graph_file_is_rebuilt(tmp_path, damage, searched):
    for name, sizes in [("ours", [60]), ("theirs", [30, 30])]:
        with database(classes(sizes)[0], path=tmp_path / name) as db:
            db.neighbors(8)
    (file,) = tmp_path.glob("ours/index/*.graph")
    good, middle = file.read_bytes(), file.stat().st_size // 2
    bad = {
        "flipped": good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :],
        "cut": good[:middle],
        "foreign": (tmp_path / "theirs/index" / file.name).read_bytes(),
    }
    file.write_bytes(bad[damage])
    for _ in range(2):
        with sk.ShapeDatabase(tmp_path / "ours") as db:
            assert_nearest_of_table(db, 8)
    assert searched == [60, 60, 60]


def test_a_table_too_large_for_memory_is_refused_and_names_neighbors(monkeypatch):
    with pytest.raises(MemoryError, match="neighbors"):
        distance_matrix.check_matrix_fits(10_000_000)
    monkeypatch.setattr(distance_matrix, "_memory", lambda: 1000)
    with pytest.raises(ValueError, match="neighbors"):
        database(classes([20])[0]).distances()


@pytest.mark.parametrize("call", ["neighbors", "duplicates", "cluster"])
def test_a_mix_of_open_and_closed_shapes_says_how_to_select_one_kind(call):
    db = database([blob(0), sk.Shape(blob(1)[:80], closed=False)])
    with pytest.raises(ValueError, match="where="):
        getattr(db, call)(1)
