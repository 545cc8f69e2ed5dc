import re
from itertools import pairwise

import ezdxf
import numpy as np
import pytest
import shapely

import shapekin as sk
from outlines import ellipse, rectangle
from pictures import MASK, OUTLINE, area, gap, read_text
from shapekin._io.formats.dxf import writer as dxf_writer
from shapekin._io.formats.svg import writer as svg_writer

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
    "body",
    [
        "<g>" * 5000 + "</g>" * 5000,
        '<g id="a"><use href="#a"/></g>',
        doubling(30),
        '<path d="M1e59 0A3 3 0 0 1 0 0"/>',
    ],
)
def test_svg_past_a_limit_is_refused(tmp_path, body):
    with pytest.raises(sk.ShapeError, match="limit"):
        list(svg(tmp_path, body))


def test_svg_at_the_nesting_limit_is_read(tmp_path):
    assert [area(shape) for shape in svg(tmp_path, "<g>" * 98 + BOX + "</g>" * 98)] == [200]


@pytest.mark.parametrize("data", ["M0 0L5 5L9 0L3", "M0 0L5 5L9 0 x 4 4"])
def test_svg_path_data_is_drawn_up_to_its_error_which_is_reported(tmp_path, data):
    shapes = svg(tmp_path, f'<path d="{data}"/>')
    assert [area(shape) for shape in shapes] == [22.5]
    assert "path data" in shapes.skipped[0].reason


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


def areas(shapes):
    """For each shape, the rounded areas of its contours, or "open"."""
    return [
        sorted((round(shapely.Polygon(ring).area) for ring in shape.contours), reverse=True)
        if shape.closed
        else "open"
        for shape in shapes
    ]


def told(shapes):
    return "\n".join(reason for _, reason in shapes.skipped)


def sides(corners):
    return list(pairwise([*corners, corners[0]]))


def one(path):
    db = sk.ShapeDatabase()
    return db[db.add(path)]


PLATE = [(0, 0), (100, 0), (100, 60), (0, 60)]
FOLDED = [(0, 0), (30, 0), (70, 0), (100, 0), (100, 60), (70, 60), (30, 60), (0, 60)]
WINDOW = [(20, 30), (30, 20), (40, 30), (30, 40)]
BASE = [(10, 10), (50, 10), (50, 50), (10, 50)]
TRAY = [(10, 0), (50, 0), BASE[1], (60, 10), (60, 50), BASE[2], (50, 60), (10, 60), BASE[3]]
TRAY += [(0, 50), (0, 10), BASE[0]]
NETWORKS = {
    "two bends": ([*sides(FOLDED), ((30, 0), (30, 60)), ((70, 0), (70, 60))], [6000]),
    "bends that cross": (
        sides(PLATE) + [((x, 0), (x, 60)) for x in (5, 95)] + [((0, y), (100, y)) for y in (5, 55)],
        [6000],
    ),
    "a bend through a window": (
        [*sides(FOLDED), *sides(WINDOW), ((30, 0), (30, 20)), ((30, 40), (30, 60))],
        [6000, 200],
    ),
    "the bends of a tray": (sides(TRAY) + sides(BASE), [3200]),
    "an overlap": ([((0, 0), (60, 0)), ((40, 0), (100, 0)), *sides(PLATE)[1:]], [6000]),
    "a doubled side": ([((0, 0), (50, 0)), ((50, 0), (100, 0)), *sides(PLATE)], [6000]),
    "half a side doubled": ([((20, 0), (70, 0)), *sides(PLATE)], [6000]),
    "an overshoot": ([((-3, 0), (100, 0)), ((0, -2), (0, 60)), *sides(PLATE)[1:3]], [6000]),
    "a tiny overshoot": ([((-0.3, 0), (100, 0)), ((0, -0.3), (0, 60)), *sides(PLATE)[1:3]], [6000]),
}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", NETWORKS)
def test_loose_lines_give_one_part_in_any_order_and_pose(tmp_path, space, kind, seed):
    lines, expected = NETWORKS[kind]
    rng = np.random.default_rng(seed)
    turn = np.exp(1j * seed)
    for line in rng.permutation(lines):
        ends = np.round(rng.permutation(line) @ [1, 1j] * turn, 4)
        space.add_line(*((end.real, end.imag) for end in ends))
    assert areas(dxf(tmp_path, space)) == [expected]
    assert areas([one(tmp_path / "a.dxf")]) == [expected]


def test_overlapping_holes_are_one_and_parts_that_abut_are_two(tmp_path, space):
    for width, height, at in (50, 50, 0), (50, 50, (50, 0)), (10, 10, 10), (10, 10, 15):
        space.add_lwpolyline((rectangle(width, height) + at).tolist(), close=True)
    assert areas(dxf(tmp_path, space)) == [[2500, 175], [2500]]


def test_a_hole_that_is_tangent_or_drawn_twice_is_one_hole(tmp_path, space):
    space.add_circle((0, 0), 20)
    space.add_circle((6, 8), 10)
    space.add_arc((6, 8), 10, 7, 187)
    space.add_arc((6, 8), 10, 187, 7)
    assert areas(dxf(tmp_path, space)) == [[1257, 314]]


def test_concentric_circles_are_rings(tmp_path, space):
    for radius in np.random.default_rng(0).permutation(np.arange(1, 301)).tolist():
        space.add_circle((0, 0), radius)
    radii = [[round(ring[:, 0].max()) for ring in part.contours] for part in dxf(tmp_path, space)]
    assert sorted(radii) == [[outer, outer - 1] for outer in range(2, 301, 2)]


def test_the_gap_that_is_suggested_closes_the_outline(tmp_path, space):
    for line in [((4, 0), (100, 0)), *sides(PLATE)[1:]]:
        space.add_line(*line)
    suggested = float(re.search(r"max_gap=([\d.]+)", told(dxf(tmp_path, space)))[1])
    assert areas(dxf(tmp_path, space, max_gap=suggested)) == [[6000]]


@pytest.mark.parametrize("has_holes", [True, False])
def test_parts_on_a_sheet_are_parts_or_the_option_is_named(tmp_path, space, has_holes):
    space.add_lwpolyline(rectangle(100, 60).tolist(), close=True)
    for at in 5, 30:
        space.add_lwpolyline((rectangle(20, 10) + at).tolist(), close=True)
        if has_holes:
            space.add_circle((at + 5, at + 5), 1)
    parts = [[200, 3] if has_holes else [200]] * 2
    assert areas(dxf(tmp_path, space)) == (parts if has_holes else [[6000, 200, 200]])
    assert f"sheet={not has_holes}" in told(dxf(tmp_path, space))
    assert areas(dxf(tmp_path, space, sheet=True)) == parts
    assert areas(dxf(tmp_path, space, sheet=False))[0] == [6000, 200, 200]


@pytest.mark.parametrize("extrusion", [(0, -1, 0), (1, 0, 0), (1, -2, 3)])
def test_a_flat_part_in_any_plane_keeps_its_size(tmp_path, space, extrusion):
    space.add_lwpolyline(PLATE, close=True, dxfattribs={"extrusion": extrusion, "elevation": 7})
    assert areas(dxf(tmp_path, space)) == [[6000]]


def test_closed_splines_run_once_around(tmp_path, space):
    space.add_spline(ellipse(10, 10, count=24).tolist()).closed = True
    space.add_spline().set_closed([(x + 50, y, 0) for x, y in rectangle(12, 12)], degree=2)
    # The second is four parabolas, each of which cuts a third off a corner triangle of 18.
    assert areas(dxf(tmp_path, space)) == [[314], [120]]


def test_a_hatch_is_a_part_only_where_no_outline_is_drawn(tmp_path, space):
    space.add_lwpolyline(PLATE, close=True)
    space.add_hatch().paths.add_polyline_path(WINDOW)
    space.add_hatch().paths.add_polyline_path((rectangle(5, 5) + 200).tolist())
    assert areas(dxf(tmp_path, space)) == [[6000], [25]]


def test_a_frozen_layer_hides_a_whole_block_and_one_that_is_off_does_not(tmp_path, space):
    space.doc.layers.add("frozen").freeze()
    space.doc.layers.add("off").off()
    space.doc.blocks.new("b").add_lwpolyline(PLATE, close=True, dxfattribs={"layer": "cut"})
    space.add_blockref("b", (0, 0), {"layer": "frozen"})
    space.add_blockref("b", (200, 0), {"layer": "off"})
    assert [shape.points[0, 0] for shape in dxf(tmp_path, space)] == [200]
    assert [shape.points[0, 0] for shape in dxf(tmp_path, space, layers="frozen")] == [0]


def test_binary_and_padded_dxf_are_read_and_damaged_dxf_is_refused(tmp_path, space):
    space.add_circle((0, 0), 10.5)
    dxf(tmp_path, space)
    text = (tmp_path / "a.dxf").read_text()
    space.doc.saveas(tmp_path / "b.dxf", fmt="bin")
    assert areas(sk.read(tmp_path / "b.dxf")) == [[346]]
    assert areas(read_text(tmp_path / "c.dxf", text.replace("\n", "  \n"))) == [[346]]
    assert areas(read_text(tmp_path / "c.dxf", text.replace("\n", "\r"))) == [[346]]
    with pytest.raises(sk.ShapeError, match="10,5"):
        list(read_text(tmp_path / "d.dxf", text.replace("10.5", "10,5")))
    with pytest.raises(sk.ShapeError, match="cut short"):
        list(read_text(tmp_path / "e.dxf", text[: text.index("CIRCLE")]))


def test_dxf_blocks_that_branch_at_every_level_are_refused(tmp_path, space):
    for level in range(40):
        for name in "ab":
            block = space.doc.blocks.new(f"{name}{level}")
            for inner in "ab":
                block.add_blockref(f"{inner}{level + 1}", (0, 0))
    space.add_blockref("a0", (0, 0))
    with pytest.raises(sk.ShapeError, match="limit"):
        list(dxf(tmp_path, space))


SMALL = '<rect x="2" y="2" width="4" height="4" {}/>'
WIDE = '<rect width="20" height="5" {}/>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BOX + WIDE.format(""), [[250]]),
        (BOX + WIDE.format('fill="red"'), [[200], [100]]),
        (BOX + WIDE.format('fill="white"'), [[150]]),
        (BOX + SMALL.format(""), [[200, 16]]),
        (BOX + SMALL.format('fill="black"'), [[200]]),
        (SMALL.format('fill="white"') + BOX, [[16], [200]]),
        (f'<clipPath id="c">{WIDE.format("")}</clipPath><g clip-path="url(#c)">{BOX}</g>', [[50]]),
        (
            f'<mask id="m"><g fill="white">{BOX}</g>{SMALL.format("")}</mask>'
            f'<g mask="url(#m)">{BOX}</g>',
            [[200, 16]],
        ),
        ('<rect width="100" height="100" fill="navy"/>' + SMALL.format('fill="red"'), [[16]]),
        ('<path d="M0 0h9v9h-9zM3 3h3v3h-3z"/>', [[81]]),
        ('<path d="M0 0h9v9h-9zM3 3h3v3h-3z" fill-rule="evenodd"/>', [[81, 9]]),
        (f'<style>#b{{fill:none}}</style>{BOX}<rect id="b" x="30" width="5" height="5"/>', [[200]]),
    ],
)
def test_svg_fills_are_what_a_browser_shows(tmp_path, body, expected):
    assert areas(svg(tmp_path, body)) == expected


@pytest.mark.parametrize(
    ("root", "units", "width"),
    [
        ('width="50mm" viewBox="0 0 100 100"', "mm", 5),
        ('height="2in" width="auto" viewBox="0 0 100 100"', "in", 0.2),
        ('width="5cm" height="50mm" viewBox="0 0 100 100"', "cm", 0.5),
        ('width="1in" height="1in"', "in", 10 / 96),
    ],
)
def test_an_svg_is_in_the_unit_of_its_page(tmp_path, root, units, width):
    (shape,) = svg(tmp_path, BOX, root)
    assert (shape.units, np.ptp(shape.points[:, 0])) == (units, pytest.approx(width))


def test_a_hidden_svg_layer_is_reported_and_can_be_asked_for(tmp_path):
    shapes = svg(tmp_path, f'{BOX}<g id="old" display="none">{WIDE.format("")}</g>')
    assert (areas(shapes), "'old'" in told(shapes)) == ([[200]], True)
    assert areas(sk.read(tmp_path / "a.svg", layers="old")) == [[100]]


FACE = '<circle cx="12" cy="12" r="10"/>'
ICONS = {
    "clock": FACE + '<path d="M12 5v7l5 1"/>',
    "smiley": FACE + '<path d="M7 14q5 5 10 0M9 7v3M15 7v3"/>',
    "ban": FACE + '<path d="M12 2v20"/>',
    "plus": FACE + '<path d="M12 8v8M8 12h8"/>',
}


def test_a_folder_of_line_icons_keeps_every_stroke_and_is_compared_whole(tmp_path):
    for name, body in ICONS.items():
        text = f'<svg viewBox="0 0 24 24" {PEN} stroke-width="2">{body}</svg>'
        (tmp_path / f"{name}.svg").write_text(text)
    db = sk.ShapeDatabase()
    db.add_many(sk.read(tmp_path))
    assert [len(db[f"{name}.svg"].contours) for name in ICONS] == [2, 4, 2, 3]
    for name in ICONS:
        best, second = db.match(tmp_path / f"{name}.svg", k=2)
        assert (best.key, best.distance) == (f"{name}.svg", pytest.approx(0, abs=1e-6))
        assert second.distance > 1e-3


def test_a_marked_part_is_a_part_and_as_one_shape_keeps_its_marks(tmp_path):
    shapes = svg(tmp_path, f'<g {PEN} stroke-width="0.1">{ICONS["clock"]}</g>')
    assert (areas(shapes), "open lines" in told(shapes)) == ([[314]], True)
    whole = one(tmp_path / "a.svg")
    assert (whole.closed, len(whole.contours)) == (False, 2)
    assert [len(shape.contours) for shape in sk.read(tmp_path / "a.svg", one_shape=True)] == [2]


def test_queries_of_one_stroke_and_of_several_share_a_batch():
    curve = OUTLINE[: len(OUTLINE) // 2]
    drawing = sk.Shape.from_contours([curve, curve / 3], closed=False)
    db = sk.ShapeDatabase()
    db.add_many([OUTLINE, drawing], ["outline", "drawing"])
    whole, piece = db.match_many([drawing, sk.Shape(curve, closed=False)])
    assert ([hit.key for hit in whole], len(piece)) == (["drawing"], 2)


WRITERS = {"a.svg": svg_writer.write, "a.dxf": dxf_writer.write}
AWKWARD = ['"a" <b> & c', "line\nbreak\0\x1b", "=SUM(A1)", "../x", "Контур 外形 🙂", "k" * 9000]
AWKWARD += [" \\U+0041 ^J %41 ", "]]>"]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("name", WRITERS)
def test_written_shapes_come_back(tmp_path, name, seed):
    rng = np.random.default_rng(seed)
    shapes = [
        sk.Shape.from_contours(
            rng.normal(rng.choice([0, 5e6]), 10, (rng.integers(1, 4), 6, 2)),
            closed=rng.random() < 0.7,
            key=str(key),
            metadata={"note": str(key), "depth": rng.random(), "tags": [1, None]},
            y_axis=rng.choice(["up", "down", None]),
            units=rng.choice(["mm", "in", "pt", "km", None]),
        )
        for key in rng.permutation(np.array(AWKWARD, object))[: 1 + seed]
    ]
    WRITERS[name](tmp_path / name, shapes)
    back = sk.read(tmp_path / name)
    assert back.skipped == []
    for old, new in zip(shapes, back, strict=True):
        assert new.key == f"{name}#{old.key}"
        assert (new.closed, new.y_axis, new.units) == (old.closed, old.y_axis, old.units)
        assert new.metadata == old.metadata | {"source": str(tmp_path / name)}
        np.testing.assert_allclose(new.contours, old.contours, rtol=1e-15)


@pytest.mark.parametrize("y_axis", ["up", "down"])
@pytest.mark.parametrize("name", WRITERS)
def test_other_programs_see_a_written_shape_upright_and_at_its_size(tmp_path, name, y_axis):
    shape = sk.Shape(OUTLINE + 5000, y_axis=y_axis, units="mm")
    WRITERS[name](tmp_path / name, [shape])
    plain = re.sub("(?i)shapekin", "other", (tmp_path / name).read_text())
    (seen,) = read_text(tmp_path / name, plain)
    upright = shape.points * [1, 1 if seen.y_axis == y_axis else -1]
    assert seen.units == "mm"
    assert gap(seen.points - seen.points.min(axis=0), upright - upright.min(axis=0)) < 1e-3


def test_a_written_svg_path_that_was_edited_is_read_as_it_is_painted(tmp_path):
    svg_writer.write(tmp_path / "a.svg", [sk.Shape(PLATE, key="plate")])
    text = (tmp_path / "a.svg").read_text().replace('transform="', 'transform="scale(2) ')
    assert areas(read_text(tmp_path / "a.svg", text)) == [[24000]]


def test_a_written_dxf_whose_records_were_lost_is_read_as_it_is_drawn(tmp_path):
    dxf_writer.write(tmp_path / "a.dxf", [sk.Shape(PLATE, key="plate")])
    text = re.sub(r"(SHAPEKIN\n3[56]0\n)\w+", r"\1FFFF", (tmp_path / "a.dxf").read_text())
    (shape,) = read_text(tmp_path / "a.dxf", text)
    assert (shape.key, shape.area) == ("a.dxf", 6000)


def test_an_open_curve_that_crosses_itself_stays_whole(tmp_path, space):
    curve = [[0, 0], [30, 20], [20, 30], [10, 20], [40, 0]]
    space.add_lwpolyline(curve)
    (shape,) = dxf(tmp_path, space)
    assert (shape.closed, shape.points.tolist()) == (False, curve)


def test_a_stray_line_far_away_does_not_disturb_a_part(tmp_path, space):
    for line in [*sides(PLATE), *sides(WINDOW), ((1e10, 0), (1e10, 5))]:
        space.add_line(*line)
    assert areas(dxf(tmp_path, space)) == [[6000, 200]]
