"""Running one step on meshes themselves, as Blender's own UV tools do."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from ..kernels.mesh import ANY, SEAM, SELECTED, Attribute, Mesh, Read
from ..kernels.work import Work
from ..stack.evaluate import Memory, Task, evaluate_all
from ..stack.recipe import Recipe
from ..steps.step import Step
from . import context, in_place
from .buffers import (
    ensure_active,
    linear_of,
    location_of,
    material_names,
    read_attribute,
    write_attribute,
)
from .modes import object_mode
from .outside import gather


def edit_meshes(objects: list[Any], step: Step, selected_faces: bool) -> Work[dict[Any, str]]:
    """Edit each object's own mesh, and give the reason for each that was left alone.

    A mesh that several of the objects share is measured on the first of them. Nothing is
    written until all is computed, so stopping early changes nothing.
    """
    owners = {obj.data: obj for obj in reversed(objects)}.values()
    failures = {
        obj: "Its mesh is linked from another file" for obj in owners if not obj.data.is_editable
    }
    with object_mode():
        context.view_layer().update()
        meshes = {obj: _read(obj, step, selected_faces) for obj in owners if obj not in failures}
        if selected_faces and not any(np.any(mesh.selection) for mesh in meshes.values()):
            raise TexelStackError("Select the faces to work on")
        tasks = [Task(mesh, Recipe((step,)), Memory(), obj.name) for obj, mesh in meshes.items()]
        for obj, (mesh, (report,)) in zip(meshes, (yield from evaluate_all(tasks)), strict=True):
            if report.error:
                failures[obj] = report.error
            else:
                _write(obj.data, mesh)
    return failures


def _read(obj: Any, step: Step, selected_faces: bool) -> Mesh:
    data = obj.data
    source, scene = in_place.original_source(obj, Recipe((step,))), context.scene()
    if Read(SELECTED, ANY) in step.reads(source.active):
        source.attributes[SELECTED] = Attribute(
            "POINT", "BOOLEAN", _selected(data, "vert", len(data.vertices))
        )
    outside = gather(
        step.wants(), obj, location_of(obj, scene), context.view_layer().depsgraph, lambda _: {}
    )
    mesh = source.placed(
        linear_of(obj, scene), material_names(obj, data), outside, keyed=bool(step.team)
    )
    return (
        replace(mesh, selection=_selected(data, "poly", len(data.polygons)))
        if selected_faces
        else mesh
    )


def _selected(data: Any, element: str, count: int) -> Mask:
    found = read_attribute(data, ".select_" + element)
    return found.values if found else np.zeros(count, bool)


def _write(data: Any, mesh: Mesh) -> None:
    in_place.restore(data)
    for name in mesh.written:
        write_attribute(data, name, mesh.attributes[name])
    if mesh.cuts and not mesh.cuts.used:
        # Outside a stack, marking them is how seams reach the next Unwrap.
        seams = mesh.cuts.edges | mesh.edge_flags(SEAM)
        write_attribute(data, SEAM, Attribute("EDGE", "BOOLEAN", seams))
    ensure_active(data)
    data.update_tag()
