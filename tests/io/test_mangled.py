"""Whatever happens to a file, reading it gives shapes or a `ShapeError`."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shapekin as sk
from pictures import read_text

RING = [[0, 0], [4, 0], [4, 3], [0, 0]]
SAMPLES = {
    "a.csv": "id,n,x,y\na,1,0.5,0\na,2,4,0\na,3,4,3\nb,1,1,1\nb,2,9,2\nb,3,2,7\n",
    "b.csv": "1;0,5;0\n1;4;0\n1;4;3\n",
    "c.csv": "id,x1,y1,x2,y2,x3,y3\na,0,0,4,0,4,3\n",
    "a.tps": "LM=0\nCURVES=2\nPOINTS=2\n0 0\n4 0\nPOINTS=2\n4 3\n0 3\nID=a\nSCALE=0.5\n",
    "a.txt": "3 0.1 0.1 0.5 0.1 0.5 0.7\n1 0.5 0.5 0.2 0.2\n",
    "a.geojson": json.dumps({"type": "Polygon", "coordinates": [RING]}),
    "coco.json": json.dumps([{"segmentation": {"size": [4, 4], "counts": "52203"}}]),
    "labelme.json": json.dumps({"shapes": [{"label": "a", "points": RING, "group_id": 1}]}),
    "a.svg": '<svg><path d="M0 0Q3 9 6 0A3 3 0 0 1 0 0z" transform="scale(2)"/></svg>',
}
SCRAPS = [*'0019.,;-="#[]{}e \t\n\0é²', "", "", "nan", "1e999", "null", "99999999999", "LM=", "x"]
EDITS = st.lists(
    st.tuples(st.integers(0, 199), st.integers(0, 6), st.sampled_from(SCRAPS)), max_size=5
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mangled")


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(edits=EDITS)
def test_a_mangled_file_gives_shapes_or_a_shape_error(folder, name, edits):
    text = SAMPLES[name]
    for place, length, scrap in edits:
        at = place % (len(text) + 1)
        text = text[:at] + scrap + text[at + length :]
    try:
        shapes = list(read_text(folder / name, text, size=(80, 40)))
    except sk.ShapeError as error:
        assert edits
        assert str(error).startswith(name)
        if name.endswith((".csv", ".tps", ".txt")):  # foreseen, not caught as a stray error
            assert error.__cause__ is None
            assert "malformed" not in str(error)
    else:
        assert all(np.isfinite(shape.points).all() for shape in shapes)
        json.dumps([shape.metadata for shape in shapes], allow_nan=False)
