"""An archaeologist finds which vessel's profile a broken piece comes from, and where on it."""

import numpy as np
from scipy.interpolate import CubicSpline

import shapekin as sk

random = np.random.default_rng(2)
heights = np.linspace(0, 300, 240)

db = sk.ShapeDatabase()
for number in range(40):
    radius = CubicSpline(np.linspace(0, 300, 9), random.uniform(50, 110, 9))
    profile = np.column_stack([radius(heights), heights])
    db.add(sk.Shape(profile, closed=False, y_axis="up", units="mm"), f"vessel-{number}")

# The upper part of one profile, drawn at a slant by an unsteady hand.
slant = np.array([[0.94, 0.34], [-0.34, 0.94]])
drawing = db["vessel-17"].points[110:] @ slant + random.normal(0, 0.05, (130, 2))
sherd = sk.Shape(drawing, closed=False, y_axis="up", units="mm")

hits = db.match(sherd, k=5, max_scale=1.1)  # an open query is matched as a piece
ends = hits[0].alignment.transfer(sherd.points)[:, 1]
print(f"The sherd is from {hits[0].key}, {np.nanmin(ends):.0f} to {np.nanmax(ends):.0f} mm up")
print(f"By chance, {hits[0].expected:.1g} vessels would fit as well")
hits.plot().figure.savefig("sherd.png")
