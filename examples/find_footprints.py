"""A GIS analyst finds the buildings in a GeoJSON file that have the plan and size of a sketch."""

import json
from pathlib import Path

import numpy as np

import shapekin as sk

random = np.random.default_rng(4)
# The corners of each plan in metres, as complex numbers x + iy, which are easy to turn.
PLANS = {
    "block": [0, 30, 30 + 14j, 14j],
    "ell": [0, 30, 30 + 10j, 10 + 10j, 10 + 24j, 24j],
    "court": [0, 30, 30 + 24j, 22 + 24j, 22 + 8j, 8 + 8j, 8 + 24j, 24j],
}

features = []
for number in range(90):
    plan = random.choice(list(PLANS))
    size = random.choice([1, 2])
    corners = np.array(PLANS[plan]) * size + random.normal(0, 0.3, len(PLANS[plan]))
    metres = corners * np.exp(2j * np.pi * random.random()) + 100 * number
    # At 60 degrees north, a degree of longitude is half as long as one of latitude.
    ring = [[10 + z.real / 55_800, 60 + z.imag / 111_400] for z in [*metres, metres[0]]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    properties = {"plan": str(plan), "size": int(size), "district": "NS"[number % 2]}
    features.append({"type": "Feature", "geometry": geometry, "properties": properties})
Path("town.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))

db = sk.ShapeDatabase()
# Each footprint is projected to metres as it is read.
db.add_many(sk.read("town.geojson"))
sketch = sk.Shape([(z.real, z.imag) for z in PLANS["court"]], y_axis="up", units="m")
hits = db.match(sketch, k=3, where={"district": "N"}, max_scale=1.2)
for hit in hits:
    print(f"{hit.key} is a {hit.metadata['plan']} of size {hit.metadata['size']}")

# In a GIS, these lie on the buildings that they were read from.
sk.write("courts.geojson", [db[hit.key] for hit in hits])
