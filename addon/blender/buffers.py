"""Copying meshes to and from arrays.

`foreach_get` and `foreach_set` copy raw memory only for attributes, and only with the exact
dtype. Any other way in is tens to hundreds of times slower.
"""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..kernels.arrays import Array, Floats
from ..kernels.color import COLOR_KINDS
from ..kernels.mesh import FACE_SETS, MATERIAL, NORMAL, SEAM, SHARP, Active, Attribute
from ..kernels.topology import Topology
from ..stack.source import Source

POSITION = "position"
COLOR_ROLES = ("active_color_name", "default_color_name")
_PIN_PREFIX = ".pn."


class _Format(NamedTuple):
    field: str
    dtype: type
    width: int


_FORMATS = {
    "BOOLEAN": _Format("value", np.bool_, 1),
    "INT8": _Format("value", np.int8, 1),
    "INT": _Format("value", np.int32, 1),
    "INT32_2D": _Format("value", np.int32, 2),
    "FLOAT": _Format("value", np.float32, 1),
    "FLOAT2": _Format("vector", np.float32, 2),
    "FLOAT_VECTOR": _Format("vector", np.float32, 3),
    "FLOAT_COLOR": _Format("color", np.float32, 4),
    "BYTE_COLOR": _Format("color_srgb", np.float32, 4),
    "QUATERNION": _Format("value", np.float32, 4),
    "FLOAT4X4": _Format("value", np.float32, 16),
}


def linear_of(obj: bpy.types.Object, scene: bpy.types.Scene) -> Floats:
    """The 3x3 matrix from an object's space to world space in meters."""
    return np.array(obj.matrix_world.to_3x3()) * scene.unit_settings.scale_length


def location_of(obj: bpy.types.Object, scene: bpy.types.Scene) -> Floats:
    """Where an object stands, in meters."""
    return np.array(obj.matrix_world.translation) * scene.unit_settings.scale_length


def material_names(obj: bpy.types.Object, mesh: bpy.types.Mesh | None) -> tuple[str, ...]:
    """The material in each of a mesh's slots, as the object shows it."""
    materials = dict(enumerate(mesh.materials if mesh else ()))
    for index, slot in enumerate(obj.material_slots):
        if slot.link == "OBJECT":
            materials[index] = slot.material
    slots = (materials.get(index) for index in range(max(materials, default=-1) + 1))
    return tuple(material.name if material else "" for material in slots)


def active_names(mesh: Any, obj: Any, without: Container[str] = ()) -> Active:
    """The UV map and the colors that steps use by default, on a mesh that an object has or makes.

    Nodes may leave none active, and Join Geometry takes over another mesh's, so the object's win.
    """
    if mesh is None:
        return Active()
    meshes = [obj.data, mesh] if obj.type == "MESH" else [mesh]
    maps, colors = mesh.uv_layers.keys(), mesh.color_attributes.keys()
    active_maps = [each.uv_layers.active.name for each in meshes if each.uv_layers.active]
    active_colors = [
        getattr(each.color_attributes, role) for each in meshes for role in COLOR_ROLES
    ]
    return Active(
        *(
            next(
                (name for name in (*liked, *known) if name in known and name not in without),
                default,
            )
            for liked, known, default in zip(
                (active_maps, active_colors), (maps, colors), Active(), strict=True
            )
        )
    )


def read_source(mesh: bpy.types.Mesh | None, names: Iterable[str], active: Active) -> Source:
    """A mesh with the named attributes, and those that steps always read."""
    if mesh is None:
        none = np.zeros(0, np.int32)
        topology = Topology(
            none, none, np.zeros(1, np.int32), none.reshape(0, 2), none.reshape(0, 3)
        )
        return Source(topology, np.zeros((0, 3), np.float32), {}, {}, active)
    attributes, pins = {}, {}
    for name in (SEAM, SHARP, MATERIAL, *names):
        # Nodes cannot watch Blender's hidden attributes, so steps get only one, which only
        # sculpting changes.
        if (name == FACE_SETS or not name.startswith(".")) and (
            found := read_attribute(mesh, name)
        ):
            attributes[name] = found
        if (pinned := read_attribute(mesh, _PIN_PREFIX + name)) and pinned.values.any():
            pins[name] = pinned.values
    position = read_positions(mesh)
    known = tuple(
        name for name in mesh.attributes.keys() if not name.startswith((".", "texel_stack"))
    )
    return Source(
        read_topology(mesh), position, attributes, pins, active, tuple(mesh.uv_layers.keys()), known
    )


def read_derived(obj: Any, name: str) -> Attribute | None:
    """The normals or a vertex group of an object's own mesh. Behind a carrier, nodes get these."""
    mesh = obj.data
    if name == NORMAL:
        normals = np.empty((len(mesh.loops), 3), np.float32)
        mesh.corner_normals.foreach_get("vector", normals.ravel())
        return Attribute("CORNER", "FLOAT_VECTOR", normals)
    if (index := obj.vertex_groups.find(name)) < 0:
        return None
    weights = np.zeros(len(mesh.vertices), np.float32)
    for number, vertex in enumerate(mesh.vertices):  # Blender has no buffer for weights.
        for member in vertex.groups:
            if member.group == index:
                weights[number] = member.weight
    return Attribute("POINT", "FLOAT", weights)


def read_positions(mesh: bpy.types.Mesh) -> Floats:
    """(vertices, 3) in local space."""
    return _builtin(mesh, POSITION, "FLOAT_VECTOR")


def read_topology(mesh: bpy.types.Mesh) -> Topology:
    """A mesh's connections and its triangulation."""
    corner_vertex = _builtin(mesh, ".corner_vert", "INT")
    faces, corners = len(mesh.polygons), len(corner_vertex)
    if corners == 3 * faces:
        face_start = np.arange(0, corners + 1, 3, dtype=np.int32)
        triangles = np.arange(corners, dtype=np.int32)
    else:
        face_start = np.full(faces + 1, corners, np.int32)
        mesh.polygons.foreach_get("loop_start", face_start[:-1].view(np.uint32))
        triangles = np.empty(3 * len(mesh.loop_triangles), np.int32)
        mesh.loop_triangles.foreach_get("loops", triangles.view(np.uint32))
    corner_edge, edges = (
        _builtin(mesh, ".corner_edge", "INT"),
        _builtin(mesh, ".edge_verts", "INT32_2D"),
    )
    return Topology(corner_vertex, corner_edge, face_start, edges, triangles.reshape(-1, 3))


def read_attribute(mesh: bpy.types.Mesh, name: str) -> Attribute | None:
    """An attribute of numbers, or None if the mesh has none of that name."""
    found: Any = mesh.attributes.get(name)
    if found is None or found.data_type not in _FORMATS:
        return None
    field, dtype, width = _FORMATS[found.data_type]
    values: Array = np.empty(len(found.data) * width, dtype)
    found.data.foreach_get(field, values)
    values.flags.writeable = False
    return Attribute(
        found.domain, found.data_type, values if width == 1 else values.reshape(-1, width)
    )


def write_attribute(mesh: bpy.types.Mesh, name: str, attribute: Attribute) -> None:
    """Add an attribute, or replace the one of that name."""
    found: Any = mesh.attributes.get(name)
    if found is None or (found.domain, found.data_type) != attribute[:2]:
        colors: Any = mesh.color_attributes
        roles = [
            role for role in COLOR_ROLES if getattr(colors, role) not in set(colors.keys()) - {name}
        ]
        remove_attribute(mesh, name)
        found = mesh.attributes.new(name, attribute.kind, attribute.domain)  # type: ignore[arg-type]
        for role in roles if attribute.kind in COLOR_KINDS else ():
            setattr(colors, role, name)
    field, dtype, _ = _FORMATS[attribute.kind]
    found.data.foreach_set(field, np.ascontiguousarray(attribute.values, dtype).ravel())


def ensure_active(mesh: Any) -> None:
    """Make a UV map and a color attribute active, if the mesh has some and none is."""
    colors = mesh.color_attributes
    if mesh.uv_layers and mesh.uv_layers.active is None:
        mesh.uv_layers.active_index = 0
    for role in COLOR_ROLES if colors else ():
        if getattr(colors, role) not in colors:
            setattr(colors, role, colors.get(colors.default_color_name, colors[0]).name)


def remove_attribute(mesh: bpy.types.Mesh, name: str) -> None:
    """Remove an attribute if it is there."""
    if (found := mesh.attributes.get(name)) is not None:
        mesh.attributes.remove(found)


def write_source(mesh: bpy.types.Mesh, source: Source, same_topology: bool) -> set[str]:
    """Make a mesh hold `source`, and give the names of the attributes that it then has."""
    topology = source.topology
    attributes = {
        POSITION: Attribute("POINT", "FLOAT_VECTOR", source.position),
        **source.attributes,
    }
    attributes |= {
        _PIN_PREFIX + name: Attribute("CORNER", "BOOLEAN", pins)
        for name, pins in source.pins.items()
    }
    structure = {
        ".edge_verts": Attribute("EDGE", "INT32_2D", topology.edge_vertices),
        ".corner_vert": Attribute("CORNER", "INT", topology.corner_vertex),
        ".corner_edge": Attribute("CORNER", "INT", topology.corner_edge),
    }
    if not same_topology:
        mesh.clear_geometry()
        mesh.vertices.add(len(source.position))
        mesh.edges.add(len(topology.edge_vertices))
        mesh.loops.add(len(topology.corner_vertex))
        mesh.polygons.add(topology.face_count)
        mesh.polygons.foreach_set("loop_start", topology.face_start[:-1].view(np.uint32))
    for name, attribute in (attributes if same_topology else structure | attributes).items():
        if len(attribute.values):
            write_attribute(mesh, name, attribute)
    return {*structure, *attributes}


def _builtin(mesh: bpy.types.Mesh, name: str, kind: str) -> Array:
    """A mesh without elements on a domain lacks even the required attributes there."""
    found = read_attribute(mesh, name)
    _, dtype, width = _FORMATS[kind]
    return found.values if found else np.zeros((0, width) if width > 1 else 0, dtype)
