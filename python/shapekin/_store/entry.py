"""A shape in the form in which the catalog takes it and gives it back."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shapekin._base.errors import InputError
from shapekin._base.metadata import SOURCE_FIELD, checked_json, field_terms, is_unicode
from shapekin._core.shape import crc32
from shapekin._shape.shape import Shape


class Provenance(NamedTuple):
    """Which of a stored shape's facts came from its file, and which from the user.

    `sync` needs this in order to follow a changed file without losing what the user attached.
    """

    # The fields that the file gave. None if the shape was not stored by `sync`.
    read: Sequence[str] | None = None
    # Fields that the user set, although the file gives them too.
    overridden: Sequence[str] = ()
    # Which of "units" and "y_axis" the user stated.
    stated: Sequence[str] = ()

    @classmethod
    def from_json(cls, text: str | None) -> "Provenance":
        return cls(**json.loads(text)) if text else cls()

    def to_json(self) -> str | None:
        known = {name: list(value) for name, value in self._asdict().items() if value}
        return json.dumps(known) if known else None


class StoredShape(NamedTuple):
    row: int
    shape: Shape
    provenance: Provenance


class Entry(NamedTuple):
    """A shape with the key and the metadata that it is to be stored under."""

    shape: Shape
    key: str | None
    metadata: str = "{}"  # as JSON
    terms: Sequence[tuple[str, str]] = ()
    provenance: str | None = None  # as JSON
    # Shards draw their rows from one sequence, so that rows give the order of insertion across
    # them.
    least_row: int = 0

    @classmethod
    def checked(cls, shape: Shape, key: str | None, metadata: Mapping[str, Any] | None) -> "Entry":
        """The given key replaces the shape's own, and the given metadata is laid over its own."""
        if key is None:
            key = shape._key
        if key is not None:
            if not isinstance(key, str):
                raise InputError(f"a key is a string, not {key!r}. Use str(key)")
            key = str.__str__(key)  # This is the text itself, even of an enum.
            if not is_unicode(key):
                raise InputError(f"the key {key!r} is not valid Unicode. Give another")
        if metadata is not None and not isinstance(metadata, Mapping):
            raise InputError(f"metadata is a dict, not {metadata!r}")
        own = shape._metadata
        given = metadata or {}
        if not (own or given):
            return cls(shape, key)
        try:
            fields = checked_json({**own, **given})
        except RecursionError:
            raise InputError("metadata holds itself, or is nested too deeply") from None
        if not is_unicode("".join(fields)):
            raise InputError(f"one of the fields {list(fields)} is not valid Unicode")
        provenance = None
        if given and SOURCE_FIELD in own:
            provenance = Provenance(overridden=sorted(own.keys() & given.keys())).to_json()
        return cls(shape, key, json.dumps(fields), list(field_terms(fields)), provenance)


def checksum(
    key: str,
    metadata: str,
    y_axis: str | None,
    units: str | None,
    georeference: str | None,
    provenance: str | None,
    points: bytes,
) -> int:
    text = f"{key}\0{metadata}\0{y_axis}\0{units}"
    if georeference is not None or provenance is not None:  # Format 1 had neither.
        text += f"\0{georeference}\0{provenance}"
    return crc32(text, points)
