"""Reading and setting which faces are selected, in the 3D View and in the UV Editor."""

from typing import Any

import bpy
import numpy as np

from ..kernels.arrays import Mask, marked
from ..kernels.cut.rules import edges_around
from ..kernels.mesh import Attribute
from .buffers import read_attribute, read_topology, remove_attribute, write_attribute

_SHARED_UV_SELECTION = bpy.app.version >= (5, 0)  # one for all maps


def chosen_objects(context: Any, types: tuple[str, ...] = ("MESH",)) -> list[Any]:
    """What a tool works on: the objects being edited, or else the selected ones."""
    objects = context.view_layer.objects
    if context.mode == "EDIT_MESH":
        return [obj for obj in objects if obj.type == "MESH" and obj.mode == "EDIT"]
    return [
        obj for obj in getattr(context, "selected_objects", objects.selected) if obj.type in types
    ]


def has_own_selection(context: Any) -> bool:
    """Whether the tool was called from a UV Editor whose selection is not the mesh's."""
    in_editor = context.area is not None and context.area.type == "IMAGE_EDITOR"
    return (
        in_editor
        and context.mode == "EDIT_MESH"
        and not context.scene.tool_settings.use_uv_select_sync
    )


def flags(mesh: Any, name: str, count: int) -> Mask:
    """One of Blender's flags, which it leaves out when no element has it."""
    found = read_attribute(mesh, name)
    return found.values if found else np.zeros(count, bool)


def selected_faces(mesh: Any, in_uv_editor: bool) -> Mask:
    """(faces,) of a mesh that is not in Edit Mode."""
    faces = flags(mesh, ".select_poly", len(mesh.polygons))
    if not (in_uv_editor and mesh.uv_layers and faces.any()):
        return faces
    corners = flags(mesh, _uv_flags(mesh)[0], len(mesh.loops))
    return faces & np.logical_and.reduceat(corners, read_topology(mesh).face_start[:-1])


def select_faces(mesh: Any, faces: Mask, in_uv_editor: bool) -> int:
    """Select just these faces, unless they are hidden, and count them."""
    topology = read_topology(mesh)
    faces = faces & ~flags(mesh, ".hide_poly", len(faces))
    if in_uv_editor and mesh.uv_layers:
        faces &= selected_faces(mesh, False)  # The editor shows no others.
        for name in _uv_flags(mesh):
            domain, values = (
                ("FACE", faces)
                if name.endswith("_face") and _SHARED_UV_SELECTION
                else ("CORNER", topology.corners_of(faces))
            )
            write_attribute(mesh, name, Attribute(domain, "BOOLEAN", values))
    else:
        vertices = marked(topology.corner_vertex[topology.corners_of(faces)], len(mesh.vertices))
        for name, domain, values in (
            ("vert", "POINT", vertices),
            ("edge", "EDGE", edges_around(topology, faces)),
            ("poly", "FACE", faces),
        ):
            write_attribute(mesh, ".select_" + name, Attribute(domain, "BOOLEAN", values))
        if _SHARED_UV_SELECTION and bpy.context.scene.tool_settings.use_uv_select_sync:  # type: ignore[union-attr]
            for name in _uv_flags(mesh):  # Without them, the UV Editor follows the mesh.
                remove_attribute(mesh, name)
    mesh.update_tag()
    return int(faces.sum())


def _uv_flags(mesh: Any) -> tuple[str, ...]:
    """The attributes that hold the UV selection, that of vertices first."""
    if _SHARED_UV_SELECTION:
        return ".uv_select_vert", ".uv_select_edge", ".uv_select_face"
    name = (mesh.uv_layers.active or mesh.uv_layers[0]).name
    return ".vs." + name, ".es." + name
