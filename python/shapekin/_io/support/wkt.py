"""Well-known text (WKT), which is a format of its own and also a column of tables."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby

import numpy as np
import shapely

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Metadata
from shapekin._io.support.crs import DEGREES, named_system
from shapekin._io.support.features import Feature, Record, feature_items, fit_degrees, map_items
from shapekin._io.support.geometry import MAX_NESTING, shapely_features
from shapekin._io.support.items import BrokenItem, Items, OtherItem
from shapekin._io.support.options import ReadOptions
from shapekin._io.support.wkt_syntax import CURVED_KINDS, GEOMETRY_START

# PostGIS starts a geometry with the EPSG code of its CRS, or with 0 if it has none.
SRID = re.compile(r"(?i)\s*SRID=(-?\d{1,9});")
CURVED = re.compile(rf"(?i){CURVED_KINDS}")


def read_lines(text: str, options: ReadOptions) -> Items:
    """Geometries that each start on a line of their own, and may go on for several."""
    geometries: list[list[str]] = []
    depth = 0
    for line in text.split("\n"):
        line = line.strip(' \t"')
        if line and not line.startswith("#"):
            # Only a collection holds further geometries. A bracket that was left open elsewhere
            # must not swallow the rest of the file.
            is_member = depth > 0 and "COLLECTION" in geometries[-1][0][:40].upper()
            if not geometries or (not is_member and GEOMETRY_START.match(line)):
                geometries.append([])
                depth = 0
            geometries[-1].append(line)
            depth += line.count("(") - line.count(")")
    texts = [" ".join(lines).rstrip(';,"') for lines in geometries]
    return wkt_items(texts, [None] * len(texts), [{} for _ in texts], options)


def wkt_items(
    texts: Sequence[str],
    ids: Sequence[str | None],
    metadata: Sequence[Metadata],
    options: ReadOptions,
) -> Items:
    """An item for each text, laid flat if it is on the Earth."""
    prefixes = [SRID.match(text) for text in texts]
    codes = [max(int(prefix[1]), 0) if prefix else 0 for prefix in prefixes]
    bodies = [text[p.end() :] if p else text for text, p in zip(texts, prefixes, strict=True)]
    records = _records(bodies, ids, metadata)

    if options.geographic is not None:
        codes = [0] * len(codes)
    elif _might_be_degrees(
        [record for record, code in zip(records, codes, strict=True) if not code]
    ):
        raise ShapeError(
            "its WKT names no coordinate system. Use ",
            Option("geographic", True, function="read"),
            " if it holds longitude and latitude, else ",
            Option("geographic", False),
        )
    for code, rows in groupby(range(len(records)), codes.__getitem__):
        run = [records[row] for row in rows]
        if code or options.geographic:
            system = named_system(f"EPSG:{code}") if code else DEGREES
            yield from map_items(run, system, options.closed)
        else:
            yield from feature_items(run, options.closed)


def _records(
    texts: Sequence[str], ids: Sequence[str | None], metadata: Sequence[Metadata]
) -> list[Record]:
    refusals = {}
    for row, text in enumerate(texts):
        # A text that holds a collection has further names, and any other has only its first.
        if CURVED.search(text if "COLLECTION" in text[:40].upper() else text[:40]):
            refusals[row] = "its geometry has arcs. Convert it to straight segments first"
        elif _is_nested_too_deeply(text):
            refusals[row] = f"its brackets are nested deeper than the limit of {MAX_NESTING}"
    parsable = [None if row in refusals else text for row, text in enumerate(texts)]
    # A coordinate of NaN is reported for its own geometry, and needs no warning.
    with np.errstate(invalid="ignore", over="ignore"):
        geometries = np.asarray(shapely.from_wkt(np.array(parsable, object), on_invalid="fix"))
    records = shapely_features(geometries, ids, metadata)
    for row in np.flatnonzero(shapely.is_missing(geometries)).tolist():
        if row in refusals:
            records[row] = BrokenItem(ids[row], refusals[row])
        elif GEOMETRY_START.match(texts[row]):
            records[row] = _unparsed(texts[row], ids[row])
        elif texts[row].strip().lower() not in ("", "na", "nan", "none", "null"):
            records[row] = BrokenItem(ids[row], f"{texts[row][:40]!r} is not WKT")
    return records


def _unparsed(text: str, id: str | None) -> Record:
    if text.count("(") > text.count(")"):
        return BrokenItem(
            id, "its WKT is cut short, as a spreadsheet cuts a cell at 32,767 characters"
        )
    if "," not in text:
        return OtherItem(id, "its WKT has fewer than two points")
    return BrokenItem(id, f"its WKT, which starts {text[:40]!r}, is malformed")


def _is_nested_too_deeply(text: str) -> bool:
    """GEOS reads collections by recursion, and would overflow the stack."""
    if text.count("(") <= MAX_NESTING:
        return False
    steps = (1 if bracket == "(" else -1 for bracket in re.findall(r"[()]", text))
    return max(accumulate(steps)) > MAX_NESTING


def _might_be_degrees(records: list[Record]) -> bool:
    """Whole numbers throughout are taken for pixels or a drawing, however small they are."""
    features = (record for record in records if isinstance(record, Feature))
    contours = (points for feature in features for points in feature.contours())
    return fit_degrees(records) and any((points % 1).any() for points in contours)
