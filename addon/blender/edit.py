"""Running one step on meshes themselves, as Blender's own UV tools do."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..errors import TexelStackError
from ..kernels.mesh import SEAM, Attribute, Mesh
from ..stack.evaluate import run_step
from ..steps.step import Job, Step
from . import in_place
from .buffers import (
    active_uv_name,
    linear_of,
    material_names,
    read_attribute,
    read_source,
    write_attribute,
)
from .modes import object_mode


def edit_meshes(objects: list[Any], step: Step, selected_faces: bool) -> dict[Any, str]:
    """Edit each object's own mesh, and give the reason for each that was left alone.

    A mesh that several of the objects share is measured on the first of them.
    """
    failures: dict[Any, str] = {}
    owners = {obj.data: obj for obj in reversed(objects)}
    with object_mode():
        bpy.context.view_layer.update()
        meshes = {}
        for obj in owners.values():
            if obj.data.is_editable:
                meshes[obj] = _read(obj, step, selected_faces)
            else:
                failures[obj] = "Its mesh is linked from another file"
        if selected_faces and not any(np.any(mesh.selection) for mesh in meshes.values()):
            raise TexelStackError("Select the faces to work on")
        for obj, mesh in meshes.items():
            result, report = run_step(step, mesh, Job())
            if report.error:
                failures[obj] = report.error
            else:
                _write(obj.data, result)
    return failures


def _read(obj: Any, step: Step, selected_faces: bool) -> Mesh:
    data = obj.data
    in_place.restore(data)
    active_uv = active_uv_name(data)
    source = read_source(data, (read.name for read in step.reads(active_uv)), active_uv)
    mesh = source.placed(linear_of(obj, bpy.context.scene), material_names(obj, data))
    if not selected_faces:
        return mesh
    selected = read_attribute(data, ".select_poly")
    return replace(
        mesh, selection=selected.values if selected else np.zeros(len(data.polygons), bool)
    )


def _write(data: Any, mesh: Mesh) -> None:
    for name in mesh.written:
        write_attribute(data, name, mesh.attributes[name])
    if mesh.cuts and not mesh.cuts.used:
        # Outside a stack, marking them is how seams reach the next Unwrap.
        seams = mesh.cuts.edges | mesh.edge_flags(SEAM)
        write_attribute(data, SEAM, Attribute("EDGE", "BOOLEAN", seams))
    if data.uv_layers and data.uv_layers.active is None:
        data.uv_layers.active_index = 0
    data.update_tag()
