"""Telling which of a changed file's shapes is which of those that were stored from it.

Keys cannot tell. Most are numbers that count through the file, so adding or erasing one object
renumbers the others. The evidence is therefore taken in order of strength, and a doubtful pair is
left unpaired, since metadata on the wrong shape is worse than none.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from shapekin._base.types import Floats
from shapekin._core.graph import signatures
from shapekin._shape.shape import Shape

# A shape's *footprint* is how far it reaches in each of these directions.
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])

# Footprints that differ by less than this share of the shape's diameter are of one outline that was
# traced or saved again. A higher share confuses outlines that a table has centred on one point.
SAME_PLACE = 0.01
# The same, after all of a picture's shapes together have been scaled to one size. It is higher,
# because a resized picture is traced less exactly.
SAME_ARRANGEMENT = 0.1
# Within this share, footprints are of one object that was edited. A higher share reaches its
# neighbours.
OVERLAPPING = 0.3
# Signatures that differ by less than these are of exact copies, and of one object in a picture that
# was turned or resized. Higher values pair objects that are only alike.
EXACT_FORM = 1e-4
SAME_FORM = 0.01
# A pair is clear if each shape's next best partner is this many times as far.
CLEAR_MARGIN = 2.0
# Gaps under this share of the limit are noise, and cannot make a pair among look-alikes clear.
NOISE_SHARE = 0.1

Pairs = Iterable[tuple[int, int]]


def reidentify(old: Sequence[Shape], new: Sequence[Shape], ids_are_stable: bool) -> dict[int, int]:
    """For each new shape that is one of the old ones, by number, the number of that old one.

    `ids_are_stable` says whether a shape keeps the id that its file gives it. The labels of a label
    image, for one, are dealt out anew by each segmentation.
    """
    found: dict[int, int] = {}
    taken: set[int] = set()

    def accept(pairs: Pairs) -> None:
        for old_number, new_number in pairs:
            if new_number not in found and old_number not in taken:
                found[new_number] = old_number
                taken.add(old_number)

    accept(_identical(old, new))
    if len(found) == min(len(old), len(new)):
        return found
    old_places, new_places = _footprints(old), _footprints(new)
    accept(_by_place(old_places, new_places, SAME_PLACE))
    has_stayed = bool(found)
    if ids_are_stable:
        accept(_by_id(old, new))
    old_forms, new_forms = _forms(old), _forms(new)
    overlapping = list(_by_place(old_places, new_places, OVERLAPPING))
    if not has_stayed:
        # Nothing is just where it was, so the whole picture may have been turned, cropped or
        # resized.
        alike = list(_clear_pairs(old_forms, new_forms, np.full(len(old), SAME_FORM)))
        if len(old) > 1 and len(new) > 1:
            fitted = _fitted_to_unit_box(old_places), _fitted_to_unit_box(new_places)
            alike += _by_place(*fitted, SAME_ARRANGEMENT)
        if len({*alike} - {*overlapping}) > len({*alike} & {*overlapping}):
            accept(alike)
            return found
    accept(overlapping)
    accept(_clear_pairs(old_forms, new_forms, np.full(len(old), EXACT_FORM)))
    return found


def _identical(old: Sequence[Shape], new: Sequence[Shape]) -> Pairs:
    """Shapes with the very same points. Copies pair by key if they can, and else in order."""
    by_key = {shape.key: number for number, shape in enumerate(old)}
    waiting: dict[bytes, dict[int, None]] = defaultdict(dict)
    for number, shape in enumerate(old):
        waiting[shape._packed][number] = None
    rekeyed = []
    for number, shape in enumerate(new):
        copies = waiting[shape._packed]
        namesake = by_key.get(shape.key, -1)
        if namesake in copies:
            del copies[namesake]
            yield namesake, number
        else:
            rekeyed.append(number)
    unpaired = {points: iter(copies) for points, copies in waiting.items()}
    for number in rekeyed:
        if (copy := next(unpaired[new[number]._packed], None)) is not None:
            yield copy, number


def _by_id(old: Sequence[Shape], new: Sequence[Shape]) -> Pairs:
    """Shapes of one key, if that ends in an id from the file and not in a count."""
    by_key = {shape.key: number for number, shape in enumerate(old)}
    for number, shape in enumerate(new):
        name = str(shape.key).rpartition("#")[2]
        is_own_id = not name.isdecimal() or name in map(str, shape.metadata.values())
        if is_own_id and shape.key in by_key:
            yield by_key[shape.key], number


def _footprints(shapes: Sequence[Shape]) -> Floats:
    return np.array(
        [(np.concatenate(shape.contours) @ _DIRECTIONS).max(axis=0) for shape in shapes]
    )


def _forms(shapes: Sequence[Shape]) -> Floats:
    return signatures([shape._packed for shape in shapes]).astype(np.float64)


def _diameters(footprints: Floats) -> Floats:
    forward, backward = np.split(footprints, 2, axis=1)
    diameters: Floats = (forward + backward).max(axis=1)
    return diameters


def _fitted_to_unit_box(footprints: Floats) -> Floats:
    """The footprints once all of the shapes together are centred, and scaled to a diameter of 1."""
    whole = footprints.max(axis=0, keepdims=True)
    centre = whole @ _DIRECTIONS.T * 2 / len(_ANGLES)
    fitted: Floats = (footprints - centre @ _DIRECTIONS) / _diameters(whole)
    return fitted


def _by_place(old: Floats, new: Floats, share: float) -> Pairs:
    return _clear_pairs(old, new, share * _diameters(old))


def _clear_pairs(old: Floats, new: Floats, limits: Floats) -> Pairs:
    """Rows that are each other's nearest by a clear margin, and within the old row's limit."""
    from scipy.spatial import KDTree

    gaps, nearest = map(np.asarray, KDTree(new).query(old, 2, p=np.inf))
    gaps_back, nearest_back = map(np.asarray, KDTree(old).query(new, 2, p=np.inf))
    gap, partner = gaps[:, 0], nearest[:, 0]
    is_mutual = nearest_back[partner, 0] == np.arange(len(old))
    next_gap = np.minimum(gaps[:, 1], gaps_back[partner, 1])
    is_clear = CLEAR_MARGIN * np.maximum(gap, NOISE_SHARE * limits) < next_gap
    paired = np.flatnonzero(is_mutual & is_clear & (gap <= limits))
    return zip(paired.tolist(), partner[paired].tolist(), strict=True)
