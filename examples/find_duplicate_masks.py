"""A vision engineer finds the masks in a COCO file that were pasted in twice."""

import json
from pathlib import Path

import numpy as np

import shapekin as sk

# Make 200 stones, each a circle whose radius has a few random waves.
random = np.random.default_rng(3)
angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
circle = np.column_stack([np.cos(angles), np.sin(angles)])
outlines = []
for _ in range(200):
    waves = np.cos(np.outer(angles, np.arange(2, 7)) + random.uniform(0, 7, 5))
    radii = 40 * np.exp(0.1 * waves.sum(axis=1, keepdims=True))
    outlines.append(radii * circle)

# Paste two of them in again: one enlarged and turned, and one mirrored.
quarter_turn = np.array([[0, 1], [-1, 0]])
outlines.append(1.5 * outlines[7] @ quarter_turn)
outlines.append(outlines[120] * [1, -1])

# Save them as COCO does, each in the middle of a picture of its own.
coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "stone"}]}
for number, outline in enumerate(outlines):
    polygon = (outline + 200).ravel().tolist()
    coco["images"].append({"id": number, "file_name": f"{number}.jpg", "width": 400, "height": 400})
    coco["annotations"].append(
        {"id": number, "image_id": number, "category_id": 1, "segmentation": [polygon]}
    )
Path("instances.json").write_text(json.dumps(coco))

db = sk.ShapeDatabase()
db.add_many(sk.read("instances.json"))
for group in db.duplicates():
    print("The same mask is in", " and ".join(db[key].metadata["image"] for key in group))
