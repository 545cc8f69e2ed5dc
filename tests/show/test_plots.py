import itertools
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot
from samples import AWKWARD, awkward, families

import shapekin as sk
from outlines import bent, blob, ellipse, posed, rectangle
from shapekin._render.scene import BLUE, GREY, HIGHLIGHT, PALE, Curves, Dots, Label

RESULTS = {
    "shape": lambda db: db[AWKWARD[3]],
    "hit": lambda db: db.match(blob(2))[1],
    "hits": lambda db: db.match(db[AWKWARD[0]]),
    "no hits": lambda db: db.match(blob(0), where={"site": "none"}),
    "alignment": lambda db: sk.align(db[AWKWARD[3]], db[AWKWARD[5]]),
    "correspondence": lambda db: db.correspond(db[AWKWARD[3]], db[AWKWARD[5]]),
    "clustering": lambda db: db.cluster(),
    "empty clustering": lambda db: db.cluster(where={"site": "none"}),
    "matrix clustering": lambda db: sk.cluster(db.distances(), algorithm="temperature"),
}
TRIANGLE = [(0, 0), (4, 0), (2, 4)]


def marks(result, kind, **wanted):
    return [
        mark
        for mark in result._scene().marks
        if isinstance(mark, kind) and all(getattr(mark, k) == v for k, v in wanted.items())
    ]


def pixels(ax):
    ax.figure.canvas.draw()
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3]


def is_filled(ax, point):
    picture = pixels(ax)
    x, y = ax.transData.transform(point).astype(int)
    return bool((picture[y, x] < 255).any())


def gaps(points, others):
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_draws_on_new_or_given_axes_and_in_a_notebook(name):
    with awkward() as db:
        result = RESULTS[name](db)
    assert pixels(result.plot()).min() < 128
    figure, (left, right) = pyplot.subplots(1, 2)
    assert result.plot(ax=right) is right
    assert right.get_aspect() == 1
    assert not left.has_data()
    figure.canvas.draw()
    assert ElementTree.fromstring(result._repr_svg_()).tag.endswith("svg")


@pytest.mark.parametrize(("y_axis", "rises"), [("up", True), (None, True), ("down", False)])
def test_a_shape_is_upright(y_axis, rises):
    shape = sk.Shape(TRIANGLE, y_axis=y_axis)
    ax = shape.plot(shape.plot())
    base, _, apex = ax.transData.transform(TRIANGLE)
    assert (apex[1] > base[1]) == rises
    base, _, apex = marks(shape, Curves)[0].contours[0]
    assert (apex[1] < base[1]) == rises


def test_a_second_shape_widens_the_axes():
    ax = sk.Shape(TRIANGLE, y_axis="down").plot()
    sk.Shape(np.add(TRIANGLE, 20), y_axis="down").plot(ax)
    assert is_filled(ax, (2, 1))
    assert is_filled(ax, (22, 21))


@pytest.mark.parametrize("windings", list(itertools.product([1, -1], repeat=3)))
def test_holes_are_empty_whatever_their_winding(windings):
    rings = [
        ellipse(size, size, (1e7, 1e7))[::way]
        for size, way in zip((3, 2, 1), windings, strict=True)
    ]
    ax = sk.Shape.from_contours(rings).plot()
    assert [is_filled(ax, (1e7 + x, 1e7)) for x in (0, 1.5, 2.5)] == [True, False, True]


def test_a_huge_outline_makes_a_small_svg():
    assert len(sk.Shape(blob(0, 1_000_000))._repr_svg_()) < 20_000


@pytest.mark.parametrize("outline", [rectangle(1, 1e-4), ellipse(), np.array(TRIANGLE) * 1e-6])
def test_plain_outlines_stay_on_the_page(outline):
    db = sk.ShapeDatabase()
    db.add(outline)
    line = sk.Shape([(0, 0), (1, 0)], closed=False)
    for result in line, db.match(outline), db.match(line), db.correspond(outline, outline):
        scene = result._scene()
        points = np.concatenate([one for mark in marks(result, Curves) for one in mark.contours])
        assert ((points >= 0) & (points <= (scene.width, scene.height))).all()


def test_a_piece_is_laid_on_its_place_and_only_that_is_marked():
    db = sk.ShapeDatabase()
    db.add(sk.Shape(blob(3, 2000), y_axis="down"))
    piece = sk.Shape(posed(blob(3, 2000)[:900], 70, 5), closed=False, y_axis="up")
    hit = db.match(piece)[0]
    whole, query, marked = (
        np.concatenate(marks(hit, Curves, stroke=colour)[0].contours)
        for colour in (GREY, BLUE, HIGHLIGHT)
    )
    assert gaps(query, whole).max() < 2
    assert gaps(marked, query).max() < 2
    assert np.mean(gaps(query, marked) < 2) > 0.9


def test_an_alignment_numbers_each_pair_and_rings_the_outliers():
    alignments = (sk.align(blob(seed), bent(blob(seed), seed, 0.2)) for seed in range(20))
    alignment = next(one for one in alignments if not one.inliers.all())
    numbers = [label.text for label in marks(alignment, Label) if label.text.isdigit()]
    assert numbers == [str(number) for number in alignment.to_frame()["point"]] * 2
    for dots, rings in zip(*(marks(alignment, Dots, ring=r) for r in (False, True)), strict=True):
        assert np.array_equal(rings.centres, dots.centres[~alignment.inliers])


def test_partners_share_a_colour_and_null_matches_are_grey():
    found = sk.ShapeDatabase().correspond(blob(2), bent(blob(2), 1, 0.02)[:130])
    frame = found.to_frame()
    drawn = [mark for mark in marks(found, Curves) if mark.fill != PALE]
    colours = [mark.stroke for mark in drawn if not mark.dashed]
    assert colours == colours[: frame["matched"].sum()] * 2
    assert GREY not in colours
    nulls = sum(len(mark.contours) for mark in drawn if mark.dashed and mark.stroke == GREY)
    assert nulls == (~frame["matched"]).sum() > 0
    assert frame[["a_share", "b_share"]].sum().tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize(("max_leaves", "leaves"), [(40, 40), (10, 8), (5, 5)])
def test_a_dendrogram_has_legible_leaves(max_leaves, leaves):
    ax = families(count=8, size=5).cluster(8).plot(max_leaves=max_leaves)
    assert len(ax.texts) == 1 + 2 * leaves
    assert min(text.get_fontsize() for text in ax.texts) > 7
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*box.max) for box in boxes)


def test_a_dendrogram_joins_leaves_at_their_heights():
    clustering = families().cluster(3)
    forks = {mark.contours[0][0, 0] for mark in marks(clustering, Curves, fill=None)}
    fit = np.corrcoef(sorted(forks, reverse=True), np.unique(clustering.linkage[:, 2]))
    assert fit[0, 1] == pytest.approx(-1)


def test_frames_hold_the_results():
    db = families()
    db.add(blob(0), "odd", {"distance": "far"})
    hits = db.match(blob(0), 3)
    frame = hits.to_frame()
    assert frame["distance"].tolist() == [hit.distance for hit in hits]
    assert (frame["metadata.distance"][0], frame["family"][1]) == ("far", 0)
    assert list(hits[:0].to_frame().columns[:3]) == ["rank", "key", "distance"]
    clustering = db.cluster(3)
    frame = clustering.to_frame()
    assert frame["cluster"].tolist() == clustering.labels.tolist()
    assert set(frame["key"][frame["is_medoid"]]) == set(clustering.medoids)


def test_a_frame_without_pandas_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        families().match(blob(0)).to_frame()


def test_many_hits_have_a_short_repr():
    hits = families().match(blob(0), None)
    assert repr(hits).startswith(f"<Hits, 18 for {hits.query!r}\n  1. {hits[0].key!r}, distance")
    assert len(repr(hits).splitlines()) == 12
