"""Files and databases for the commands to work on."""

from pathlib import Path

from PIL import Image, ImageDraw

import shapekin as sk
from outlines import bent, blob

AWKWARD = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror="document.title=\'run\'">',
    "=SUM(A1:A9)",
    r"$\frac{1$ and $x$",
    "[bold]{{ 7 * 7 }}[/red]",
    "bell\a\x1b[31m\nline",
]


def draw(path, *seeds):
    picture = Image.new("L", (200 * len(seeds), 200), "white")
    for place, seed in enumerate(seeds):
        points = blob(seed) * 85 / abs(blob(seed)).max() + (100 + 200 * place, 100)
        ImageDraw.Draw(picture).polygon(points.ravel().tolist(), "black")
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    picture.save(path)


def tabulate(path, **outlines):
    rows = [f"{name},{x},{y}" for name, points in outlines.items() for x, y in points]
    Path(path).write_text("\n".join(["id,x,y", *rows]))


def families(path=None, count=3, size=6):
    db = sk.ShapeDatabase(path)
    db.add_many(
        sk.Shape(
            bent(blob(i), j, 0.03), key=f"{i}-{j}", metadata={"family": i, "site": "AB"[j % 2]}
        )
        for i in range(count)
        for j in range(size)
    )
    return db


def awkward(path=None):
    """Every key, field and value means something to some program. Each shape is there twice."""
    db = sk.ShapeDatabase(path)
    for number, text in enumerate(AWKWARD):
        db.add(blob(number // 2), text, {text: text, "source": "/home/private/folder"})
    return db
