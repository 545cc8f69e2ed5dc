import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import shapekin as sk
from labelled import classes, database, disguised
from outlines import bent, blob, ellipse, posed, rectangle
from shapekin._search.graph import nodes


def groups_in(table, max_distance):
    labels = connected_components(table <= max_distance)[1]
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [[str(i) for i in group] for group in members if len(group) > 1]


def plate(*holes):
    return [rectangle(4, 3), *(ellipse(r, r, (x, y), 40) for x, y, r in holes)]


@pytest.mark.parametrize(
    "rings",
    [[blob(1)], [rectangle()], [rectangle(3, 1)], [ellipse()], [ellipse(2, 1)], plate((1, 1, 0.3))],
)
def test_copies_are_found_in_any_disguise(rings):
    copies = [disguised(rings, seed) for seed in range(20)]
    db = database([sk.Shape.from_contours(rings), *copies, bent(rings[0], 0, 0.01), blob(2)])
    assert db.duplicates() == [[str(i) for i in range(21)]]


def test_plates_that_differ_in_one_small_hole_are_no_copies():
    fixed = [(0.3 + 0.4 * i, 0.3, 0.05) for i in range(8)]
    last = [[(2, 2, 0.05)], [(2, 2, 0.055)], [(2.1, 2, 0.05)], [(2, 2.1, 0.05)], []]
    plates = [plate(*fixed, *hole) for hole in last]
    db = database([*map(sk.Shape.from_contours, plates), disguised(plates[2], 0)])
    assert db.duplicates() == [["2", "5"]]


def test_a_dense_family_of_rectangles_is_not_chained_into_one_group():
    widths = np.geomspace(2, 3, 200)
    db = database([*(rectangle(width) for width in widths), posed(rectangle(widths[70]), 33, 5)])
    assert db.duplicates() == [["70", "200"]]


@pytest.mark.parametrize("max_distance", [None, 0.01])
def test_large_groups_come_whole(max_distance):
    db = database([posed(blob(i % 3, 40), i, 1 + i) for i in range(1500)])
    assert db.duplicates(max_distance) == [[str(i) for i in range(n, 1500, 3)] for n in range(3)]


def test_an_open_curve_is_a_copy_of_itself_drawn_from_the_other_end():
    curves = [blob(0)[:90], posed(blob(0)[:90], 50)[::-1], blob(0)[:80]]
    assert database([sk.Shape(c, closed=False) for c in curves]).duplicates() == [["0", "1"]]


def test_copies_obey_the_options_and_link_through_those_between():
    poses = [{}, {"degrees": 40}, {"degrees": 20}, {"degrees": 180, "scale": 3}, {"mirrored": True}]
    db = database([posed(blob(3), **pose) for pose in poses], [{"odd": i % 2} for i in range(5)])
    assert db.duplicates(mirror=False) == [["0", "1", "2", "3"]]
    assert db.duplicates(mirror=False, max_rotation=25) == [["0", "1", "2"]]
    assert db.duplicates(max_scale=2) == [["0", "1", "2", "4"]]
    assert db.duplicates(where={"odd": 1}, method="syntactic") == [["1", "3"]]


@pytest.mark.parametrize("max_exact", [0, nodes.MAX_EXACT_NODES])
@pytest.mark.parametrize("options", [{}, {"max_scale": 1.5}])
def test_groups_within_a_distance_are_the_components_of_the_table(monkeypatch, max_exact, options):
    monkeypatch.setattr(nodes, "MAX_EXACT_NODES", max_exact)
    shapes = classes([80, 40, 15, 3, 1])[0]
    db = database([*shapes, *(posed(shape, 70, 2) for shape in shapes[:20])])
    table = db.distances(**options)
    for max_distance in np.quantile(table[np.isfinite(table)], [0.01, 0.05, 0.3, 0.6]):
        assert db.duplicates(max_distance, **options) == groups_in(table, max_distance)


def test_tight_crowds_are_joined_across_a_gap_that_no_short_list_spans():
    ends = [blob(0), bent(blob(0), 0, 0.15)]
    db = database([bent(ends[i % 2], i, 0.003) for i in range(120)])
    gap = db.distances()[::2, 1::2].min()
    assert [len(group) for group in db.duplicates(gap)] == [120]
    assert [len(group) for group in db.duplicates(0.999 * gap)] == [60, 60]


def test_groups_follow_shapes_as_they_come_and_go():
    db = database([])
    assert db.duplicates() == db.duplicates(0.1) == []
    for key in "abc":
        db.add(posed(blob(0), ord(key)), key)
        assert db.duplicates() == ([] if key == "a" else [list(db)])
    db.remove("a")
    assert db.duplicates() == db.duplicates(0.1) == [["b", "c"]]


@pytest.mark.parametrize("max_distance", [-1, float("nan")])
def test_a_meaningless_distance_is_refused(max_distance):
    with pytest.raises(ValueError, match="at least 0"):
        database([]).duplicates(max_distance)
