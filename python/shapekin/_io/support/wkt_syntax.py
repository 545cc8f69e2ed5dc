"""Recognising WKT, without loading the library that reads it."""

import re

CURVED_KINDS = "CIRCULARSTRING|COMPOUNDCURVE|CURVEPOLYGON|MULTICURVE|MULTISURFACE"
_KINDS_WITH_CONTOURS = f"(MULTI)?(POLYGON|LINESTRING)|LINEARRING|GEOMETRYCOLLECTION|{CURVED_KINDS}"


def _start_of(kinds: str) -> re.Pattern[str]:
    # A collection goes on with a name, and any other kind with a bracket or a number.
    opening = rf"\(\s*([-+.\d(]|$|EMPTY|NAN|INF|(MULTI)?POINT|{_KINDS_WITH_CONTOURS})"
    return re.compile(rf"(SRID=-?\d+; ?)?({kinds}) ?(ZM?|M)? *({opening}|EMPTY)", re.IGNORECASE)


GEOMETRY_START = _start_of(f"{_KINDS_WITH_CONTOURS}|(MULTI)?POINT")
# The start of a geometry that is more than points.
CONTOURS_START = _start_of(_KINDS_WITH_CONTOURS)
