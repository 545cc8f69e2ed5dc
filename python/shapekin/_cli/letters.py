"""The demo: a search among real outlines that need no download, the letters of fonts."""

from pathlib import Path
from string import ascii_uppercase

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from shapekin import ShapeDatabase, read
from shapekin._cli.summaries import print_hits
from shapekin._render.text import counted, printable
from shapekin._web import report

# Fonts that come with matplotlib. The queries are in one that is not stored.
FONTS = {
    "sans": "DejaVuSans",
    "sans-bold": "DejaVuSans-Bold",
    "sans-oblique": "DejaVuSans-Oblique",
    "mono": "DejaVuSansMono",
    "mono-bold": "DejaVuSansMono-Bold",
    "serif": "DejaVuSerif",
    "serif-bold": "DejaVuSerif-Bold",
    "stix": "STIXGeneral",
}
QUERY_FONT = "DejaVuSerif-BoldItalic"
SIZE = 256
HITS = 9


def letter_picture(letter: str, font: str) -> Image.Image:
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font}.ttf")
    picture = Image.new("L", (SIZE, SIZE), "white")
    face = ImageFont.truetype(file, 0.7 * SIZE)
    ImageDraw.Draw(picture).text((SIZE / 2, SIZE / 2), letter, "black", face, anchor="mm")
    return picture


def write_pictures(folder: Path) -> None:
    for letter in ascii_uppercase:
        (folder / "letters" / letter).mkdir(parents=True, exist_ok=True)
        for name, font in FONTS.items():
            letter_picture(letter, font).save(folder / "letters" / letter / f"{name}.png")
    _turned(letter_picture("R", QUERY_FONT), 35).save(folder / "query.png")
    broken = letter_picture("S", FONTS["serif-bold"])
    ImageDraw.Draw(broken).polygon(
        [(0, 0.55 * SIZE), (0.45 * SIZE, 0.6 * SIZE), (0.6 * SIZE, SIZE), (0, SIZE)], "white"
    )
    _turned(broken, -50).save(folder / "broken.png")


def _turned(picture: Image.Image, degrees: float) -> Image.Image:
    return picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")


def run_demo(folder: Path, page: Path) -> None:
    write_pictures(folder)
    with ShapeDatabase() as db:
        db.add_many(read(folder / "letters"))
        print(f"Stored {counted(len(db), 'letter')}, read from {printable(str(folder))}/letters")
        print("\nAn R, turned, from a font that is not stored:")
        whole = db.match(folder / "query.png", HITS)
        print_hits(whole[:5])
        print("\nAn S, turned, with an end broken off:")
        broken = db.match(folder / "broken.png", HITS, partial=True)
        print_hits(broken[:5])
        parts = db.correspond(broken.query, broken[0].shape)
        clusters = db.cluster(where={"folder": list("ABEGKSW")})
    sections = report.hits_sections([whole, broken])
    sections += [report.correspondence_section(parts), report.clustering_section(clusters)]
    report.write(page, "Letters from eight fonts", sections, {})
    print(f"\nOpen {printable(str(page))} to see these hits, their parts and some clusters.")
