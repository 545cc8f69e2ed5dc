"""What the writers of tables and maps make is read back as it was."""

import csv
import json

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import shapekin as sk
from outlines import blob
from shapekin._io.frames import shapes_of_frame

AWKWARD = ["=SUM(A1)", "'=x", "-5", "007", "a\nb", "a\r\0b", ' "q", ', "../Дом", "# x", "LM=3", "x"]
AWKWARD += ["key", "id", "true", "metadata.x", "\ufeff", "\u2028", "k" * 140_000, "POLYGON ((0 0"]
TEXT = st.sampled_from(AWKWARD) | st.text(max_size=6)
SCALARS = TEXT | st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300)
METADATA = st.dictionaries(TEXT, SCALARS | st.lists(SCALARS, max_size=2), max_size=4)


@st.composite
def shapes(draw):
    keys = draw(st.lists(TEXT.filter(bool), min_size=1, max_size=3, unique=True))
    made = []
    for key in keys:
        ring = blob(draw(st.integers(0, 99)))[::10] * draw(st.sampled_from([1e-6, 1, 1e5]))
        contours = [ring, ring * 0.5, ring * 0.2, ring * 0.7 + 5 * np.ptp(ring)]
        shape = sk.Shape.from_contours(
            contours[: draw(st.integers(1, 4))],
            draw(st.booleans()),
            key=key,
            metadata=draw(METADATA),
            y_axis=draw(st.sampled_from([None, "up", "down"])),
            units=draw(st.sampled_from([None, "mm", "µm"])),
        )
        made.append(shape)
    return made


def written(folder, suffix, shapes):
    sk.write(path := folder / f"out.{suffix}", shapes)
    return path


def geometry(shape):
    return shapely.normalize(shapely.geometry.shape(shape))


@pytest.mark.parametrize("suffix", ["csv", "tps", "geojson"])
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(originals=shapes())
def test_shapes_come_back_with_their_keys_and_metadata(tmp_path_factory, suffix, originals):
    path = written(tmp_path_factory.getbasetemp(), suffix, originals)
    reading = sk.read(path)
    for original, copy in zip(originals, reading, strict=True):
        assert copy.key == f"{path.name}#{original.key}"
        assert copy.metadata == original.metadata | {"source": str(path)}
        assert (copy.y_axis, copy.units) == (original.y_axis, original.units)
        assert geometry(copy).equals_exact(geometry(original), 0)
    assert not reading.skipped


def test_a_written_table_is_plain_and_runs_no_formula(tmp_path):
    metadata = {"@n": -2.5, "note": "+cmd", "site": "Åby"}
    path = written(tmp_path, "csv", [sk.Shape(blob(1), key="=1+1", metadata=metadata)])
    with path.open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert [row[n] for n in ("key", "'@n", "note", "site")] == ["'=1+1", "-2.5", "'+cmd", "Åby"]
    assert pd.read_csv(path)[["x", "y"]].to_numpy() == pytest.approx(blob(1))


def test_a_written_table_may_be_sorted_and_saved_by_a_european_spreadsheet(tmp_path):
    washer = sk.Shape.from_contours([blob(1), blob(1) / 2], key="a", metadata={"depth": 1.5})
    path = written(tmp_path, "csv", [washer, sk.Shape(blob(2), False, key="b")])
    pd.read_csv(path).sort_values("x").iloc[:, ::-1].rename(columns={"x": "X"}).to_csv(
        path, sep=";", decimal=","
    )
    a, b = sorted(sk.read(path), key=lambda shape: shape.key)
    assert (a.area, a.metadata["depth"], b.closed) == (pytest.approx(washer.area), 1.5, False)


def test_tps_shows_a_picture_the_right_way_up(tmp_path):
    arrow = sk.Shape([(0, 9), (4, 9), (2, 1)], key="up", y_axis="down")
    text = written(tmp_path, "tps", [arrow]).read_text()
    (tmp_path / "plain.tps").write_text(text[: text.index("COMMENT")])
    (plain,) = sk.read(tmp_path / "plain.tps")
    assert (plain.points[:, 1].argmax(), plain.y_axis, plain.metadata["id"]) == (2, "up", "up")


def test_shapes_without_a_place_are_not_taken_for_degrees(tmp_path):
    frame = geopandas.read_file(written(tmp_path, "geojson", [sk.Shape(blob(1), key="a")]))
    assert not frame.crs.is_geographic
    assert frame.geometry[0].equals(shapely.Polygon(blob(1)))


def test_placed_and_unplaced_shapes_share_a_table_but_not_a_map(tmp_path):
    (lake,) = shapes_of_frame(geopandas.GeoSeries([shapely.box(10, 60, 10.1, 60.1)], crs=4326))
    mix = [lake, sk.Shape(blob(1), key="leaf")]
    with pytest.raises(sk.ShapeError, match="'leaf' has none"):
        written(tmp_path, "geojson", mix)
    path = written(tmp_path, "csv", mix)
    assert [shape._georeference for shape in sk.read(path)] == [lake._georeference, None]
    assert pd.read_csv(path).latitude.dropna().agg(["min", "max"]).tolist() == [60, 60.1]


COAST = [(longitude, -70 + 5 * np.sin(longitude / 57.29578)) for longitude in range(-180, 181, 5)]
FIJI = [shapely.box(178, -18, 180, -16), shapely.box(-180, -18, -179, -16)]
PLACES = {
    "lake": shapely.Polygon(blob(1) / 50 + (10, 60), [blob(1) / 200 + (10, 60)]),
    "continent": shapely.Polygon(blob(2) * 8 + (-60, 10)),
    "at the antimeridian": FIJI[0],
    "across the antimeridian": shapely.MultiPolygon(FIJI),
    "hole across the antimeridian": shapely.MultiPolygon(FIJI)
    - shapely.box(179.5, -17.5, 180, -17)
    - shapely.box(-180, -17.5, -179.5, -17),
    "polar cap": shapely.Polygon([*COAST, (180, -90), (-180, -90)]),
    "wedge to the pole": shapely.box(20, 80, 50, 90),
    "route": shapely.MultiLineString([[(178, 1), (180, 2)], [(-180, 2), (-179, 5)]]),
}


@pytest.mark.parametrize("name", PLACES)
def test_a_shape_is_written_back_where_it_lay(tmp_path, name):
    place = PLACES[name]
    (shape,) = shapes_of_frame(geopandas.GeoSeries([place], crs=4326))
    path = written(tmp_path, "geojson", [shape])
    (feature,) = json.loads(path.read_text())["features"]
    back = shapely.geometry.shape(feature["geometry"])
    assert back.is_valid
    assert back.equals_exact(shapely.orient_polygons(back), 0)
    assert (back.geom_type, back.length) == (place.geom_type, pytest.approx(place.length))
    assert shapely.hausdorff_distance(back, place) < 1e-8

    (copy,) = sk.read(path)
    assert (len(copy.contours), copy.closed) == (len(shape.contours), shape.closed)
    assert shapely.hausdorff_distance(geometry(copy), geometry(shape)) < 1e-6 * shape.perimeter


@pytest.mark.parametrize(
    ("crs", "centre"),
    [
        ("EPSG:32632", (9.5, 50)),
        ("EPSG:2263", (-74, 40.7)),  # in feet
        ("EPSG:3857", (100, 70)),
        ("EPSG:5513", (15, 50)),  # Krovak, whose axes point south and west
        ("EPSG:4230", (5, 45)),  # ED50, whose degrees lie 100 m from WGS 84's
        ("EPSG:4807", (3, 47)),  # in grads from Paris
        ("EPSG:3460", (180, -17)),  # across the antimeridian
        ("+proj=laea +lat_0=12 +lon_0=34 +datum=WGS84", (34, 12)),
    ],
)
def test_a_shape_of_any_crs_is_written_in_degrees_and_read_back(tmp_path, crs, centre):
    degrees = blob(3) / 500 + centre
    convert = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    plot = shapely.Polygon(np.column_stack(convert(*degrees.T)))
    (shape,) = shapes_of_frame(geopandas.GeoSeries([plot], crs=crs))
    path = written(tmp_path, "geojson", [shape])

    frame = geopandas.read_file(path)
    back = frame.get_coordinates().to_numpy(copy=True)
    back[:, 0] += 360 * np.round((centre[0] - back[:, 0]) / 360)
    assert frame.crs == "EPSG:4326"
    assert np.r_[back.min(0), back.max(0)] == pytest.approx(
        np.r_[degrees.min(0), degrees.max(0)], abs=1e-6
    )
    (copy,) = sk.read(path)
    assert (copy.units, len(copy.contours)) == (shape.units, 1)
    assert shapely.hausdorff_distance(geometry(copy), geometry(shape)) < 0.1


def test_many_fields_do_not_count_towards_the_limit_on_points(tmp_path, monkeypatch):
    monkeypatch.setattr("shapekin._io.support.text.MAX_VERTICES", 1000)
    monkeypatch.setattr("shapekin._io.formats.table.reader.MAX_VERTICES", 1000)
    shape = sk.Shape(blob(1), key="a", metadata={f"field {n}": "k" for n in range(300)})
    assert sk.read(written(tmp_path, "csv", [shape]))[0].area == shape.area
