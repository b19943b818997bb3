"""Results written into the mesh itself, for meshes with shape keys.

Any enabled modifier makes the stock FBX exporter drop shape keys. So on such a mesh the carrier
is switched off and its results go into the mesh. Hidden attributes keep the original values and
the written ones; where the mesh no longer holds the written value, somebody changed it, and
that change is the new original.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
import bmesh
import numpy as np

from ..kernels.arrays import Array, digest
from ..kernels.mesh import SHARP, Attribute
from ..stack.recipe import Recipe
from ..stack.source import Source
from .buffers import active_uv_name, read_attribute, read_source, remove_attribute, write_attribute

_KEPT, _SHOWN = ".texel_stack.kept.", ".texel_stack.shown."


def suits(obj: bpy.types.Object, carrier: Any) -> bool:
    """Whether an object's results belong in its mesh. In Edit Mode the user sees the originals."""
    mesh: Any = obj.data
    return (
        obj.type == "MESH"
        and mesh.shape_keys is not None
        and mesh.users - mesh.use_fake_user == 1
        and not mesh.is_editmode
        and all(each == carrier or each.type == "ARMATURE" for each in obj.modifiers)
    )


def misfit(mesh: Any, recipe: Recipe) -> str:
    """An attribute that a step would turn into a UV map, which could not be undone."""
    names = (name for name, domain in recipe.reads(active_uv_name(mesh)) if domain == "CORNER")
    return next(
        (name for name in names if name in mesh.attributes and name not in mesh.uv_layers), ""
    )


def original_source(mesh: Any, recipe: Recipe) -> Source:
    """A mesh as it was before results were written into it."""
    originals = _originals(mesh)
    active_uv = active_uv_name(mesh)
    if originals.get(active_uv, True) is None:
        active_uv = active_uv_name(None)
    source = read_source(mesh, [read.name for read in recipe.reads(active_uv)], active_uv)
    for name, original in originals.items():
        source.attributes.pop(name, None)
        if original:
            source.attributes[name] = original
    if mesh.shape_keys:  # A script can move the basis without moving the vertices.
        basis = np.empty_like(source.position)
        mesh.shape_keys.reference_key.points.foreach_get("co", basis.ravel())
        source = replace(source, position=basis)
    return replace(
        source, uv_maps=tuple(name for name in source.uv_maps if originals.get(name, True))
    )


def _originals(mesh: bpy.types.Mesh) -> dict[str, Attribute | None]:
    """What each overwritten attribute held; None for one that did not exist."""
    found: dict[str, Attribute | None] = {}
    for tag in _tags(mesh):
        shown, kept = read_attribute(mesh, _SHOWN + tag), read_attribute(mesh, _KEPT + tag)
        assert shown is not None
        name = _owner(mesh, tag, shown)
        if name is None:
            continue
        now = read_attribute(mesh, name) or shown._replace(values=np.zeros_like(shown.values))
        untouched = _hidden(now).values == shown.values
        if now.values.ndim > 1:
            untouched = untouched.all(axis=1, keepdims=True)
        if kept:
            found[name] = now._replace(values=np.where(untouched, _like(kept, now), now.values))
        else:
            found[name] = None if untouched.all() else now
    return found


def write(mesh: bpy.types.Mesh, results: Mapping[str, Attribute]) -> None:
    """Put results into a mesh, in place of any earlier ones."""
    before = _originals(mesh)
    forget(mesh)
    for name, original in before.items():
        if name not in results:
            _put(mesh, name, original)
    for name, result in results.items():
        original = before[name] if name in before else read_attribute(mesh, name)
        if original:
            write_attribute(mesh, _KEPT + _tag(name), _hidden(original))
        write_attribute(mesh, _SHOWN + _tag(name), _hidden(result))
        write_attribute(mesh, name, result)
    mesh.update_tag()


def restore(mesh: bpy.types.Mesh) -> None:
    """Give a mesh its originals back, if it holds results."""
    if mesh.is_editmode:
        _restore_in_edit_mode(mesh)
    elif _tags(mesh):
        write(mesh, {})


def forget(mesh: bpy.types.Mesh) -> None:
    """Drop the originals, which makes the results the mesh's own."""
    for tag in _tags(mesh):
        remove_attribute(mesh, _SHOWN + tag)
        remove_attribute(mesh, _KEPT + tag)


def _restore_in_edit_mode(mesh: bpy.types.Mesh) -> None:
    """BMesh has no buffers, so this loops. It runs once, on entering the mode."""
    editable: Any = bmesh.from_edit_mesh(mesh)
    maps, vectors, flags = (
        editable.loops.layers.uv,
        editable.loops.layers.float_vector,
        editable.edges.layers.bool,
    )
    changed = False
    for name in [name for name in maps.keys() if _SHOWN + _tag(name) in vectors]:  # noqa: SIM118
        uv, shown, kept = maps[name], vectors[_SHOWN + _tag(name)], vectors.get(_KEPT + _tag(name))
        corners = (corner for face in editable.faces for corner in face.loops)
        untouched = [corner for corner in corners if corner[uv].uv[:] == corner[shown][:2]]
        if kept is None:
            maps.remove(uv)
        else:
            for corner in untouched:
                corner[uv].uv = corner[kept][:2]
    if (kept := flags.get(_KEPT + _tag(SHARP))) is not None:
        for edge in editable.edges:
            edge.smooth &= not edge[kept]
    for layers in (vectors, flags):
        for name in layers.keys():  # noqa: SIM118
            if name.startswith((_KEPT, _SHOWN)):
                layers.remove(layers[name])
                changed = True
    if changed:
        bmesh.update_edit_mesh(mesh)


def _tag(name: str) -> str:
    return digest(name)[:12]


def _tags(mesh: bpy.types.Mesh) -> list[str]:
    names = mesh.attributes.keys()
    return [name.removeprefix(_SHOWN) for name in names if name.startswith(_SHOWN)]


def _owner(mesh: bpy.types.Mesh, tag: str, shown: Attribute) -> str | None:
    """The attribute that a tag stands for. A renamed UV map is known by most of its values."""
    maps = mesh.uv_layers.keys()
    named = (name for name in (SHARP, *maps) if _tag(name) == tag)
    renamed = (
        name
        for name in maps
        if shown.domain == "CORNER"
        and _SHOWN + _tag(name) not in mesh.attributes
        and (now := read_attribute(mesh, name))
        and (_hidden(now).values == shown.values).all(axis=1).mean() > 0.5
    )
    return next(named, None) or next(renamed, None)


def _hidden(attribute: Attribute) -> Attribute:
    """As a 3D vector, a copy of a UV map does not count as a UV map."""
    if attribute.kind != "FLOAT2":
        return attribute
    values = np.pad(attribute.values.astype(np.float32), ((0, 0), (0, 1)))
    return Attribute(attribute.domain, "FLOAT_VECTOR", values)


def _like(hidden: Attribute, model: Attribute) -> Array:
    return hidden.values[:, :2] if model.kind == "FLOAT2" else hidden.values


def _put(mesh: bpy.types.Mesh, name: str, attribute: Attribute | None) -> None:
    if attribute:
        write_attribute(mesh, name, attribute)
    else:
        remove_attribute(mesh, name)
