"""Part correspondence between shapes with holes and separate pieces."""

import numpy as np
import pytest

import shapekin as sk
from outlines import blob, ellipse, posed, rectangle

correspond = sk.ShapeDatabase().correspond
shape = sk.Shape.from_contours


def drilled_plate(holes):
    """Equal round holes, on some places of a square grid, in a square."""
    side = int(np.sqrt(holes)) + 3
    places = np.random.default_rng(holes).permutation(side * side)[:holes]
    centres = 3 * np.column_stack(np.divmod(places, side)) + 2
    return [rectangle(3 * side + 1, 3 * side + 1), *(ellipse(centre=c, count=40) for c in centres)]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("holes", [5, 30, 200])
def test_equal_holes_pair_by_their_places(holes, mirrored):
    plate = drilled_plate(holes)
    copy = [posed(ring, 110, 2, mirrored=mirrored) for ring in plate]
    found = correspond(shape(plate), shape(copy[::-1]))
    assert found.mirrored == mirrored
    errors = np.hypot(*(found.transfer(np.vstack(plate)) - np.vstack(copy)).T)
    assert errors.max() < 1  # half a hole's radius


def test_pieces_that_were_moved_about_pair_by_their_shapes():
    pieces = [blob(seed) for seed in range(5)]
    a = [posed(piece, offset=(6 * i, 0)) for i, piece in enumerate(pieces)]
    b = [posed(piece, 70 * i, offset=(i, 6 * (2 * i % 5))) for i, piece in enumerate(pieces)]
    partners = correspond(shape(a), shape(b)).transfer(np.vstack(a))
    np.testing.assert_allclose(partners, np.vstack(b), atol=0.05)


def test_a_missing_hole_is_a_null_match():
    outline, hole = 5 * blob(1), blob(2) / 2
    found = correspond(shape([outline, hole]), outline)
    (null,) = (part for part in found.parts if part.b is None)
    assert len(null.a) == len(hole) + 1
    assert np.isnan(found.transfer(hole)).all()
    np.testing.assert_allclose(found.transfer(outline), outline, atol=0.02)


def test_a_hole_pairs_with_a_hole_and_a_piece_with_a_piece():
    plate, hole, piece = rectangle(9, 9), ellipse(centre=(4, 4)), ellipse(centre=(12, 4))
    other_piece = ellipse(centre=(4, -30))
    found = correspond(shape([plate, piece]), shape([plate, hole, other_piece]))
    np.testing.assert_allclose(np.hypot(*(found.transfer(piece) - (4, -30)).T), 1, atol=0.01)


def test_open_strokes_pair_whichever_way_each_was_drawn():
    strokes = [posed(blob(seed)[:110], offset=(4 * seed, seed**2)) for seed in range(4)]
    copy = [posed(stroke, 20) for stroke in strokes]
    drawn = [stroke[:: (-1) ** i] for i, stroke in enumerate(copy)]
    found = correspond(shape(strokes, closed=False), shape(drawn, closed=False))
    np.testing.assert_allclose(found.transfer(np.vstack(strokes)), np.vstack(copy), atol=0.05)


def test_too_many_contours_are_refused():
    tiles = shape(rectangle() + 2 * i for i in range(2001))
    with pytest.raises(sk.ShapeError, match="at most 2,000"):
        correspond(blob(0), tiles)
