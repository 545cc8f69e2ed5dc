"""A cell biologist groups the cells of a label image by their form."""

import numpy as np
from PIL import Image, ImageDraw

import shapekin as sk

random = np.random.default_rng(5)
angle = np.linspace(0, 2 * np.pi, 120)
FORMS = [  # round, spindle and star
    np.exp(1j * angle),
    1.5 * np.cos(angle) + 0.45j * np.sin(angle),
    (1 + 0.4 * np.cos(5 * angle)) * np.exp(1j * angle),
]

field = Image.new("I", (2000, 2000))
for label in range(1, 401):
    wobble = sum(
        random.normal(0, 0.02) * np.cos(n * angle + random.random() * 7) for n in (2, 3, 4)
    )
    cell = FORMS[random.integers(3)] * (1 + wobble) * np.exp(2j * np.pi * random.random())
    cell = cell * random.uniform(22, 28) + 100 * complex(*divmod(label - 1, 20)) + 50 + 50j
    ImageDraw.Draw(field).polygon([(z.real, z.imag) for z in cell], label)
field.convert("I;16").save("labels.png")

db = sk.ShapeDatabase()
db.add_many(sk.read("labels.png", labels=True))
clusters = db.cluster()
print(f"{len(db)} cells fall into {len(clusters.medoids)} groups, of", np.bincount(clusters.labels))
clusters.plot().figure.savefig("cells.png")
