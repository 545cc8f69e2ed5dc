"""A vision engineer finds the masks in a COCO file that were pasted in twice."""

import json
from pathlib import Path

import numpy as np

import shapekin as sk

random = np.random.default_rng(3)
angle = np.linspace(0, 2 * np.pi, 40, endpoint=False)
waves = np.cos(np.outer(angle, np.arange(2, 7)) + random.uniform(0, 7, (200, 1, 5)))
masks = list(40 * np.exp(0.1 * waves.sum(axis=2) + 1j * angle))
masks += [masks[7] * 1.5j, masks[120].conj()]  # one enlarged and turned, one mirrored

annotations = [
    {
        "id": number,
        "image_id": number,
        "category_id": 1,
        "segmentation": [(mask + 200 + 200j).view(float).tolist()],
    }
    for number, mask in enumerate(masks)
]
images = [{"id": n, "file_name": f"{n}.jpg", "width": 400, "height": 400} for n in range(202)]
coco = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "stone"}]}
Path("instances.json").write_text(json.dumps(coco))

db = sk.ShapeDatabase()
db.add_many(sk.read("instances.json"))
for group in db.duplicates():
    print("The same mask is in", " and ".join(db[key].metadata["image"] for key in group))
