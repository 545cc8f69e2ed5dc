import numpy as np
import pytest
import tifffile

import shapekin as sk
from pictures import COVER, MASK, OUTLINE, disc, gap

GREY = np.rint(10 + 190 * COVER).astype(np.uint8)
RGB = np.dstack([GREY, GREY // 2, GREY // 3])
PALETTE = np.zeros((3, 256), np.uint16)
PALETTE[:, :2] = [[0, 65535], [30000, 0], [0, 0]]
RADII = [15, 25, 35]
STACK = np.stack([255 * disc(100, 100, radius) for radius in RADII]).astype(np.uint8)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tif"


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (RGB.astype(np.uint16), {"photometric": "rgb"}),
        (np.moveaxis(RGB, 2, 0) * np.uint16(200), {"photometric": "rgb", "planarconfig": 2}),
        (RGB, {"photometric": "rgb", "compression": "jpeg"}),
        (RGB, {"photometric": "ycbcr", "subsampling": (1, 1)}),
        (np.dstack([RGB, disc(9, 9, 50)]), {"photometric": "rgb", "extrasamples": [0]}),
        (np.dstack([RGB * 0, MASK * np.uint8(255)]), {"photometric": "rgb", "extrasamples": [2]}),
        (np.dstack([RGB, GREY * 0]), {"photometric": "separated"}),
        (np.dstack([GREY] * 6), {"photometric": "minisblack", "planarconfig": 1}),
        (np.dstack([GREY * 0, GREY]), {"photometric": "minisblack", "extrasamples": [0]}),
        (GREY.astype(np.float64), {"compression": "lzw"}),
        (GREY.astype(np.float16), {"bigtiff": True, "tile": (64, 64)}),
        (GREY.astype(np.int16) - 100, {"byteorder": ">", "compression": "zlib", "predictor": 2}),
        (GREY.astype(np.uint32), {"compression": "zstd"}),
        (MASK.astype(np.uint8), {"photometric": "palette", "colormap": PALETTE}),
        (MASK, {"photometric": "minisblack"}),
        (~MASK, {"photometric": "minisblack"}),
        (MASK, {"photometric": "miniswhite"}),
    ],
)
def test_every_layout_gives_the_same_outline(path, pixels, options):
    tifffile.imwrite(path, pixels, **options)
    (shape,) = sk.read(path)
    assert len(shape.contours) == 1
    assert gap(shape.points, OUTLINE) < 1.2


def test_a_picture_whose_zero_is_white_is_light_where_a_viewer_shows_it_so(path):
    tifffile.imwrite(path, GREY, photometric="miniswhite")
    assert gap(sk.read(path, background="light", threshold=150)[0].points, OUTLINE) < 1


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"imagej": True},
        {"imagej": True, "truncate": True},
        {"imagej": True, "truncate": True, "byteorder": ">"},
        {"truncate": True},
        {"ome": True},
        {"volumetric": True, "tile": (16, 64, 64)},
    ],
)
def test_every_slice_of_a_stack_is_read(path, options):
    tifffile.imwrite(path, STACK * np.uint16(3), photometric="minisblack", **options)
    shapes = sk.read(path)
    assert [shape.metadata["page"] for shape in shapes] == [1, 2, 3]
    assert [np.ptp(shape.points[:, 0]) / 2 for shape in shapes] == pytest.approx(RADII, abs=1)


@pytest.mark.parametrize("options", [{}, {"imagej": True, "truncate": True}])
def test_a_stack_that_was_cut_short_does_not_lose_slices_in_silence(path, options):
    tifffile.imwrite(path, STACK, photometric="minisblack", **options)
    path.write_bytes(path.read_bytes()[: STACK.nbytes * 3 // 4])
    with pytest.raises(sk.ShapeError, match="truncated"):
        list(sk.read(path))


def test_an_overview_is_not_a_page(path):
    with tifffile.TiffWriter(path) as file:
        file.write(GREY)
        file.write(GREY[::2, ::2], subfiletype=1)
    assert [shape.key for shape in sk.read(path)] == ["a.tif"]


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "micron"}},
        {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "\\u00B5m"}},
        {"ome": True, "metadata": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}},
    ],
)
@pytest.mark.parametrize("labels", [None, True])
def test_a_stated_pixel_size_is_kept_and_not_applied(path, options, labels):
    tifffile.imwrite(path, MASK.astype(np.uint8), **options)
    (shape,) = sk.read(path, labels=labels)
    assert (shape.metadata["pixel_size"], shape.metadata["pixel_unit"]) == (0.25, "µm")
    assert shape.units is None
    assert gap(shape.points, OUTLINE) < 1


def test_a_pixel_size_holds_along_both_axes_when_the_pixels_are_oblong(path):
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 1.0}
    tifffile.imwrite(path, STACK[2, ::2], ome=True, metadata=sizes)
    (shape,) = sk.read(path)
    extent = np.ptp(shape.points, axis=0) * shape.metadata["pixel_size"]
    assert extent == pytest.approx([35, 35], abs=1)


def test_a_resolution_alone_is_no_pixel_size(path):
    tifffile.imwrite(path, GREY, resolution=(72, 72))
    assert "pixel_size" not in sk.read(path)[0].metadata


@pytest.mark.parametrize(
    "tags",
    [{"TileWidth": 32_000, "TileLength": 32_000}, {"SamplesPerPixel": 60_000}],
    ids=["tiles", "samples"],
)
def test_the_limit_on_pixels_counts_all_that_is_decoded_at_once(path, tags):
    tifffile.imwrite(path, GREY, tile=(64, 64), metadata=None)
    with tifffile.TiffFile(path, mode="r+b") as file:
        for name, value in tags.items():
            file.pages[0].tags[name].overwrite(value)
    with pytest.raises(sk.ShapeError, match="limit"):
        list(sk.read(path))
