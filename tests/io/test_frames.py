import datetime
import decimal

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import shapekin as sk
from outlines import blob
from shapekin._io.frames import records_of, shapes_of_frame

PLOTS = [shapely.Polygon(blob(seed) * 1e-3 + (10, 60)) for seed in range(3)]


@pytest.mark.parametrize("crs", [4326, 3857, 32632, 4258])
def test_a_frame_gives_the_shapes_that_its_file_does(tmp_path, crs):
    frame = geopandas.GeoDataFrame({"n": [1, 2, 3]}, list("abc"), geometry=PLOTS, crs=4326)
    frame = frame.to_crs(crs)
    frame.to_file(tmp_path / "m.gpkg")
    db = sk.ShapeDatabase()
    assert db.add_many(frame).keys == ["a", "b", "c"]
    assert [db[key].metadata for key in db] == [{"n": 1}, {"n": 2}, {"n": 3}]
    for shape, filed in zip(shapes_of_frame(frame), sk.read(tmp_path / "m.gpkg"), strict=True):
        assert shape.points.tolist() == filed.points.tolist()
        assert (shape.units, shape.y_axis) == ("m", "up")
        assert shape._georeference == filed._georeference


def test_a_frame_serves_as_queries_and_one_row_as_a_query():
    series = geopandas.GeoSeries(PLOTS, crs=4326)
    db = sk.ShapeDatabase()
    db.add_many(series)
    assert [hits[0].key for hits in db.match_many(series.to_crs(32632))] == ["0", "1", "2"]
    assert db.match(series.iloc[[1]], max_scale=1.01)[0].key == "1"
    with pytest.raises(sk.ShapeError, match="3 rows"):
        db.match(series)


def test_without_a_crs_coordinates_are_kept_and_each_row_has_an_outcome():
    washer = shapely.box(0, 0, 9, 9) - shapely.box(1, 1, 2, 2)
    nested = shapely.GeometryCollection([shapely.MultiPolygon([washer]), shapely.Polygon()])
    line = shapely.LineString([(0, 0), (1, 2)])
    series = geopandas.GeoSeries([washer, None, shapely.Point(1, 2), nested, line])
    first, missing, point, fourth, curve = shapes_of_frame(series)
    assert first.points.tolist() == shapely.get_coordinates(washer.exterior).tolist()
    assert (len(first.contours), len(fourth.contours), curve.closed) == (2, 2, False)
    assert (missing.key, missing.is_routine, point.key) == ("1", True, "2")
    assert "point" in str(point)


def test_pandas_values_become_json_and_missing_ones_are_left_out():
    frame = pd.DataFrame(
        {
            "count": pd.array([2**60 + 1, None], "Int64"),
            "depth": np.array([0.1, np.nan], np.float32),
            "flag": pd.array([True, None], "boolean"),
            "kind": pd.Categorical(["rye", None]),
            "day": pd.to_datetime(["2020-01-02", None]),
            "time": pd.to_datetime(["2020-01-02 03:04Z", None]),
            "took": pd.to_timedelta(["90s", None]),
            "price": [decimal.Decimal("1.5"), None],
            "tags": [{"b", "a"}, np.inf],
            7: [[datetime.date(2021, 3, 4)], pd.NA],
        }
    )
    assert records_of(frame) == [
        {
            "count": 2**60 + 1,
            "depth": 0.1,
            "flag": True,
            "kind": "rye",
            "day": "2020-01-02",
            "time": "2020-01-02T03:04:00+00:00",
            "took": 90,
            "price": 1.5,
            "tags": ["a", "b"],
            "7": ["2021-03-04"],
        },
        {},
    ]
