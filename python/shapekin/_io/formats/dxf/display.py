"""The entities that a CAD program displays, with blocks expanded and hidden layers left out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from ezdxf.document import Drawing

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Message, Option
from shapekin._base.types import Floats, Metadata
from shapekin._io.formats.dxf.document import block_of
from shapekin._io.formats.dxf.geometry import CURVES, HATCHES, SOLIDS, Curve, curves_of
from shapekin._io.support.curves import LARGEST_NUMBER
from shapekin._io.support.drawing.limits import Expansion
from shapekin._io.support.items import BrokenItem, library_errors
from shapekin._io.support.options import ReadOptions

# What draughtsmen draw besides the part, by the names that they give it.
ANNOTATION_LAYER = re.compile(
    r"(?i)defpoints|border|title[ _-]?block|dim(ension)?s?|cent(er|re)[ _-]?lines?"
)
ANNOTATION_LINETYPE = re.compile(r"(?i)center|phantom|dashdot|hidden")

# Within a block, this layer stands for the layer of the block's reference.
INHERITED_LAYER = "0"
OUTLINE_KINDS = CURVES | HATCHES | SOLIDS
HOW_TO_READ_A_LAYER = Message(" (name it in ", Option("layers"), " to read them)")


class Displayed(NamedTuple):
    """One copy of an entity, with its curves in the drawing's coordinates."""

    entity: Any
    curves: list[Curve]
    metadata: Metadata


class Placement(NamedTuple):
    """What an entity takes from the block references around it."""

    matrix: Floats | None = None  # acts on rows (x, y, z, 1)
    layer: str = INHERITED_LAYER
    block: str | None = None
    is_asked_for: bool = False


class Display:
    """A walk through a drawing, which notes what it passes over."""

    def __init__(self, drawing: Drawing, options: ReadOptions) -> None:
        self.left_out: Counter[str] = Counter()
        self.broken: list[BrokenItem] = []
        self._options = options
        self._layers = {layer.dxf.get("name", "").lower(): layer for layer in drawing.layers}
        self._curves: dict[int, list[Curve]] = {}
        self._points = 0

    def walk(self, entities: Iterable[Any], around: Placement) -> Iterator[Displayed]:
        for entity in entities:
            kind = entity.dxftype()
            is_mesh = kind == "POLYLINE" and not (entity.is_2d_polyline or entity.is_3d_polyline)
            if is_mesh or not (kind in OUTLINE_KINDS or kind == "INSERT"):
                name = "mesh" if is_mesh else kind
                self.left_out[f"{name} entities, which are not outlines"] += 1
                continue
            layer = around.layer if entity.dxf.layer == INHERITED_LAYER else entity.dxf.layer
            is_named = self._options.layers is not None and self._options.wants_layer(layer)
            here = Placement(around.matrix, layer, around.block, around.is_asked_for or is_named)
            if not is_named and (reason := self._why_left_out(entity, here)):
                self.left_out[reason] += 1
            elif kind == "INSERT":
                yield from self._walk_block(entity, here)
            else:
                block = {"block": here.block} if here.block else {}
                yield Displayed(entity, self._placed(entity, here), {"layer": layer} | block)

    def _why_left_out(self, entity: Any, here: Placement) -> str | None:
        is_reference = entity.dxftype() == "INSERT"
        if not (self._options.layers is None or here.is_asked_for or is_reference):
            return f"entities on layer {here.layer!r}, not asked for"
        style = self._layers.get(here.layer.lower())
        # A frozen layer hides a whole block. One that is off hides only the entities on it.
        is_hidden = style and (style.is_frozen() or (style.is_off() and not is_reference))
        if entity.dxf.invisible or is_hidden:
            return Message(f"hidden entities on layer {here.layer!r}", HOW_TO_READ_A_LAYER)
        linetype = entity.dxf.linetype
        if style and linetype.upper() == "BYLAYER":
            linetype = style.dxf.linetype
        if ANNOTATION_LAYER.fullmatch(here.layer) or ANNOTATION_LINETYPE.match(linetype):
            return Message(f"annotation lines on layer {here.layer!r}", HOW_TO_READ_A_LAYER)
        return None

    def _walk_block(self, reference: Any, here: Placement) -> Iterator[Displayed]:
        name = reference.dxf.get("name", "")
        entities = block_of(reference)
        if not entities:
            self.left_out[f"references to {name!r}, which is empty or in another file"] += 1
            return
        with library_errors(f"a reference to the block {name!r} is not valid"):
            copies = reference.multi_insert() if reference.mcount > 1 else [reference]
            matrices = [np.array(list(copy.matrix44().rows())) for copy in copies]
        for matrix in matrices:
            with np.errstate(all="ignore"):
                placed = matrix if here.matrix is None else matrix @ here.matrix
            if not (np.abs(placed) < LARGEST_NUMBER).all():
                raise ShapeError(f"a reference to the block {name!r} has NaN or infinity")
            yield from self.walk(entities, here._replace(matrix=placed, block=here.block or name))

    def _placed(self, entity: Any, here: Placement) -> list[Curve]:
        if id(entity) not in self._curves:
            try:
                self._curves[id(entity)] = curves_of(entity)
            except ShapeError as error:
                self._curves[id(entity)] = []
                reason = f"a {entity.dxftype()} on layer {here.layer!r} is broken: {error}"
                self.broken.append(BrokenItem(None, reason))
        curves = self._curves[id(entity)]
        self._points += sum(len(curve.points) for curve in curves)
        Expansion(points=self._points).checked()
        if here.matrix is None:
            return curves
        linear, shift = here.matrix[:3, :3], here.matrix[3, :3]
        return [Curve(points @ linear + shift, closed) for points, closed in curves]
