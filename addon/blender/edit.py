"""Running one step on meshes themselves, as Blender's own UV tools do."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.mesh import SEAM, Attribute, Mesh
from ..kernels.work import Work
from ..stack.evaluate import Memory, Task, evaluate_all
from ..stack.recipe import Recipe
from ..steps.step import Step
from . import context, in_place
from .buffers import (
    linear_of,
    material_names,
    read_attribute,
    write_attribute,
)
from .modes import object_mode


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
    source = in_place.original_source(data, Recipe((step,)))
    mesh = source.placed(linear_of(obj, context.scene()), material_names(obj, data))
    if not selected_faces:
        return mesh
    selected = read_attribute(data, ".select_poly")
    return replace(
        mesh, selection=selected.values if selected else np.zeros(len(data.polygons), bool)
    )


def _write(data: Any, mesh: Mesh) -> None:
    in_place.restore(data)
    for name in mesh.written:
        write_attribute(data, name, mesh.attributes[name])
    if mesh.cuts and not mesh.cuts.used:
        # Outside a stack, marking them is how seams reach the next Unwrap.
        seams = mesh.cuts.edges | mesh.edge_flags(SEAM)
        write_attribute(data, SEAM, Attribute("EDGE", "BOOLEAN", seams))
    if data.uv_layers and data.uv_layers.active is None:
        data.uv_layers.active_index = 0
    data.update_tag()
