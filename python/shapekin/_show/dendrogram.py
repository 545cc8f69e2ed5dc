"""A clustering as a tree, with a row of silhouettes at each leaf."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shapekin._show.scene import (
    GREY,
    PALETTE,
    SOFT_INK,
    Box,
    Curves,
    Label,
    Scene,
    letters_in,
    silhouette,
)
from shapekin._show.text import counted, shortened
from shapekin._types import Floats

if TYPE_CHECKING:
    from shapekin._clustering import Clustering

TREE_WIDTH, TEXT_WIDTH, MARGIN, HEADING = 190.0, 230.0, 8.0, 24.0
# Rows shrink from the first height to the second, to keep the whole within the third.
MAX_ROW, MIN_ROW, PAGE = 44.0, 26.0, 700.0
SHAPES_PER_ROW = 7
STUB = 0.15


class Leaf(NamedTuple):
    item: int  # its row in the clustering
    cluster: int
    keys: list[Any]  # to draw
    title: str
    detail: str


class Branch(NamedTuple):
    """A subtree, in which `cluster` is -1 if the leaves are of several."""

    leaves: list[Leaf]
    middle: float  # in rows from its first leaf
    height: float
    cluster: int
    children: tuple["Branch", ...] = ()
    lowest_fork: float = np.inf


def dendrogram(clustering: "Clustering", max_leaves: int) -> Scene:
    if max_leaves < 1:
        raise ValueError(f"max_leaves is at least 1, not {max_leaves!r}")
    leaves, heading = _leaves(clustering, max_leaves)
    row = float(np.clip(PAGE / max(len(leaves), 1), MIN_ROW, MAX_ROW))
    tips = MARGIN + TREE_WIDTH
    text = tips + MARGIN + row * max((len(leaf.keys) for leaf in leaves), default=0)
    scene = Scene(text + TEXT_WIDTH, HEADING + row * len(leaves) + MARGIN, heading)
    scene.marks.append(Label(MARGIN, HEADING / 2, heading, "start"))
    if not leaves:
        return scene
    root = _tree_of(leaves, clustering.linkage)
    # Neighbours differ in colour, which colours by number would not ensure.
    in_order = dict.fromkeys(leaf.cluster for leaf in root.leaves)
    colours = {cluster: PALETTE[i % len(PALETTE)] for i, cluster in enumerate(in_order)}
    # Clusters all join near the root, so a tree of them is cut off a little below its lowest fork.
    lowest = root.lowest_fork if 1 < len(leaves) < len(clustering.keys) else 0
    _draw_branches(scene, root, row, max(0, lowest - STUB * (root.height - lowest or 1)), colours)
    for position, leaf in enumerate(root.leaves):
        top = HEADING + position * row
        for i, key in enumerate(leaf.keys):
            box = Box(tips + (i + 0.15) * row, top + 0.1 * row, 0.8 * row, 0.8 * row)
            scene.marks.append(silhouette(clustering._shapes[key], box, colours[leaf.cluster]))
        title, detail = (shortened(line, letters_in(TEXT_WIDTH)) for line in leaf[-2:])
        scene.marks += [
            Label(text, top + row / 2 - 5, title, "start"),
            Label(text, top + row / 2 + 5, detail, "start", SOFT_INK, 7.5),
        ]
    return scene


def _leaves(clustering: "Clustering", max_leaves: int) -> tuple[list[Leaf], str]:
    keys, labels, medoids = clustering.keys, clustering.labels.tolist(), clustering.medoids
    shapes = clustering._shapes
    noun = "shape" if shapes or not keys else "item"
    heading = f"{counted(len(keys), noun)} in {counted(len(medoids), 'cluster')}"
    leaves = []
    if len(keys) <= max_leaves:
        for item, (key, label) in enumerate(zip(keys, labels, strict=True)):
            detail = f"cluster {label}{', medoid' * (key == medoids[label])}"
            leaves.append(Leaf(item, label, [key] * (key in shapes), str(key), detail))
        return leaves, heading

    sizes, items, examples = np.bincount(labels), {}, defaultdict(list)
    for item, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key == medoids[label]:
            items[label] = item
        elif key in shapes:
            examples[label].append(key)
    for label, medoid in enumerate(medoids[:max_leaves]):
        step = max(1, len(examples[label]) // SHAPES_PER_ROW)
        drawn = ([medoid] * (medoid in shapes) + examples[label][::step])[:SHAPES_PER_ROW]
        title = f"cluster {label}: {counted(sizes[label], noun)}"
        leaves.append(Leaf(items[label], label, drawn, title, f"medoid {medoid}"))
    if len(medoids) > max_leaves:
        share = sizes[:max_leaves].sum() / len(keys)
        heading += f"; the {max_leaves} largest hold {share:.0%}"
    return leaves, heading


def _tree_of(leaves: list[Leaf], linkage: Floats) -> Branch:
    """The hierarchy, with everything but these leaves pruned away."""
    branches = {leaf.item: Branch([leaf], 0, 0, leaf.cluster) for leaf in leaves}
    for node, (*sides, height, _) in enumerate(linkage.tolist(), len(linkage) + 1):
        match [branches.pop(side) for side in map(int, sides) if side in branches]:
            case [only]:
                branches[node] = only
            case [upper, lower]:
                middle = (upper.middle + len(upper.leaves) + lower.middle) / 2
                cluster = upper.cluster if upper.cluster == lower.cluster else -1
                joined = upper.leaves + lower.leaves
                lowest = min(height, upper.lowest_fork, lower.lowest_fork)
                branches[node] = Branch(joined, middle, height, cluster, (upper, lower), lowest)
    return branches.popitem()[1]


def _draw_branches(
    scene: Scene, root: Branch, row: float, floor: float, colours: dict[int, str]
) -> None:
    def corner(branch: Branch, first: int) -> tuple[float, float]:
        x = MARGIN + TREE_WIDTH * (1 - max(0, branch.height - floor) / (root.height - floor or 1))
        return x, HEADING + (first + branch.middle + 0.5) * row

    pending = [(root, 0)]
    while pending:
        branch, first = pending.pop()
        x, y = corner(branch, first)
        for child in branch.children:
            end = corner(child, first)
            elbow = np.array([(x, y), (x, end[1]), end])
            scene.marks.append(Curves([elbow], stroke=colours.get(branch.cluster, GREY), width=1.2))
            pending.append((child, first))
            first += len(child.leaves)
