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
