import json
import zipfile

import numpy as np
import pyogrio.raw
import pyproj
import pytest
import shapely

import shapekin as sk
from outlines import blob
from pictures import area, gap, read_text

LAKE = shapely.Polygon(blob(4) * 1000, [blob(5) * 50])


def on_earth(geometry, longitude, latitude):
    """Metres from a place, as degrees."""
    local = pyproj.Proj(proj="aeqd", lon_0=longitude, lat_0=latitude, ellps="WGS84")
    return shapely.transform(geometry, lambda p: np.column_stack(local(*p.T, inverse=True)))


def geojson(tmp_path, *geometries, **members):
    features = [
        {"type": "Feature", "properties": {"n": n}, "geometry": g and g.__geo_interface__}
        for n, g in enumerate(geometries)
    ]
    text = json.dumps({"type": "FeatureCollection", "features": features} | members)
    return read_text(tmp_path / "m.geojson", text)


def is_the_lake(shape):
    centred = shape.points - shape.points.mean(axis=0)
    truth = np.array(LAKE.exterior.coords)
    return gap(centred, truth - truth.mean(axis=0)) < 3 and len(shape.contours) == 2


@pytest.mark.parametrize("place", [(10, 0), (-70, 65), (180, -40)])
def test_degrees_become_true_metres_anywhere(tmp_path, place):
    (shape,) = geojson(tmp_path, on_earth(LAKE, *place))
    assert (shape.units, shape.y_axis, shape.metadata["n"]) == ("m", "up", 0)
    assert is_the_lake(shape)


def test_an_island_cut_at_the_antimeridian_is_whole_again(tmp_path):
    halves = shapely.MultiPolygon([shapely.box(179, 10, 180, 11), shapely.box(-180, 10, -178, 11)])
    cut, whole = geojson(tmp_path, halves, shapely.box(9, 10, 12, 11))
    assert len(cut.contours) == 1
    assert gap(cut.points, whole.points) < 1


def test_a_polar_cap_is_a_disc(tmp_path):
    coast = [(longitude, -80) for longitude in range(-180, 181, 10)]
    (shape,) = geojson(tmp_path, shapely.Polygon([*coast, (180, -90), (-180, -90)]))
    assert np.hypot(*shape.points.T) == pytest.approx(1_115_400, rel=1e-3)


def test_lines_are_open_and_points_are_reported(tmp_path):
    river = shapely.MultiLineString([[(0, 0), (0.1, 0.1)], [(0.2, 0), (0.1, 0.1)]])
    shapes = geojson(tmp_path, river, shapely.Point(1, 1), None, shapely.box(0, 0, 1, 1).exterior)
    assert [(s.key, s.closed, len(s.contours)) for s in shapes] == [
        ("m.geojson#1", False, 1),
        ("m.geojson#4", True, 1),
    ]
    assert [item for item, _ in shapes.skipped] == ["m.geojson#2", "m.geojson#3"]


@pytest.mark.parametrize(("code", "units"), [(32616, "m"), (2263, "ft"), (None, None)])
def test_projected_coordinates_are_kept(tmp_path, code, units):
    crs = code and {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{code}"}}
    (shape,) = geojson(tmp_path, shapely.box(7e5, 4e6, 7e5 + 3, 4e6 + 2), crs=crs)
    assert (area(shape), shape.units) == (6, units)


def write(path, geometry, crs, **options):
    fields = [np.array(["Å"], object), np.array([np.nan]), np.array(["2020-01-02"], "M8[D]")]
    geometries, names = np.array([geometry.wkb], object), ["name", "depth", "seen"]
    pyogrio.raw.write(path, geometries, fields, names, geometry_type="Polygon", crs=crs, **options)
    return path


@pytest.mark.parametrize("name", ["m.shp", "m.gpkg", "wow! m.gpkg", "wow! m.shp"])
@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:4258"])
def test_shapefiles_and_geopackages_give_true_shapes_and_plain_metadata(tmp_path, name, crs):
    convert = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform
    lake = shapely.transform(on_earth(LAKE, 20, 60), lambda p: np.column_stack(convert(*p.T)))
    write(tmp_path / name.removeprefix("wow! "), lake, crs)
    for path in list(tmp_path.iterdir()):
        path.rename((tmp_path / name).with_suffix(path.suffix))
    shapes = sk.read(tmp_path)
    assert ([is_the_lake(shape) for shape in shapes], shapes.skipped) == ([True], [])
    assert [shapes[0].metadata[n] for n in ("name", "depth", "seen")] == ["Å", None, "2020-01-02"]


def test_every_layer_is_read_unless_some_are_chosen(tmp_path):
    for layer in ("lakes", "ponds"):
        path = write(tmp_path / "m.gpkg", LAKE, "EPSG:32616", layer=layer)
    assert [shape.key for shape in sk.read(path)] == ["m.gpkg#lakes.1", "m.gpkg#ponds.1"]
    assert [shape.metadata["layer"] for shape in sk.read(path, layers="ponds")] == ["ponds"]


def test_a_zipped_shapefile_is_read(tmp_path):
    write(tmp_path / "m.shp", LAKE, "EPSG:32616")
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for path in tmp_path.glob("m.*"):
            archive.write(path, f"lakes/{path.name}")
    assert [is_the_lake(shape) for shape in sk.read(tmp_path / "download.zip")] == [True]


def test_a_shapefile_without_its_projection_asks(tmp_path):
    path = write(tmp_path / "m.shp", on_earth(LAKE, 20, 60), "EPSG:4326")
    path.with_suffix(".prj").unlink()
    with pytest.raises(sk.ShapeError, match="geographic="):
        list(sk.read(path))
    assert is_the_lake(sk.read(path, geographic=True)[0])


def test_a_file_cannot_send_the_reader_to_another(tmp_path):
    other = write(tmp_path / "m.shp", LAKE, "EPSG:32616")
    layer = f'<OGRVRTLayer name="m"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
    with pytest.raises(sk.ShapeError, match="not a GeoPackage"):
        list(read_text(tmp_path / "v.gpkg", f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"))
