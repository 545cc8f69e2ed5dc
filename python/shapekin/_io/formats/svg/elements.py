"""The elements that draw something: their ids, their layers, and why one was not painted.

usvg reports nothing of an element but its id, and drops what is hidden without a word. So every
element is given an id of its own before usvg sees the document.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element

from shapekin._base.messages import Message, Option
from shapekin._io.formats.svg.document import elements_by_link, link_of
from shapekin._io.support.drawing.strokes import Origin
from shapekin._io.support.options import ReadOptions

INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
# Where Inkscape, Illustrator and Affinity keep a group's name, and where the others do.
NAME_ATTRIBUTES = (f"{INKSCAPE}label", "data-name", "{http://www.serif.com/}id", "id")

GROUPS = {"a", "g", "svg", "switch"}
OUTLINES = {"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "use"}
TEXT = "texts (convert them to paths to read their outlines)"
NOT_OUTLINES = {
    "flowRoot": TEXT,
    "foreignObject": "embedded documents, which are not outlines",
    "image": "pictures, which are not outlines",
    "text": TEXT,
}
PAINT_ATTRIBUTES = {"class", "fill", "stroke", "style"}
SHOWN = "display:inline !important;visibility:visible !important;"


class Drawn(NamedTuple):
    """An element that would draw something if it were visible."""

    origin: Origin
    tag: str
    # Why it is left out whether or not it is painted.
    excuse: str | None

    def why_not_painted(self) -> str:
        layer = self.origin.metadata.get("layer")
        if layer is None:
            return "elements that are hidden, empty or without paint"
        what = f"elements on layer {layer!r} that are hidden, empty or without paint"
        return Message(what, " (a hidden layer is read if it is named in ", Option("layers"), ")")


def is_unstyled(root: Element) -> bool:
    """Whether the document says nothing of paint, so that a browser shows all of it in black."""
    return not any(
        element.tag == "style" or not PAINT_ATTRIBUTES.isdisjoint(element.attrib)
        for element in root.iter()
    )


def label_elements(root: Element, options: ReadOptions) -> dict[str, Drawn]:
    """Give every drawn element a distinct id, show the layers asked for, and list the elements."""
    linked = elements_by_link(root)
    spare_ids = (name for number in count() if f"#{(name := f'element{number}')}" not in linked)
    drawn: dict[str, Drawn] = {}
    for element, groups in _with_groups(root, ()):
        own_id = element.get("id") or None
        names = [group.get(name, "") for group in groups for name in NAME_ATTRIBUTES]
        excuse = NOT_OUTLINES.get(element.tag)
        target = linked.get(link_of(element), element)
        if target is element and element.tag == "use":
            excuse = "links to something that is not in the file"
        elif options.layers is not None and not any(map(options.wants_layer, names)):
            layer = _layer(groups)
            place = f"on layer {layer!r}" if layer else "on no layer"
            excuse = f"elements {place}, not asked for"
        elif options.layers is not None:
            _show(groups, options)
        facts = {"element": target.tag, "id": own_id, "layer": _layer(groups)}
        metadata = {name: value for name, value in facts.items() if value}
        label = own_id if own_id and linked[f"#{own_id}"] is element else next(spare_ids)
        element.set("id", label)
        drawn[label] = Drawn(Origin(len(drawn), own_id, metadata), element.tag, excuse)
    return drawn


def _with_groups(
    parent: Element, groups: tuple[Element, ...]
) -> Iterator[tuple[Element, tuple[Element, ...]]]:
    """Each drawn element with the groups around it, outermost first."""
    for element in parent:
        if element.tag in GROUPS:
            yield from _with_groups(element, (*groups, element))
        elif element.tag in OUTLINES or element.tag in NOT_OUTLINES:
            yield element, groups


def _layer(groups: tuple[Element, ...]) -> str | None:
    """The innermost of Inkscape's layers or, if there is none, the outermost group with a name."""
    layers = [group for group in groups if group.get(f"{INKSCAPE}groupmode") == "layer"]
    names = (group.get(name) for group in (*layers[::-1], *groups) for name in NAME_ATTRIBUTES)
    return next(filter(None, names), None)


def _show(groups: tuple[Element, ...], options: ReadOptions) -> None:
    """Make the innermost group that was asked for visible, and those around it."""
    is_needed = False
    for group in reversed(groups):
        is_needed |= any(options.wants_layer(group.get(name, "")) for name in NAME_ATTRIBUTES)
        if is_needed and not group.get("style", "").startswith(SHOWN):
            group.set("style", SHOWN + group.get("style", ""))
