"""A biologist names a new leaf from a folder of photos, with a subfolder for each species."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import shapekin as sk

random = np.random.default_rng(1)
# Lobes, how deep they are, and length over width.
SPECIES = {"maple": (5, 0.3, 1.0), "oak": (9, 0.16, 1.7), "willow": (2, 0.2, 3.0)}


def photograph(species, path):
    lobes, depth, length = SPECIES[species]
    angle = np.linspace(0, 2 * np.pi, 400)
    radius = 1 + depth * random.uniform(0.8, 1.2) * np.cos(lobes * angle) + 0.15 * np.cos(angle)
    leaf = radius * (np.cos(angle) + 1j * np.sin(angle) / (length * random.uniform(0.9, 1.1)))
    leaf = leaf * random.uniform(80, 120) * np.exp(2j * np.pi * random.random()) + 200 + 200j
    photo = Image.new("RGB", (400, 400), "ivory")
    ImageDraw.Draw(photo).polygon([(z.real, z.imag) for z in leaf], "darkgreen")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    photo.save(path)


for species in SPECIES:
    for number in range(8):
        photograph(species, f"herbarium/{species}/{number}.jpg")
photograph("oak", "new-leaf.jpg")

db = sk.ShapeDatabase()
db.add_many(sk.read("herbarium"))
named = db.classify("new-leaf.jpg", by="folder")
print(f"The new leaf is {named.label}, with confidence {named.confidence:.2f}")
named.hits.plot().figure.savefig("leaves.png")
