"""Draw the README's picture: run `shapekin demo`, then this, in the root of the checkout."""

from pathlib import Path

import shapekin as sk

db = sk.ShapeDatabase()
db.add_many(sk.read("shapekin-demo/letters"))
hits = db.match("shapekin-demo/broken.png", k=5, partial=True)
Path("docs/hits.svg").write_text(hits._repr_svg_() + "\n", "utf-8")
