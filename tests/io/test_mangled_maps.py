"""Whatever happens to a table or a map, the reader foresees it and no stray error escapes."""

import io
import json
import random

import numpy as np
import pytest

import shapekin as sk
from pictures import read_text

RING = [[0, 0], [400, 0], [400, 300], [0, 0]]
GEOMETRIES = [
    {"type": "MultiPolygon", "coordinates": [[RING], [RING]]},
    {"type": "MultiLineString", "coordinates": [RING[:2], RING[1:3]]},
]
FEATURE = {"id": 1, "geometry": {"type": "GeometryCollection", "geometries": GEOMETRIES}}
TEXTS = {
    "m.geojson": json.dumps({"type": "FeatureCollection", "crs": {}, "features": [FEATURE]}),
    "m.wkt": "POLYGON ((0 0, 400 0, 4 300, 0 0), (9 1, 19 1, 9 9, 9 1))\nLINESTRING (1 1, 500 2)",
    "wkt.csv": 'id,wkt\na,"POLYGON ((0 0, 400 0, 4 300, 0 0))"\n',
    "napari.csv": "index,shape-type,vertex-index,axis-0,axis-1\n0,line,0,1,1\n0,line,1,2,2\n",
    "blocks.csv": "lon,lat\n179.5,1\n-179,1\n180,3\n\n1,1\n2,1\n1,2\n",
    "m.kml": "<kml><Placemark><LineString><coordinates>1,2 3,4</coordinates></LineString>"
    "</Placemark></kml>",
}
SCRAPS = [*'019.,;-="[]{}()<e \n', "", "", "nan", "null", "[]", "{}", "1e999", "180"]


def sample(folder, name):
    if name in TEXTS:
        return TEXTS[name].encode()
    if name.startswith("written"):
        sk.write(folder / name, [sk.Shape(RING, key="a", metadata={"n": 1}, units="mm")])
        return (folder / name).read_bytes()
    (np.save if name.endswith("npy") else np.savez)(file := io.BytesIO(), np.array([RING, RING]))
    return file.getvalue()


@pytest.mark.parametrize(
    "name", [*TEXTS, "written.csv", "written.tps", "written.geojson", "a.npy", "a.npz"]
)
def test_a_mangled_file_gives_shapes_or_a_foreseen_error(tmp_path, name):
    sound, choices = sample(tmp_path, name), random.Random(0)
    assert len(read_text(tmp_path / name, sound))
    for _ in range(200):
        start = choices.randrange(len(sound))
        scrap = choices.choice(SCRAPS).encode()
        mangled = sound[:start] + scrap + sound[start + choices.randrange(4) :]
        try:
            list(read_text(tmp_path / name, mangled))
        except sk.ShapeError as error:
            assert error.__cause__ is None, mangled
