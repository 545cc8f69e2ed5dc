import numpy as np
import pytest

import shapekin as sk
from outlines import ellipse
from pictures import area, read_text

SHAPES = {"a": [[0.5, 0], [4.25, 0], [4, 3], [0, 3.5]], "b": [[1, -1], [9.5, 2], [2, 7.75]]}
ROWS = [(name, n, x, y) for name, points in SHAPES.items() for n, (x, y) in enumerate(points, 1)]


def table(header="id,x,y", row="{id},{x},{y}", rows=ROWS):
    lines = [row.format(id=id, n=n, x=x, y=y, i=i) for i, (id, n, x, y) in enumerate(rows)]
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table("Y,Specimen,X", "{y},{id},{x}"),
        table("", "{id},{x},{y}"),
        table("", "{x} {y}   {id}"),
        table("", "{id},{n},{x},{y}"),
        table().replace(",", ";").replace(".", ","),
        table().replace(",", "\t").replace(".", ","),
        table("id,x,y", '{id},"{x}","{y}"').replace(".", ","),
        table().replace("\n", "\r"),
        table().replace("\n", "\r\n\r\n"),
        table().replace(",", " , "),
        "\ufeffWings, x and y, 2019\n,,\n" + table() + "Total,21.25,15.25\nExported today\n",
        "sep=;\n" + table().replace(",", ";"),
        table("# id x y", "{id} {x} {y}"),
        table(",wing,coord_id,X (mm),Y (mm)", "{i},{id},{n},{x},{y}"),
        table("id,name,x_coord,y_coord,z", "{i},{id},{x},{y},0"),
        table("id,x,y\n-,mm,mm"),
        table("id,point,x,y", "{id},{n},{x},{y}", sorted(ROWS, key=lambda row: row[2])),
        "id,x,y\na,0.5,0\n,4.25,0\n,4,3\n,0,3.5\nb,1,\u22121\n,9.5,2\n,2,7.75",
        "id,x1,y1,x2,y2,x3,y3,x4,y4\na,0.5,0,4.25,0,4,3,0,3.5\nb,1,-1,9.5,2,2,7.75,,",
    ],
)
def test_a_table_gives_the_same_shapes_however_it_was_saved(tmp_path, text):
    shapes = read_text(tmp_path / "t.csv", text)
    assert {s.key: s.points.tolist() for s in shapes} == {
        f"t.csv#{k}": p for k, p in SHAPES.items()
    }


@pytest.mark.parametrize("header", ["", "x,y", '"V1","V2"', "0,1", "An outline"])
def test_two_columns_are_one_shape(tmp_path, header):
    points = ellipse(2, 1, count=9).round(3)
    (shape,) = read_text(tmp_path / "t.csv", "\n".join([header, *(f"{x},{y}" for x, y in points)]))
    assert (shape.key, shape.points.tolist()) == ("t.csv", points.tolist())


def test_constant_columns_become_metadata_and_the_header_gives_units(tmp_path):
    shape = read_text(tmp_path / "t.csv", table("id,source,x_mm,y_mm", "{id},{id}!,{x},{y}"))[1]
    assert (shape.metadata["id"], shape.metadata["original_source"], shape.units) == (
        "b",
        "b!",
        "mm",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table().replace("9.5", "NA"), "line 7 has 'NA'"),
        (table().replace(".", ","), "line 2 has 4 cells"),
        ("#N/A,1\n2,3\n4,1\n0,0", "line 1"),
        ('x,y\n"1,200",5\n3,"4,100"\n7,1', "comma"),
        ("length,width\n1,2\n3,5\n2,9", "x and y"),
        ("1.5,2.5,3.5\n4.5,5.5,6.1\n0.2,8.5,9.5", "no header"),
        (table("id,x,y,z", "{id},{x},{y},{n}"), "three-dimensional"),
        (table("point,x,y", "{n},{x},{y}"), "starts again"),
        ("town,x,y\nAby,0,0\nBy,4,0\nCy,1,3", "places"),
        (table().encode("utf-16"), "encoding="),
        ("", "not a table"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(sk.ShapeError, match=cause):
        list(read_text(tmp_path / "t.csv", text))


def test_two_id_columns_need_the_option(tmp_path):
    text = table("site,id,x,y", "N,{id},{x},{y}") + table("", "S,{id},{x},{y}")
    with pytest.raises(sk.ShapeError, match="id_column"):
        list(read_text(tmp_path / "t.csv", text))
    shapes = sk.read(tmp_path / "t.csv", id_column=["site", "ID"])
    assert [shape.key[6:] for shape in shapes] == ["N.a", "N.b", "S.a", "S.b"]


def test_a_profile_is_not_closed_in_silence(tmp_path):
    np.savetxt(path := tmp_path / "pot.txt", ellipse()[:100])
    with pytest.raises(sk.ShapeError, match="closed=False"):
        list(sk.read(path))
    assert [sk.read(path, closed=closed)[0].closed for closed in (False, True)] == [False, True]
    np.savetxt(path, ellipse()[:170])
    assert sk.read(path)[0].closed


TPS = """LM=1
5 5
OUTLINES=1
POINTS=4
0.5 0
4.25 0
4 3
0 3.5
IMAGE=one.jpg
ID=a
SCALE=0.5
LM=3
1 -1
9.5 2
2 7.75
ID=b
"""


@pytest.mark.parametrize(
    "text",
    [
        TPS,
        TPS.lower(),
        TPS.replace("OUTLINES", "CURVES"),
        TPS.replace(".", ",").replace(",jpg", ".jpg"),
        TPS.replace(" ", "\t").replace("\n", "\t\r\n\r\n"),
        TPS.replace(" ", ","),
        "\ufeffWings of 2019\n" + TPS.replace("=", " = "),
    ],
)
def test_tps_gives_the_same_shapes_however_it_was_saved(tmp_path, text):
    a, b = read_text(tmp_path / "t.TPS", text)
    assert (a.key, a.y_axis, a.metadata["image"], a.metadata["scale"]) == (
        "t.TPS#a",
        "up",
        "one.jpg",
        0.5,
    )
    assert [(a.points * 2).tolist(), b.points.tolist()] == list(SHAPES.values())


def curves(*lists, count=None):
    blocks = [f"POINTS={len(p)}\n" + "".join(f"{x} {y}\n" for x, y in p) for p in lists]
    return f"LM=0\nCURVES={count or len(lists)}\n{''.join(blocks)}ID=1\n"


def test_tps_curves_are_joined_into_their_outline(tmp_path):
    ring = ellipse(2, 1)
    (shape,) = read_text(tmp_path / "t.tps", curves(ring[:70], ring[140:], ring[70:140][::-1]))
    assert (shape.closed, len(shape.contours)) == (True, 1)
    assert area(shape) == pytest.approx(2 * np.pi, rel=1e-3)


def test_a_specimen_that_lacks_a_curve_stays_open_and_is_reported(tmp_path):
    shapes = read_text(tmp_path / "t.tps", curves(ellipse()[:70], ellipse()[70:140], count=3))
    assert ([shape.closed for shape in shapes], len(shapes.skipped)) == ([False], 1)


def test_a_broken_specimen_spares_the_others_and_repeated_ids_stay_apart(tmp_path):
    shapes = read_text(tmp_path / "t.tps", TPS.replace("4 3\n", "") + TPS, on_error="skip")
    assert [shape.key for shape in shapes] == ["t.tps#b", "t.tps#a~2", "t.tps#b~2"]
    assert "POINTS=4" in dict(shapes.skipped)["t.tps#a"]


def lines(points, between=" "):
    return "".join(f"{x}{between}{y}\n" for x, y in np.asarray(points).tolist())


SQUARE = np.array([(0, 0), (10, 0), (10, 10), (0, 10)], float)


@pytest.mark.parametrize("between", ["\n", ",\n\n", "# next\n", "x,y\n"])
@pytest.mark.parametrize("outline", [SQUARE, ellipse(9, 5)])
def test_blank_lines_separate_outlines(tmp_path, outline, between):
    outlines = [outline, outline * 2 + 50, outline + 200]
    text = "x,y\n" + between.join(lines(points, ",") for points in outlines)
    shapes = read_text(tmp_path / "t.csv", text)
    assert [shape.points.tolist() for shape in shapes] == [points.tolist() for points in outlines]


@pytest.mark.parametrize("row", [1, 2, 3, 100, 196, 198, 199])
def test_a_stray_blank_line_does_not_split_an_outline(tmp_path, row):
    points = ellipse(2, 1)
    (shape,) = read_text(tmp_path / "t.txt", lines(points[:row]) + "\n" + lines(points[row:]))
    assert shape.points.tolist() == points.tolist()


def test_a_blank_line_that_could_mean_either_asks(tmp_path):
    hexagon = ellipse(count=6)
    with pytest.raises(sk.ShapeError, match="id_column"):
        list(read_text(tmp_path / "t.txt", lines(hexagon[:3]) + "\n" + lines(hexagon[3:])))
    assert len(sk.read(tmp_path / "t.txt", id_column=[])[0].points) == 6


@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("{} in mm", "mm"),
        ("{} in pixels", None),
        ("{} (in)", "in"),
        ("{} in inches", "in"),
        ("{} [\u03bcm]", "µm"),
        ("pt_{}", None),
        ("boundary_{}", None),
    ],
)
def test_units_come_from_the_names_of_the_axes(tmp_path, name, units):
    header = f"{name.format('x')},{name.format('y')}\n"
    assert read_text(tmp_path / "t.csv", header + lines(SQUARE, ","))[0].units == units


@pytest.mark.parametrize("measure", ["Area", "Mean"])
def test_the_centres_of_measured_objects_are_not_an_outline(tmp_path, measure):
    values = np.random.default_rng(0).uniform(1, 99, (30, 3))
    np.savetxt(path := tmp_path / "t.csv", values, delimiter=",", header=f"{measure},X,Y")
    with pytest.raises(sk.ShapeError, match="centres"):
        list(sk.read(path))


def test_an_outline_may_have_a_value_at_each_point(tmp_path):
    values = np.c_[np.random.default_rng(0).random(200), ellipse()]
    np.savetxt(path := tmp_path / "t.csv", values, delimiter=",", header="Mean,X,Y")
    assert len(sk.read(path)[0].points) == 200


def test_an_id_with_too_few_points_is_skipped(tmp_path):
    shapes = read_text(tmp_path / "t.csv", table() + "c,1,1\nd,1,1\nd,2,2\n")
    assert (len(shapes), [item for item, _ in shapes.skipped]) == (2, ["t.csv#c", "t.csv#d"])


def test_a_wide_table_has_units_and_may_be_padded_with_na(tmp_path):
    header = ",".join(f"{axis}{n} (mm)" for axis in "xy" for n in range(1, 5))
    (shape,) = read_text(tmp_path / "t.csv", f"id,{header}\na,0,4,0,NA,0,0,3,NA\n")
    assert (shape.area, shape.units) == (6, "mm")


def test_napari_gives_rows_and_columns_and_says_what_is_closed(tmp_path):
    box = [(0, 0), (0, 8), (4, 8), (4, 0)]
    drawn = {"polygon": box[:3], "ellipse": box, "path": box, "line": box[:2]}
    text = "index,shape-type,vertex-index,axis-0,axis-1,axis-2\n" + "".join(
        f"{index},{kind},{n},7.0,{row},{column}\n"
        for index, (kind, points) in enumerate(drawn.items())
        for n, (row, column) in enumerate(points)
    )
    polygon, oval, path, line = read_text(tmp_path / "t.csv", text)
    assert (polygon.points.tolist(), polygon.y_axis) == ([[0, 0], [8, 0], [8, 4]], "down")
    assert (oval.area, oval.metadata["axis-0"]) == (pytest.approx(8 * np.pi, rel=1e-3), 7)
    assert (path.closed, line.closed) == (False, False)


@pytest.mark.parametrize(
    "layout",
    [
        lambda stack: stack,
        lambda stack: stack.astype(">i2"),
        lambda stack: np.asfortranarray(stack),
        lambda stack: stack[:, :, None],
        lambda stack: np.concatenate([stack, np.full((2, 3, 2), np.nan)], axis=1),
    ],
)
def test_a_numpy_file_holds_a_stack_of_outlines(tmp_path, layout):
    np.save(tmp_path / "t.npy", layout(np.array([SQUARE, 2 * SQUARE])))
    assert {s.key: s.area for s in sk.read(tmp_path / "t.npy")} == {"t.npy#1": 100, "t.npy#2": 400}


def test_a_numpy_archive_names_its_outlines_and_lists_its_other_arrays(tmp_path):
    ragged = np.array([SQUARE, SQUARE[:3]], object)
    np.savez_compressed(tmp_path / "t.npz", a=SQUARE, b=SQUARE.T, names=["a", "b"], ragged=ragged)
    shapes = sk.read(tmp_path / "t.npz")
    assert {shape.key: shape.area for shape in shapes} == {"t.npz#a": 100, "t.npz#b": 100}
    assert [item for item, _ in shapes.skipped] == ["t.npz#names", "t.npz#ragged"]
    assert "pickled" in shapes.skipped[1].reason


@pytest.mark.parametrize(
    ("shape", "cause"), [((30_000_000, 2), "limit"), ((10**6, 100, 2), "limit"), ((99, 2), "short")]
)
def test_a_numpy_file_is_refused_by_its_header(tmp_path, shape, cause):
    with (tmp_path / "t.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(sk.ShapeError, match=cause):
        list(sk.read(tmp_path / "t.npy"))


@pytest.mark.parametrize(
    ("name", "start", "point"),
    [
        ("t.csv", "x,y\r", "1,1\r"),
        ("t.csv", "x1,y1,x2,y2,x3,y3\n", "1,1,"),
        ("t.csv", 'id,wkt\na,"LINESTRING (', "1 1,"),
        ("t.wkt", "LINESTRING (", "1 1,"),
        ("t.kml", "<kml><coordinates>", "1,1 "),
    ],
)
def test_too_many_points_are_refused_however_they_are_laid_out(
    tmp_path, monkeypatch, name, start, point
):
    monkeypatch.setattr("shapekin._io.support.text.MAX_VERTICES", 1000)
    monkeypatch.setattr("shapekin._io.formats.table.reader.MAX_VERTICES", 1000)
    with pytest.raises(sk.ShapeError, match="more points than the limit"):
        list(read_text(tmp_path / name, start + point * 1001))


def test_the_last_cell_of_a_wide_row_counts_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("shapekin._io.support.text.MAX_VERTICES", 1000)
    monkeypatch.setattr("shapekin._io.formats.table.reader.MAX_VERTICES", 1000)
    header, row = "x1,y1,x2,y2,x3,y3\n", "0,0,4,0,0,3\n"
    assert len(read_text(tmp_path / "t.csv", header + row * 330)) == 330
    with pytest.raises(sk.ShapeError, match="more points than the limit"):
        list(read_text(tmp_path / "t.csv", header + row * 334))


def semilandmarks(outline, fixed):
    """A specimen whose curves run between its landmarks, without repeating them."""
    parts = np.split(outline, fixed[1:])
    text = curves(*(part[1:] for part in parts))
    return text.replace("LM=0\n", f"LM={len(fixed) + 1}\n{lines(outline[fixed])}500 500\n")


@pytest.mark.parametrize("fixed", [[0, 12], [0, 6, 12, 18], [0, 4, 15]])
def test_semilandmarks_are_joined_through_their_landmarks(tmp_path, fixed):
    outline = ellipse(200, 100, count=24) + 500
    (shape,) = read_text(tmp_path / "t.tps", semilandmarks(outline, fixed))
    assert len(shape.contours) == 1
    assert shape.area == pytest.approx(sk.Shape(outline).area)


def test_curves_that_do_not_join_are_not_each_closed_in_silence(tmp_path):
    ring = ellipse(count=16)
    with pytest.raises(sk.ShapeError, match="closed=False"):
        list(read_text(tmp_path / "t.tps", curves(ring[:5], ring[8:13])))


@pytest.mark.parametrize("mark", [(-1, -1), (9999, 9999), ("NA", "NA")])
def test_a_missing_point_is_left_out_and_reported(tmp_path, mark):
    shapes = read_text(tmp_path / "t.tps", curves([*SQUARE[:2], mark, *SQUARE[2:]]))
    assert ([shape.area for shape in shapes], len(shapes.skipped)) == ([100], 1)


def test_minus_one_is_a_coordinate_among_other_negative_ones(tmp_path):
    assert read_text(tmp_path / "t.tps", curves(SQUARE - 1))[0].area == 100


def test_specimens_without_the_scale_of_the_others_are_reported(tmp_path):
    assert "SCALE=" in read_text(tmp_path / "t.tps", TPS).skipped[0].reason
