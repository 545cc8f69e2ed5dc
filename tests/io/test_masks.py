import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import shapekin as sk
from outlines import blob
from pictures import MASK, area, coverage, disc, fitted, gap, photo

from_mask = sk.Shape.from_mask


@pytest.mark.parametrize(
    "picture",
    [
        (~MASK).astype(np.uint8),
        Image.fromarray(~MASK),
        MASK.astype(np.int64),
        MASK.astype(np.float32),
        np.where(MASK, 10, 240).astype(np.uint8),
        np.where(MASK, 3000, 100).astype(np.uint16),
        np.where(MASK, -1.5, 2.5),
        np.asfortranarray(MASK),
        np.where(MASK[:, :, None], [200, 30, 30], [30, 140, 30]).astype(np.uint8),
        np.dstack([np.zeros((200, 200, 3)), MASK]),
    ],
)
def test_polarity_type_and_colour_do_not_matter(picture):
    assert np.allclose(from_mask(picture).points, from_mask(MASK).points)


def test_flips_and_quarter_turns_move_the_outline_exactly():
    x, y = from_mask(MASK).points.T
    assert gap(from_mask(MASK.T).points, np.c_[y, x]) < 1e-9
    assert gap(from_mask(MASK[::-1]).points, np.c_[x, 199 - y]) < 1e-9
    assert gap(from_mask(np.rot90(MASK)).points, np.c_[y, 199 - x]) < 1e-9


def test_the_staircase_goes_without_shrinking_the_outline():
    radii = np.hypot(*(from_mask(disc(100.3, 99.1, 30)).points - [100.3, 99.1]).T)
    assert abs(radii.mean() - 30) < 0.05
    assert radii.std() < 0.12  # the steps themselves have 0.26


def test_soft_edges_are_traced_to_a_fraction_of_a_pixel():
    rows, columns = np.mgrid[:100, :100]
    picture = np.clip((30.2 - np.hypot(columns - 50.4, rows - 49.7)) / 2 + 0.5, 0, 1)
    radii = np.hypot(*(from_mask(picture).points - [50.4, 49.7]).T)
    assert np.abs(radii - 30.2).max() < 0.1


def test_corners_and_fine_teeth_survive():
    mask = np.zeros((60, 80), bool)
    mask[20:50, 10:70] = True
    assert gap(from_mask(mask).points, [[9.5, 19.5], [69.5, 19.5], [69.5, 49.5], [9.5, 49.5]]) < 0.6
    mask[17:20, 10:70] = np.arange(60) % 6 < 3
    x, y = from_mask(mask).points.T
    assert np.ptp(y[(x > 30) & (x < 50) & (y < 25)]) > 2.8


def test_a_small_mask_is_nearest_to_its_large_self():
    db = sk.ShapeDatabase()
    db.add_many([blob(seed) for seed in range(20)], keys=list(map(str, range(20))))
    for size in (60, 600):
        mask = coverage(fitted(blob(7), size, 3), size=size) > 0.5
        assert db.match(mask)[0].key == "7"


@pytest.mark.parametrize("seed", range(5))
def test_pieces_and_holes_are_those_that_labelling_finds(seed):
    mask = np.pad(np.random.default_rng(seed).random((40, 50)) < 0.3 + 0.1 * seed, 1)
    pieces, holes = ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~mask)[1] - 1
    assert len(from_mask(mask, min_area=0).contours) == pieces + holes


def test_dust_and_pinholes_go_unless_asked_for():
    mask = disc(100, 100, 80) & ~disc(100, 100, 10) | disc(8, 8, 3)
    mask[60, 100] = False
    assert len(from_mask(mask).contours) == 2
    assert len(from_mask(mask, min_area=0).contours) == 4
    assert len(from_mask(mask, min_area=500).contours) == 1


def rounded_plate():
    return ndimage.distance_transform_edt(np.pad(np.zeros((60, 100)), 12, constant_values=1)) <= 12


def letter_h():
    mask = np.ones((90, 90), bool)
    mask[:30, 25:65] = mask[60:, 25:65] = False
    return mask


@pytest.mark.parametrize("tight", [rounded_plate(), letter_h(), disc(100, 100, 100.9)])
@pytest.mark.parametrize("tones", [(255, 0), (0, 255)])
def test_an_object_cropped_tight_is_not_taken_for_the_background(tight, tones):
    shape = from_mask(np.where(tight, *tones).astype(np.uint8))
    assert np.allclose(shape.points, from_mask(np.pad(tight, 5)).points - 5)


@pytest.mark.parametrize("noise", [0, 4])
def test_an_object_may_hold_nearly_half_of_the_border(noise):
    mask = np.zeros((80, 80), bool)
    mask[:, :34] = True
    picture = np.random.default_rng(0).normal(np.where(mask, 200, 40), noise).astype(np.uint8)
    assert area(from_mask(picture)) == pytest.approx(mask.sum(), rel=0.01)


def test_where_the_border_cannot_tell_true_or_the_option_does():
    corner = np.ones((60, 60), bool)
    corner[:35, 25:] = False
    assert area(from_mask(corner)) == pytest.approx(corner.sum(), rel=0.01)
    assert area(from_mask(corner * 255, background="dark")) == pytest.approx(corner.sum(), rel=0.01)
    assert area(from_mask(corner, background="light")) == pytest.approx(35 * 35, rel=0.01)


@pytest.mark.parametrize(
    "background", [np.s_[:20, 25:35], np.s_[20:40, 20:40], np.s_[:0], np.s_[1:-1, 1:-1]]
)
def test_true_is_the_object_however_much_of_the_border_it_holds(background):
    mask = np.ones((60, 90), bool)
    mask[background] = False
    assert area(from_mask(mask)) == pytest.approx(mask.sum(), rel=0.02)


def test_the_thin_foot_of_a_mask_that_is_cropped_tight_is_kept():
    glass = np.zeros((200, 100), np.uint8)
    glass[5:, 45:55] = glass[-3:] = 255
    assert area(from_mask(glass)) == pytest.approx(np.count_nonzero(glass), rel=0.01)


@pytest.mark.parametrize("kind", ["bool", "grey", "antialiased", "coloured"])
def test_a_clean_picture_keeps_small_parts_beside_large_ones(kind):
    plate = np.pad(np.ones((900, 700), bool), ((50, 50), (50, 250)))
    mask = plate & ~disc(300, 300, 4, 1000) | disc(900, 500, 7, 1000)
    colours = np.where(plate[:, :, None], [200, 30, 30], [90, 160, 220])
    picture = {
        "bool": mask,
        "grey": np.where(mask, 0, 255),
        "antialiased": ndimage.gaussian_filter(255.0 * mask, 0.6),
        "coloured": np.where(mask[:, :, None], colours, 255),
    }[kind]
    shapes = sk.read(picture if kind == "bool" else picture.astype(np.uint8))
    assert [len(shape.contours) for shape in shapes] == [2, 1]


@pytest.mark.parametrize("dtype", [np.float64, np.int32])
def test_a_stack_of_outlines_is_not_a_picture(dtype):
    stack = np.stack([fitted(blob(seed)) for seed in range(6)]).astype(dtype)
    for use in (sk.ShapeDatabase().add, sk.read):
        with pytest.raises(sk.ShapeError, match=r"6 outlines.*add_many"):
            use(stack)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (np.zeros((50, 50)), "blank"),
        (np.zeros((50, 50), bool), "blank"),
        (photo(200, 200, noise=5), "blank"),
        (np.where(MASK, np.nan, 0), "NaN"),
        (np.ones((9, 9, 9)), "channels"),
        (disc(50, 50, 20) + 2 * disc(120, 120, 20), "label image"),
        (np.broadcast_to(True, (30_000, 30_000)), "limit"),
    ],
)
def test_an_unusable_array_is_refused_with_the_cause(picture, cause):
    with pytest.raises(sk.ShapeError, match=cause):
        from_mask(picture)
