"""Label Studio's exports, JSON and JSON-MIN: one shape for each region.

A *task* is one picture. It has *annotations*, one from each person, and a model's *predictions*.
Each of those is a list of *results*. The results with one id are one region: its outline, and the
labels and other answers that were given for it.
"""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from shapekin._base.errors import ShapeError
from shapekin._base.messages import Option
from shapekin._base.types import Metadata
from shapekin._io.formats.label_studio.brush import trace_brush
from shapekin._io.support.annotations import (
    BOX_REASON,
    PictureSize,
    line_item,
    region_item,
    rings_item,
    stated_size,
    turned_ellipse,
    with_attributes,
)
from shapekin._io.support.documents import (
    JsonObject,
    as_numbers,
    as_object,
    as_pairs,
    first_record,
    list_at,
    number_at,
    object_at,
    objects_at,
    text_at,
)
from shapekin._io.support.folders import PICTURE_SUFFIXES
from shapekin._io.support.items import Items, OtherItem, ShapeItem, parse_item
from shapekin._io.support.options import ReadOptions

# The member of a result's value that shows it to be a polygon, an ellipse or a brush mask.
OUTLINE_MEMBERS = {"points", "radiusX", "rle"}
# The members that hold an answer about a region, other than its labels.
ANSWER_MEMBERS = ("choices", "text", "number", "rating", "taxonomy")
# The members that the JSON-MIN export gives every row.
MINIMAL_MEMBERS = {"annotation_id", "annotator"}


def recognises(document: object) -> bool:
    first = first_record(document)
    if not isinstance(first, dict):
        return False
    if isinstance(first.get("data"), dict):
        return bool(first.keys() & {"annotations", "completions", "predictions"})
    return first.keys() >= MINIMAL_MEMBERS or first.keys() >= {"result", "task"}


def picture_names(document: Any) -> list[str]:
    return [_picture_of(task) or "" for task in _tasks(document)]


def read_document(document: Any, options: ReadOptions) -> Items:
    for number, task in enumerate(_tasks(document), 1):
        task_id = text_at(task, "id") or str(number)
        facts = {"image": _picture_of(task), "task_id": task.get("id")}
        # Releases before 1.0 called annotations "completions".
        annotations = objects_at(task, "annotations") or objects_at(task, "completions")
        # An export may list only the ids of the predictions.
        predictions = [entry for entry in list_at(task, "predictions") if isinstance(entry, dict)]
        if annotations and predictions:
            yield OtherItem(f"{task_id}:predictions", "its task's annotations are read instead")
        if list_at(task, "drafts"):
            yield OtherItem(f"{task_id}:drafts", "a draft has not been submitted")
        for annotation in annotations or predictions:
            if annotation.get("was_cancelled") or annotation.get("skipped"):
                yield OtherItem(f"{task_id}:cancelled", "the annotation was cancelled")
            else:
                yield from _read_annotation(annotation, task_id, facts, options)


def _tasks(document: Any) -> list[JsonObject]:
    """The tasks as the full export has them, whichever way the file was saved."""
    tasks = []
    for value in document if isinstance(document, list) else [document]:
        entry = as_object(value, "a task")
        if "result" in entry and "task" in entry:
            # Cloud storage gets a file for each annotation, with the task or its id inside.
            task = entry["task"] if isinstance(entry["task"], dict) else {"id": entry["task"]}
            entry = {"id": task.get("id"), "data": task.get("data"), "annotations": [entry]}
        elif entry.keys() >= MINIMAL_MEMBERS:
            entry = _task_from_minimal(entry)
        tasks.append(entry)
    return tasks


def _task_from_minimal(row: JsonObject) -> JsonObject:
    """JSON-MIN puts the task's data, and a list of values for each tool, in one object."""
    results = [
        value | {"value": value}
        for values in row.values()
        if isinstance(values, list)
        for value in values
        if isinstance(value, dict)
    ]
    annotation = {"id": row["annotation_id"], "completed_by": row["annotator"], "result": results}
    return {"id": row.get("id"), "data": row, "annotations": [annotation]}


def _picture_of(task: JsonObject) -> str | None:
    """The project chooses the name under which a task has its picture's address."""
    data = object_at(task, "data")
    if isinstance(data.get("image"), str):
        return str(data["image"])
    suffixes = tuple(PICTURE_SUFFIXES)
    texts = (value for value in data.values() if isinstance(value, str))
    return next((text for text in texts if text.lower().endswith(suffixes)), None)


def _read_annotation(
    annotation: JsonObject, task_id: str, facts: Metadata, options: ReadOptions
) -> Items:
    annotator = annotation.get("completed_by")
    facts = facts | {
        "annotation_id": annotation.get("id"),
        "annotator": annotator.get("id") if isinstance(annotator, dict) else annotator,
        "model_version": annotation.get("model_version"),
    }
    regions: dict[Hashable, list[JsonObject]] = {}
    for position, result in enumerate(objects_at(annotation, "result"), 1):
        id = text_at(result, "id")
        # A script that makes predictions may give all its regions one id.
        if id in regions and _is_another_outline(result, regions[id][0]):
            id = ""
        regions.setdefault(id or position, []).append(result)
    for region_id, results in regions.items():
        yield parse_item(f"{task_id}:{region_id}", _region, results, facts, options)


def _is_another_outline(result: JsonObject, first: JsonObject) -> bool:
    value, first_value = object_at(result, "value"), object_at(first, "value")
    shared = OUTLINE_MEMBERS & value.keys() & first_value.keys()
    return bool(shared) and any(
        value.get(name) != first_value.get(name) for name in (*shared, "x", "y")
    )


def _region(results: list[JsonObject], facts: Metadata, options: ReadOptions) -> ShapeItem | str:
    outlines = (result for result in results if OUTLINE_MEMBERS & object_at(result, "value").keys())
    result = next(outlines, None)
    if result is None:
        if "height" in object_at(results[0], "value"):
            return BOX_REASON
        kind = text_at(results[0], "type")
        return f"it is of type {kind!r}, which is not read" if kind else "it has no outline"

    value = object_at(result, "value")
    size = _picture_size(result, options)
    facts = _with_answers(facts | {"score": result.get("score")}, results)
    if "rle" in value:
        return rings_item(trace_brush(as_numbers(value["rle"], "'rle'"), size, options), facts)
    pixels_per_percent = np.array(size) / 100
    if "points" in value:
        points = as_pairs(value["points"], "'points'") * pixels_per_percent
        if value.get("closed") is False:
            return line_item([points], facts, options)
        return region_item([[points]], facts, size)
    centre = pixels_per_percent * [number_at(value, "x"), number_at(value, "y")]
    radii = pixels_per_percent * [number_at(value, "radiusX"), number_at(value, "radiusY")]
    rotation = math.radians(number_at(value, "rotation", 0))
    return region_item([[turned_ellipse(centre, radii, rotation)]], facts, size)


def _picture_size(result: JsonObject, options: ReadOptions) -> PictureSize:
    size = stated_size(result.get("original_width"), result.get("original_height"))
    if size:
        return size
    if options.size:
        return PictureSize(*options.size)
    raise ShapeError(
        "Label Studio's coordinates are shares of a picture, whose size is not in the file. Use ",
        Option("size", function="read"),
        " set to its width and height",
    )


def _with_answers(facts: Metadata, results: list[JsonObject]) -> Metadata:
    """The facts with a region's labels, and each other answer under its question's name."""
    labels: list[Any] = []
    answers = {}
    for result in results:
        value = object_at(result, "value")
        for name in value:
            # Each tool has its own name for them, such as "polygonlabels" or "brushlabels".
            if name.endswith("labels"):
                labels += list_at(value, name)
            elif name in ANSWER_MEMBERS:
                answers[text_at(result, "from_name") or name] = _unwrapped(value[name])
    label = _unwrapped(labels)
    return with_attributes(facts | {"label": label, "category": label}, answers)


def _unwrapped(answer: object) -> object:
    """Label Studio writes a list even where only one answer can be chosen."""
    return answer[0] if isinstance(answer, list) and len(answer) == 1 else answer
