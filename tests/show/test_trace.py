import base64
import csv
import io
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tifffile
from PIL import Image

from pictures import disc, photo
from shapekin._cli.shape_counts import uneven_counts_note
from shapekin._io.formats import picture
from shapekin._web import overlays


@pytest.fixture
def scans(run):
    """Five photos of one disc, one of three discs, a broken file and a file of another kind."""
    Path("scans").mkdir()
    masks = {f"{radius}.png": disc(100, 100, radius) for radius in range(50, 55)}
    masks["three.png"] = disc(50, 50, 30) | disc(150, 50, 30) | disc(100, 150, 30)
    for name, mask in masks.items():
        Image.fromarray(photo(40, 220, cover=1.0 * mask)).save(f"scans/{name}")
    Path("scans/torn.png").write_bytes(Path("scans/50.png").read_bytes()[:200])
    Path("scans/outline.csv").write_text("0,0\n4,0\n0,3\n")


def test_failures_come_first_and_then_what_is_unlike_the_rest(run, scans):
    torn, three, *rest = run("trace scans --json --csv a.csv").json
    assert (torn["picture"], torn["shapes"]) == ("torn.png", 0)
    assert "truncated" in torn["skipped"]
    assert (three["picture"], three["unusual"]) == ("three.png", "shapes 3 (usually 1)")
    assert three["area"] == pytest.approx(3 * np.pi * 30**2, rel=0.03)
    assert [(row["shapes"], row["unusual"]) for row in rest] == [(1, "")] * 5
    assert len(list(csv.DictReader(Path("a.csv").read_text().splitlines()))) == 7
    assert "7 pictures gave 8 shapes: 1 failed, and 1 unlike the rest" in run("trace scans").out


def test_add_points_to_a_picture_that_gave_many_shapes(run, scans):
    notes = run("add db scans --on-error skip").err
    assert "1 picture gave far more shapes than the usual 1: three.png (3)" in notes
    assert "shapekin trace" in notes


def test_add_reports_all_the_dust_in_one_line(run):
    Path("scans").mkdir()
    for number in range(12):
        Image.fromarray(disc(100, 100, 50) | disc(20, 20, 2)).save(f"scans/{number}.png")
    Path("scans/notes.md").write_text("Twelve discs")
    dust, notes = run("add db scans").err.splitlines()
    assert "dust or smaller objects in 12 pictures" in dust
    assert notes.startswith("skipped notes.md")


def test_pictures_are_traced_again_by_a_new_method(run, scans, monkeypatch):
    run("add db scans/50.png --set site=A")
    monkeypatch.setattr("shapekin._database.sync.TRACING_VERSION", -1)
    with mock.patch.object(picture, "find_objects", wraps=picture.find_objects) as tracer:
        run("add db scans/50.png")
        run("add db scans/50.png")
    assert tracer.call_count == 1
    assert run("match db scans/50.png --json").json[0]["metadata"]["site"] == "A"


def test_the_controls_reach_the_trace(run, scans):
    assert run("trace scans/three.png --json --largest").json[0]["shapes"] == 1
    assert run("trace scans/three.png --json --one-shape --fill-holes").json[0]["shapes"] == 1
    assert (
        "--threshold 300.0" in run("trace scans/50.png --json --threshold 300").json[0]["skipped"]
    )
    assert run("add db scans/three.png --largest --threshold 128 --json").json["added"] == 1


def test_holes_and_cut_shapes_are_counted_on_each_page(run):
    washer = disc(100, 100, 60) & ~disc(100, 100, 30) | disc(100, 100, 10)
    tifffile.imwrite("a.tif", np.uint8(255) * np.stack([washer, disc(0, 100, 20)]))
    facts = [(r["picture"], r["holes"], r["at_border"]) for r in run("trace a.tif --json").json]
    assert facts == [("a.tif#page1", 1, 0), ("a.tif#page2", 0, 1)]


@pytest.mark.parametrize("dpi", [(100, 100), (100, 50)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_outline_lies_on_the_object_in_the_pages_own_picture(run, dpi, dtype):
    picture = photo(220, 40, cover=np.kron(disc(60, 120, 40), np.ones((4, 6))))
    Image.fromarray(picture.astype(dtype)).save("a.png", dpi=dpi)
    assert run("trace a.png --html a.html").status == 0
    page = Path("a.html").read_text("utf-8")
    (jpeg,) = re.findall(r'href="data:image/jpeg;base64,([^"]+)"', page)
    rows, columns = np.nonzero(np.asarray(Image.open(io.BytesIO(base64.b64decode(jpeg)))) > 128)
    (path_data,) = re.findall(r'<path d="M([^"]+)Z"', page)
    outline = np.array(path_data.split(), float).reshape(-1, 2)
    assert outline.min(axis=0) == pytest.approx([columns.min(), rows.min()], abs=1.5)
    assert outline.max(axis=0) == pytest.approx([columns.max() + 1, rows.max() + 1], abs=1.5)


def test_the_page_stands_alone_and_shows_names_as_text(run, scans, monkeypatch):
    Path("scans/three.png").rename('scans/<b onclick="x">&.png')
    monkeypatch.setattr(overlays, "MAX_OVERLAYS", 4)
    for _ in range(2):
        assert run("trace scans --html scans/a.html").status == 0
    page = Path("scans/a.html").read_text("utf-8")
    assert "<b onclick" not in page
    assert "&lt;b onclick" in page
    assert str(Path.cwd()) not in page
    assert "default-src 'none'; style-src 'unsafe-inline'; img-src data:\"" in page
    assert (page.count("<figure"), page.count("<image"), page.count("<li>")) == (4, 3, 3)


def test_a_report_never_replaces_a_picture_and_needs_one(run, scans):
    assert "is an input" in run("trace scans --html scans/50.png").error
    assert "no pictures" in run("trace scans/outline.csv").error
    assert "nowhere" in run("trace nowhere").error


def named(*counts, suffix=".jpg"):
    return {f"{number}{suffix}": count for number, count in enumerate(counts)}


def test_a_few_pictures_with_far_more_shapes_are_named_worst_first():
    assert uneven_counts_note(named(1, 4, 1, 1, 2, 19, 1, 0)) == (
        "2 pictures gave far more shapes than the usual 1: 5.jpg (19), 1.jpg (4). "
        "See what was traced with: shapekin trace PATH --html FILE"
    )


@pytest.mark.parametrize(
    "counts",
    [
        {},
        named(9),
        named(1, 9),
        named(30, 55, 41, 80),
        named(1, 1, 9, 9),
        named(1, 1, 1, 9, suffix=".csv"),
    ],
)
def test_ordinary_counts_give_no_note(counts):
    assert uneven_counts_note(counts) is None
