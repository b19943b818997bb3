"""Making the mesh that an object is exported with."""

from typing import Any

import bpy
import numpy as np

from ...kernels.arrays import digest
from ...kernels.color import FLOAT, engine_values
from ...kernels.mesh import INSTANCE, INSTANCE_ORIGIN, Attribute
from .. import context
from ..buffers import (
    active_names,
    ensure_active,
    read_attribute,
    read_topology,
    remove_attribute,
    write_attribute,
)
from ..carrier import OBJECT_TYPES
from ..carrier_nodes import realized
from ..nodes import Builder
from .scratch import Scratch

GEOMETRY_TYPES = (*OBJECT_TYPES, "META", "CURVES", "POINTCLOUD")


def finished_meshes(objects: list[Any], scratch: Scratch) -> dict[Any, Any]:
    """A copy of what each object's modifiers make, with node instances realized."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    sources = {
        obj: _realizer(obj, scratch) if _has_instances(obj, depsgraph) else obj for obj in objects
    }
    depsgraph, meshes = bpy.context.evaluated_depsgraph_get(), {}
    for obj, source in sources.items():
        try:
            mesh = meshes[obj] = scratch.own(
                bpy.data.meshes.new_from_object(source.evaluated_get(depsgraph))
            )
        except RuntimeError:  # A curve without faces, or all but the first of some metaballs
            continue
        for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
            if slot.link == "OBJECT":
                mesh.materials[index] = slot.material
        _order_maps(mesh, obj)
    return meshes


def for_engines(mesh: Any) -> None:
    """Make the colors hold the shader's numbers, so that no exporter converts them."""
    for name in mesh.color_attributes.keys():
        found = read_attribute(mesh, name)
        assert found is not None
        write_attribute(mesh, name, Attribute(found.domain, FLOAT, engine_values(found)))
    ensure_active(mesh)


def first_color(mesh: Any, obj: Any) -> None:
    """Make the object's active colors the ones that engines read."""
    name, colors = active_names(mesh, obj).color, mesh.color_attributes
    if colors:
        colors.active_color_name = colors.default_color_name = name


def content_key(mesh: Any) -> str:
    """Equal for meshes that can be one geometry in the file."""
    normals = np.empty(3 * len(mesh.loops), np.float32)
    mesh.corner_normals.foreach_get("vector", normals)
    names = [name for name in mesh.attributes.keys() if not name.startswith(".")]
    values = (part for name in names for part in (name, *(read_attribute(mesh, name) or ())))
    materials = [each and each.name_full for each in mesh.materials]
    return digest(read_topology(mesh).key, normals, materials, *values)


def _has_instances(obj: Any, depsgraph: Any) -> bool:
    if not any(each.type == "NODES" for each in obj.modifiers):
        return False
    return obj.type not in OBJECT_TYPES or bool(
        obj.evaluated_get(depsgraph).evaluated_geometry().instance_references()
    )


def _realizer(obj: Any, scratch: Scratch) -> Any:
    """An object that shows another's geometry as one mesh."""
    nodes = Builder(scratch.own(bpy.data.node_groups.new("Realize", "GeometryNodeTree")))
    geometry = nodes.node("ObjectInfo", {"Object": obj})["Geometry"]
    nodes.output("Geometry", "Geometry", realized(nodes, geometry, (INSTANCE, INSTANCE_ORIGIN))[1])
    realizer = scratch.object(scratch.own(bpy.data.meshes.new("Realized")))
    realizer.modifiers.new("Realize", "NODES").node_group = nodes.tree
    context.scene().collection.objects.link(realizer)
    return realizer


def _order_maps(mesh: Any, obj: Any) -> None:
    """Node modifiers can shuffle UV maps, whose order is that of an engine's channels."""
    found = mesh.uv_layers.keys()
    own = (
        [name for name in obj.data.uv_layers.keys() if name in found] if obj.type == "MESH" else []
    )
    wanted = list(dict.fromkeys(own + found))
    for name in wanted if wanted != found else ():
        if values := read_attribute(mesh, name):
            remove_attribute(mesh, name)
            write_attribute(mesh, name, values)
