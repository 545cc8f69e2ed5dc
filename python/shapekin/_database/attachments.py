"""What a user has attached to a stored shape, as against what came from its file."""

from collections.abc import Sequence
from typing import Any

from shapekin._base.metadata import DIGEST_FIELD, SOURCE_FIELD
from shapekin._base.types import Metadata
from shapekin._shape.shape import Shape
from shapekin._store.entry import StoredShape

# The attributes that the options of `read` can state in place of the file.
STATABLE = ("units", "y_axis")


def attached_fields(stored: StoredShape, fresh: Shape) -> Metadata:
    """The fields that the user gave the stored shape. `fresh` is a shape of its file, as read now.

    If it was not recorded which fields the file gave, they are taken to be those that it gives now.
    """
    provenance = stored.provenance
    from_file = {*(provenance.read or fresh.metadata)} - {*provenance.overridden}
    from_file |= {SOURCE_FIELD, DIGEST_FIELD}
    return {name: value for name, value in stored.shape.metadata.items() if name not in from_file}


def shared_fields(stored: Sequence[StoredShape], fresh: Shape) -> Metadata:
    """The fields that the user gave to all of a file's shapes alike."""
    first, *others = (attached_fields(one, fresh) for one in stored)
    return {
        name: value
        for name, value in first.items()
        if all(name in fields and fields[name] == value for fields in others)
    }


def stated_attributes(stored: StoredShape, fresh: Shape) -> dict[str, Any]:
    """The units and the y axis that the user stated for the stored shape's file."""
    old = stored.shape
    if stored.provenance.read is not None:
        return {name: getattr(old, name) for name in stored.provenance.stated}
    # Nothing was recorded. What the file does not say, or did not say of these very points, can
    # have come only from the user.
    is_edited = old._packed != fresh._packed
    return {
        name: getattr(old, name)
        for name in STATABLE
        if getattr(old, name) not in (None, getattr(fresh, name))
        and not (is_edited and name == "units" and fresh.units)
    }
