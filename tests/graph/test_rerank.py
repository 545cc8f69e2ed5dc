import numpy as np
import pytest

import shapekin as sk
from labelled import classes, database, keys
from outlines import bent, blob, posed


@pytest.fixture(scope="module")
def shapes():
    return classes([30, 30, 20, 10, 10])[0]


def test_a_chain_of_gradual_changes_comes_before_nearer_strangers():
    start, end = blob(0), blob(1)
    chain = [start + share * (end - start) for share in np.linspace(0, 0.5, 16)]
    strangers = [bent(start + 0.3 * (blob(2) - start), seed, 0.005) for seed in range(30)]
    db, expected = database(chain + strangers), {str(i) for i in range(16)}
    assert set(keys(db.match(chain[0], 16))) != expected
    assert set(keys(db.match(chain[0], 16, rerank=True))) == expected


@pytest.mark.parametrize(
    "options",
    [{}, {"mirror": False}, {"max_rotation": 20}, {"max_scale": 1.05}, {"partial": True}],
)
def test_reranking_changes_only_the_order(shapes, options):
    db, query = database(shapes), bent(blob(1), 7)
    plain, reranked = (
        {hit.key: hit.distance for hit in db.match(query, 100, exact=True, rerank=on, **options)}
        for on in (False, True)
    )
    assert reranked == plain


@pytest.mark.parametrize("method", ["context", "syntactic"])
def test_a_stored_shape_and_its_copies_come_first(shapes, method):
    db = database([*shapes[:30], posed(shapes[4], 90, 2)])
    assert keys(db.match(shapes[4], 5, rerank=True, method=method))[:2] in (
        ["4", "30"],
        ["30", "4"],
    )


@pytest.mark.parametrize("k", [None, 5, 60])
def test_no_hit_is_beyond_max_distance_and_none_is_lost(shapes, k):
    db = database(shapes)
    near = db.match(shapes[0], 12)
    hits = db.match(shapes[0], k, rerank=True, max_distance=near[-1].distance)
    assert len(hits) == min(k or 12, 12)
    assert set(keys(hits)) <= set(keys(near))


@pytest.mark.parametrize("left_out", [[3], [0, 100], list(range(0, 100, 2))])
def test_leaving_shapes_out_is_like_never_having_stored_them(shapes, left_out):
    shapes = [*shapes, posed(shapes[3], 45), posed(shapes[0], 45)]
    db = database(shapes, [{"kept": i not in left_out} for i in range(len(shapes))])
    without = sk.ShapeDatabase()
    without.add_many(db[key] for key in db if int(key) not in left_out)
    for query in shapes[:4]:
        expected = keys(without.match(query, 40, rerank=True))
        assert keys(db.match(query, 40, rerank=True, exclude=map(str, left_out))) == expected
        assert keys(db.match(query, 40, rerank=True, where={"kept": True})) == expected


def test_many_copies_do_not_change_the_order_of_the_rest(shapes):
    expected = keys(database(shapes).match(shapes[0], 30, rerank=True))
    db = database([*shapes, *(posed(shapes[0], angle) for angle in range(200))])
    hits = keys(db.match(shapes[0], 230, rerank=True))
    assert [key for key in hits if int(key) < len(shapes)] == expected


def test_an_updated_graph_ranks_as_a_new_one_does(shapes):
    db = database(shapes[:80])
    for i in range(80, 100):
        db.match(shapes[0], rerank=True)
        db.add(shapes[i], str(i))
        db.remove(str(i - 80))
    new = sk.ShapeDatabase()
    new.add_many(db[key] for key in db)
    found, expected = (one.match_many(shapes[:10], 40, rerank=True) for one in (db, new))
    assert list(map(keys, found)) == list(map(keys, expected))


@pytest.mark.parametrize("size", [0, 1, 2])
def test_tiny_collections_are_reranked(size):
    db = database([blob(seed) for seed in range(size)])
    assert keys(db.match(blob(0), rerank=True)) == [str(i) for i in range(size)]


def test_open_curves_stay_out_of_a_whole_search_among_both_kinds(shapes):
    db = database([*shapes[:10], *(sk.Shape(s[:150], closed=False) for s in shapes[:10])])
    assert sorted(keys(db.match(shapes[0], 20, rerank=True))) == [str(i) for i in range(10)]
