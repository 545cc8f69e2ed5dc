"""How fast pictures are read: a folder beside the usual recipe, and sizes beside decoding alone.

python benches/reading.py DATA/mpeg7
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyefd
from PIL import Image, ImageDraw, ImageFilter
from skimage.measure import find_contours

import shapekin as sk

MEGAPIXELS = (0.01, 0.1, 1, 12, 100)


def seconds(job: Callable[[], object], clock: Callable[[], float], repeats: int) -> float:
    """The least time that the job takes."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def usual_recipe(folder: Path) -> None:
    for path in sorted(folder.glob("*/*")):
        with Image.open(path) as image:
            mask = np.asarray(image.convert("L")) > 127
        outline = max(find_contours(np.pad(mask, 1), 0.5), key=len)
        pyefd.elliptic_fourier_descriptors(outline, order=20, normalize=True)


def compare_folder(folder: Path, clock: Callable[[], float]) -> None:
    ours = seconds(lambda: sk.ShapeDatabase().add_many(sk.read(folder)), clock, 2)
    theirs = seconds(partial(usual_recipe, folder), clock, 2)
    print(
        f"{folder.name}: read and add {ours:.2f} s; Pillow, find_contours and pyefd "
        f"{theirs:.2f} s; {theirs / ours:.1f} times as fast\n"
    )


def draw(folder: Path, megapixels: float) -> list[Path]:
    """A toothed outline as a mask, and as a noisy colour photo under uneven light."""
    side = round(1000 * megapixels**0.5)
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    radii = side * (0.33 + 0.08 * np.cos(3 * angles) + 0.01 * np.cos(60 * angles))
    outline = side / 2 + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    mask = Image.new("L", (side, side))
    ImageDraw.Draw(mask).polygon(outline.ravel().tolist(), fill=255)

    light = Image.linear_gradient("L").point(lambda value: 240 - value // 6).resize(mask.size)
    photo = light.convert("RGB")
    photo.paste((60, 120, 40), mask=mask.filter(ImageFilter.BoxBlur(1 + side // 2000)))
    photo = Image.blend(photo, Image.effect_noise(mask.size, 40).convert("RGB"), 0.05)
    paths = [folder / "mask.png", folder / "photo.jpg"]
    mask.save(paths[0])
    photo.save(paths[1], quality=90)
    return paths


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.load()


def compare_sizes(largest: float, clock: Callable[[], float]) -> None:
    Image.MAX_IMAGE_PIXELS = None
    print("| Megapixels | File | Decoding, ms | `read`, ms | Ratio |\n|---|---|---|---|---|")
    for megapixels in (size for size in MEGAPIXELS if size <= largest):
        with tempfile.TemporaryDirectory() as folder:
            for path in draw(Path(folder), megapixels):
                repeats = max(2, min(20, round(60 / megapixels)))
                decoding = 1000 * seconds(partial(decode, path), clock, repeats)
                ours = 1000 * seconds(lambda path=path: sk.read(path)[0], clock, repeats)
                print(
                    f"| {megapixels} | {path.name} | {decoding:.2f} | {ours:.2f} | "
                    f"{ours / decoding:.1f} |"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="one subfolder of pictures per class")
    parser.add_argument("--megapixels", type=float, default=100, help="the largest picture")
    parser.add_argument("--cpu", action="store_true", help="count processor time, not wall time")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    if arguments.folder:
        compare_folder(arguments.folder, clock)
    compare_sizes(arguments.megapixels, clock)


if __name__ == "__main__":
    main()
