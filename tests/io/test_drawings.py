from itertools import pairwise

import ezdxf
import numpy as np
import pytest

import shapekin as sk
from outlines import ellipse, rectangle
from pictures import MASK, OUTLINE, area, gap, read_text

BOX = '<rect width="10" height="20"/>'
PEN = 'fill="none" stroke="red"'


def svg(tmp_path, body, root='viewBox="0 0 100 100"', prolog=""):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return read_text(tmp_path / "a.svg", f"{prolog}<svg {names} {root}>{body}</svg>")


@pytest.mark.parametrize(
    ("body", "areas"),
    [
        (BOX, [200]),
        ('<rect width="10" height="20" rx="2"/>', [184 + 4 * np.pi]),
        ('<circle r="3"/><ellipse cx="20" rx="2" ry="5"/>', [9 * np.pi, 10 * np.pi]),
        ('<polygon points="0,0 4,0 0,3"/>', [6]),
        ('<path d="M0 0Q3 10 6 0"/>', [20]),
        ('<path d="M0 0C0 10 10 10 10 0z"/>', [60]),
        ('<path d="M0 0a5 5 0 0010 0z" transform="skewX(40) scale(2,-1)"/>', [25 * np.pi]),
        ('<path d="M0 0h9v9h-9zm1 1v2h2v-2z"/>', [77]),
        (f'<g transform="scale(2)"><g transform="rotate(30) scale(1 3)">{BOX}</g></g>', [2400]),
        (
            f'<defs><g id="b">{BOX}</g></defs><use href="#b"/><use xlink:href="#b" x="30"/>',
            [200] * 2,
        ),
        (
            f'<symbol id="s" viewBox="0 0 20 20">{BOX}</symbol>'
            '<use href="#s" width="40" height="40"/>',
            [800],
        ),
        (f"<mask>{BOX}</mask><marker>{BOX}</marker><clipPath>{BOX}</clipPath>{BOX}", [200]),
        (f'<rect width="100%" height="100%" fill="#fff"/>{BOX}', [200]),
        (f'{BOX}<circle cx="5" cy="5" r="2" fill="white"/>', [200 - 4 * np.pi]),
        (f'<g {PEN}>{BOX}<circle cx="5" cy="5" r="2"/></g>', [200 - 4 * np.pi]),
        (f'<g fill="white" stroke="red">{BOX}<circle cx="5" cy="5" r="2"/></g>', [200 - 4 * np.pi]),
        (f'<g {PEN}><path d="M0 0H4V3"/><line x2="4" y2="3"/></g>', [6]),
        (f'<rect class="a" width="9" height="9"/>{BOX}<style>.a{{fill:none}}</style>', [200]),
    ],
)
def test_svg_elements_have_their_true_area(tmp_path, body, areas):
    shapes = svg(tmp_path, body)
    assert all(shape.closed and shape.y_axis == "down" for shape in shapes)
    assert [area(shape) for shape in shapes] == pytest.approx(areas, rel=1e-3)


def test_svg_gives_its_units_layers_and_ids(tmp_path):
    body = f'<g id="cut"><rect id="lid" width="10" height="20"/><path d="M50 0h9v9" {PEN}/></g>'
    lid, line = svg(tmp_path, body, 'width="50mm" height="50mm" viewBox="0 0 100 100"')
    assert (lid.key, lid.units, lid.metadata["layer"], line.closed) == (
        "a.svg#lid",
        "mm",
        "cut",
        False,
    )
    assert gap(lid.points, rectangle(5, 10)) < 1e-6


def test_svg_reports_text_and_outside_content_and_loads_none(tmp_path):
    (tmp_path / "other.svg").write_text(BOX)
    shapes = svg(tmp_path, f'{BOX}<text>Lid</text><use href="other.svg#a"/><image href="b.png"/>')
    assert (len(shapes), len(shapes.skipped)) == (1, 3)
    with pytest.raises(sk.ShapeError, match="entity"):
        list(svg(tmp_path, "&x;", prolog='<!DOCTYPE svg [<!ENTITY x SYSTEM "other.svg">]>'))


def doubling(levels):
    uses = (f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(levels))
    return f'<g id="g0">{BOX}</g>{"".join(uses)}'


@pytest.mark.parametrize(
    "body", ["<g>" * 5000 + "</g>" * 5000, '<g id="a"><use href="#a"/></g>', doubling(30)]
)
def test_svg_past_a_limit_is_refused(tmp_path, body):
    with pytest.raises(sk.ShapeError, match="limit"):
        list(svg(tmp_path, body))


def test_svg_at_the_nesting_limit_is_read(tmp_path):
    assert [area(shape) for shape in svg(tmp_path, "<g>" * 98 + BOX + "</g>" * 98)] == [200]


@pytest.mark.parametrize("data", ["M0 0L5 5L9", "M0 0L5 5L9 0 x 4 4"])
def test_svg_with_broken_path_data_is_refused(tmp_path, data):
    with pytest.raises(sk.ShapeError, match="path data"):
        list(svg(tmp_path, f'<path d="{data}"/>'))


@pytest.fixture
def space():
    return ezdxf.new(units=4).modelspace()


def dxf(tmp_path, space, **options):
    space.doc.saveas(tmp_path / "a.dxf")
    return sk.read(tmp_path / "a.dxf", **options)


def test_dxf_curves_have_their_true_area(tmp_path, space):
    space.add_lwpolyline([(0, 0, 0), (20, 0, 1), (20, 10, 0), (0, 10, 1)], "xyb", close=True)
    space.add_ellipse((100, 0), (10, 0), 0.5)
    space.add_spline(ellipse(10, 10, (200, 0), 24)[np.arange(25) % 24].tolist())
    shapes = dxf(tmp_path, space)
    assert {(shape.closed, shape.units, shape.y_axis) for shape in shapes} == {(True, "mm", "up")}
    expected = [200 + 25 * np.pi, 50 * np.pi, 100 * np.pi]
    assert [area(shape) for shape in shapes] == pytest.approx(expected, rel=1e-3)


def test_dxf_chains_loose_strokes_and_nests_holes(tmp_path, space):
    space.add_line((0, 0), (-30, -30))  # a stray line that touches a corner
    space.add_line((100, 0.02), (0, 0))
    space.add_line((0, 40), (0, 0))
    space.add_line((0, 0), (0, 40))  # drawn twice
    space.add_arc((-100, 20), 20, 90, 270, dxfattribs={"extrusion": (0, 0, -1)})
    space.add_line((0.03, 40), (100, 40))
    space.add_circle((50, 20), 10)
    space.add_circle((50, 20), 5)  # a smaller part nested in the hole
    space.add_line((10, 5), (10, 35))
    space.add_text("Bracket")
    shapes = dxf(tmp_path, space)
    assert [area(shape) for shape in shapes] == pytest.approx(
        [4000 + 100 * np.pi, 25 * np.pi], rel=1e-3
    )
    assert len(shapes.skipped) == 3


def test_dxf_chains_many_short_lines_in_any_order(tmp_path, space):
    ring = ellipse(50, 30, count=3000).tolist()
    lines = list(pairwise(ring + ring[:1]))
    for index in np.random.default_rng(0).permutation(len(lines)):
        space.add_line(*lines[index][:: index % 2 * 2 - 1])
    (shape,) = dxf(tmp_path, space)
    assert (shape.closed, len(np.unique(shape.points, axis=0)), area(shape)) == (
        True,
        3000,
        pytest.approx(1500 * np.pi, rel=1e-5),
    )


def test_dxf_leaves_a_wide_gap_open_unless_told(tmp_path, space):
    space.add_arc((0, 0), 10, 0, 340)
    assert not dxf(tmp_path, space)[0].closed
    assert dxf(tmp_path, space, max_gap=4)[0].closed


def test_dxf_places_nested_blocks(tmp_path, space):
    space.doc.blocks.new("hole", base_point=(1, 0)).add_circle((1, 0), 1)
    plate = space.doc.blocks.new("plate")
    plate.add_lwpolyline(rectangle(10, 6).tolist(), close=True)
    plate.add_blockref("hole", (3, 3), {"xscale": 2})
    space.add_blockref("plate", (0, 0), {"layer": "cut"}).grid((1, 2), (0, 20))
    space.add_blockref("plate", (0, 50), {"rotation": 30, "xscale": -2, "layer": "cut"})
    shapes = dxf(tmp_path, space)
    one = 60 - 2 * np.pi
    assert [area(shape) for shape in shapes] == pytest.approx([one, one, 2 * one], rel=1e-3)
    assert {(s.metadata["layer"], s.metadata["block"]) for s in shapes} == {("cut", "plate")}


def test_dxf_leaves_out_the_sheet_unless_its_layer_is_named(tmp_path, space):
    space.add_lwpolyline(rectangle(90, 60).tolist(), close=True, dxfattribs={"layer": "Border"})
    space.add_lwpolyline((rectangle(9, 6) + 5).tolist(), close=True)
    assert [area(shape) for shape in dxf(tmp_path, space)] == [54]
    assert [area(shape) for shape in dxf(tmp_path, space, layers="border")] == [5400]


def test_dxf_without_a_header_has_no_units(tmp_path):
    text = "0 SECTION 2 ENTITIES 0 CIRCLE 8 0 10 0 20 0 40 5 0 ENDSEC 0 EOF ".replace(" ", "\n")
    assert read_text(tmp_path / "a.dxf", text)[0].units is None


@pytest.mark.parametrize("copies", [None, 1, 10])
def test_dxf_past_a_limit_is_refused(tmp_path, space, copies):
    levels = 150 if copies == 1 else 9
    for level in range(levels + 1):
        block = space.doc.blocks.new(f"b{level}")
        for _ in range((copies or 1) * (level < levels)):
            block.add_blockref(f"b{level + 1}" if copies else "b0", (0, 0))
    space.add_blockref("b0", (0, 0))
    with pytest.raises(sk.ShapeError, match="limit"):
        list(dxf(tmp_path, space))


def test_a_drawing_and_a_picture_of_one_part_are_not_mirror_images(tmp_path, space):
    space.add_lwpolyline((OUTLINE * [1, -1]).tolist(), close=True)
    db = sk.ShapeDatabase()
    db.add_many(dxf(tmp_path, space))
    assert not db.match(MASK)[0].mirrored
    assert db.match(MASK[::-1])[0].mirrored
