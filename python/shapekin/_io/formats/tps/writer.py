"""Writing TPS files."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from shapekin._io.support.attributes import coerced_json
from shapekin._io.support.written import NOTE_NAME, frame_note
from shapekin._shape.shape import Shape

# Other programs read a line in the system's encoding, and look for "LM=" anywhere in it.
UNSAFE_IN_ID = re.compile(r"[^ -~]|=")


def write(path: Path, shapes: Sequence[Shape]) -> None:
    """Write a specimen for each shape, with outlines if it is closed and curves if it is open."""
    with path.open("w", encoding="ascii", newline="\r\n") as file:
        for shape in shapes:
            file.writelines(_lines(shape))


def written_id(key: str) -> str:
    """A key as an ID, on one line of ASCII. The comment has the key itself."""
    return UNSAFE_IN_ID.sub("_", key).strip(' ;,"')


def _lines(shape: Shape) -> Iterator[str]:
    contours = shape.contours
    yield "LM=0\n"
    yield f"{'OUTLINES' if shape.closed else 'CURVES'}={len(contours)}\n"
    for points in contours:
        # In TPS, y points up. A change of sign, unlike a shift, can be undone exactly.
        upright = points * (1, -1) + 0.0 if shape.y_axis == "down" else points
        yield f"POINTS={len(points)}\n"
        yield "".join([f"{x!r} {y!r}\n" for x, y in upright.tolist()])
    yield f"ID={written_id(shape.key or '')}\n"
    note = {"key": shape.key, **frame_note(shape), "metadata": coerced_json(shape.metadata)}
    text = json.dumps(note, separators=(",", ":")).replace("=", "\\u003d")
    yield f"COMMENT={NOTE_NAME} {text}\n"
