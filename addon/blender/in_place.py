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
from ..kernels.color import COLOR_KINDS
from ..kernels.mesh import NORMAL, SEAM, SHARP, Attribute
from ..stack.recipe import Recipe
from ..stack.source import Source
from .buffers import (
    active_names,
    read_attribute,
    read_derived,
    read_source,
    remove_attribute,
    write_attribute,
)

_KEPT, _SHOWN = ".texel_stack.kept.", ".texel_stack.shown."
_EDGE_KINDS = ("bool", "int", "float")
_ALPHA = "+"  # ends the name of a color's fourth channel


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


def misfit(obj: Any, recipe: Recipe) -> str:
    """An attribute that a step would turn into a UV map, which could not be undone."""
    mesh = obj.data
    names = (name for name, domain in recipe.reads(active_names(mesh, obj)) if domain == "CORNER")
    return next(
        (name for name in names if name in mesh.attributes and name not in mesh.uv_layers), ""
    )


def original_source(obj: Any, recipe: Recipe) -> Source:
    """An object's own mesh as it was before results were written into it."""
    mesh = obj.data
    originals = _originals(mesh)
    added = {name for name, original in originals.items() if original is None}
    active = active_names(mesh, obj, without=added)
    names = [read.name for read in recipe.reads(active)]
    source = read_source(mesh, names, active)
    for name in originals.keys() & {SEAM, SHARP, *names}:
        source.attributes.pop(name, None)
        if original := originals[name]:
            source.attributes[name] = original
    for name in set(names) - source.attributes.keys():
        if (name == NORMAL or name in obj.vertex_groups) and (derived := read_derived(obj, name)):
            source.attributes[name] = derived
    if mesh.shape_keys:  # A script can move the basis without moving the vertices.
        basis = np.empty_like(source.position)
        mesh.shape_keys.reference_key.points.foreach_get("co", basis.ravel())
        source = replace(source, position=basis)
    maps = tuple(name for name in source.uv_maps if name not in added)
    return replace(source, uv_maps=maps, names=(*source.names, *obj.vertex_groups.keys()))


def write(mesh: bpy.types.Mesh, results: Mapping[str, Attribute]) -> None:
    """Put results into a mesh, in place of any earlier ones."""
    before = _originals(mesh)
    forget(mesh)
    for name, original in before.items():
        if name not in results:
            _put(mesh, name, original)
    for name, result in results.items():
        original = before[name] if name in before else read_attribute(mesh, name)
        if original is None and name in (SEAM, SHARP):  # Blender drops flags that no edge has.
            original = result._replace(values=np.zeros_like(result.values))
        if original:
            _hide(mesh, _KEPT + _tag(name), original)
        write_attribute(mesh, name, result)
        _hide(mesh, _SHOWN + _tag(name), read_attribute(mesh, name) or result)
    mesh.update_tag()


def restore(mesh: bpy.types.Mesh) -> None:
    """Give a mesh its originals back, if it holds results."""
    if mesh.is_editmode:
        _restore_in_edit_mode(mesh)
    elif _tags(mesh):
        write(mesh, {})


def forget(mesh: bpy.types.Mesh) -> None:
    """Drop the originals, which makes the results the mesh's own."""
    for name in mesh.attributes.keys():
        if name.startswith((_KEPT, _SHOWN)):
            remove_attribute(mesh, name)


def _originals(mesh: bpy.types.Mesh) -> dict[str, Attribute | None]:
    """What each overwritten attribute held; None for one that did not exist."""
    found: dict[str, Attribute | None] = {}
    for tag in _tags(mesh):
        shown, kept = _hidden(mesh, _SHOWN + tag), _hidden(mesh, _KEPT + tag)
        assert shown is not None
        if (name := _owner(mesh, tag, shown)) is None:
            continue
        now = read_attribute(mesh, name) or shown._replace(values=np.zeros_like(shown.values))
        if now.domain != shown.domain:  # The user converted it, and so made it their own.
            continue
        untouched = _untouched(now, shown)
        if kept is None:
            found[name] = None if untouched.all() else now
        elif untouched.all():
            found[name] = now._replace(domain=kept.domain, values=_like(kept, now))
        else:
            values = _like(kept, now)
            if kept.domain != now.domain and (vertex := read_attribute(mesh, ".corner_vert")):
                values = values[vertex.values]
            found[name] = now._replace(values=np.where(untouched, values, now.values))
    return found


def _untouched(now: Attribute, shown: Attribute) -> Array:
    """A UV moves as a whole, but a color's channels are painted one by one."""
    same = now.values == _like(shown, now)
    return same.all(axis=1, keepdims=True) if now.kind == "FLOAT2" else same


def _restore_in_edit_mode(mesh: bpy.types.Mesh) -> None:
    """BMesh has no buffers, so this loops. It runs once, on entering the mode."""
    editable: Any = bmesh.from_edit_mesh(mesh)
    domains = (editable.verts, editable.edges, editable.loops)
    stores = [
        getattr(each.layers, kind) for each in domains for kind in ("float_vector", *_EDGE_KINDS)
    ]
    hidden = [
        (store, name)
        for store in stores
        for name in store.keys()
        if name.startswith((_KEPT, _SHOWN))
    ]
    if not hidden:
        return
    names = {name for _, name in hidden}
    for domain, kind in (
        ("loops", "uv"),
        *((each, kind) for each in ("verts", "loops") for kind in ("color", "float_color")),
    ):
        for name in getattr(getattr(editable, domain).layers, kind).keys():
            if _SHOWN + _tag(name) in names:
                _restore_layer(editable, domain, kind, name)
    _restore_edges(editable)
    for store, name in hidden:
        if name in store:
            store.remove(store[name])
    bmesh.update_edit_mesh(mesh)


def _restore_layer(editable: Any, domain: str, kind: str, name: str) -> None:
    layers, kept, shown = getattr(editable, domain).layers, _KEPT + _tag(name), _SHOWN + _tag(name)
    store = getattr(layers, kind)
    if kept not in layers.float_vector:
        store.remove(store[name])
        if kept not in editable.verts.layers.float_vector:
            return
        # The step made a corner attribute of one on points.
        domain, layers, shown = "verts", editable.verts.layers, ""
        store = getattr(layers, kind)
        store.new(name)
    elements = (
        editable.verts
        if domain == "verts"
        else [each for face in editable.faces for each in face.loops]
    )
    layer, old, new = store[name], layers.float_vector[kept], layers.float_vector.get(shown)
    for each in elements:
        if kind != "uv":
            each[layer] = (*each[old], each[layers.float[kept + _ALPHA]])
        elif each[layer].uv[:] == each[new][:2]:
            each[layer].uv = each[old][:2]
    if kind != "uv":
        layers.float_vector.remove(old)


def _restore_edges(editable: Any) -> None:
    for name, flag, inverted in ((SEAM, "seam", False), (SHARP, "smooth", True)):
        if (kept := editable.edges.layers.bool.get(_KEPT + _tag(name))) is not None:
            for edge in editable.edges:
                setattr(edge, flag, edge[kept] != inverted)
    for store in (getattr(editable.edges.layers, kind) for kind in _EDGE_KINDS):
        for name in [name for name in store.keys() if _SHOWN + _tag(name) in store]:
            if (kept := store.get(_KEPT + _tag(name))) is None:
                store.remove(store[name])
                continue
            for edge in editable.edges:
                edge[store[name]] = edge[kept]


def _tag(name: str) -> str:
    return digest(name)[:12]


def _tags(mesh: bpy.types.Mesh) -> list[str]:
    names = mesh.attributes.keys()
    return [
        name.removeprefix(_SHOWN)
        for name in names
        if name.startswith(_SHOWN) and name[-1] != _ALPHA
    ]


def _owner(mesh: bpy.types.Mesh, tag: str, shown: Attribute) -> str | None:
    """The attribute that a tag stands for. A renamed one is known by most of its values."""
    is_color = shown.values.shape[1:] == (4,)
    known = (mesh.color_attributes if is_color else mesh.uv_layers).keys()
    named = (name for name in (SEAM, SHARP, *mesh.attributes.keys()) if _tag(name) == tag)
    renamed = (
        name
        for name in known
        if _SHOWN + _tag(name) not in mesh.attributes
        and (now := read_attribute(mesh, name))
        and now.domain == shown.domain != "EDGE"
        and _untouched(now, shown).all(axis=1).mean() > 0.5
    )
    return next(named, None) or next(renamed, None)


def _hide(mesh: bpy.types.Mesh, name: str, attribute: Attribute) -> None:
    """As 3D vectors, copies count neither as UV maps nor as colors, so no exporter takes them."""
    domain, kind, values = attribute
    if kind in COLOR_KINDS:
        write_attribute(mesh, name + _ALPHA, Attribute(domain, "FLOAT", values[:, 3]))
    if values.ndim > 1:
        attribute = Attribute(domain, "FLOAT_VECTOR", np.pad(values, ((0, 0), (0, 1)))[:, :3])
    write_attribute(mesh, name, attribute)


def _hidden(mesh: bpy.types.Mesh, name: str) -> Attribute | None:
    found, alpha = read_attribute(mesh, name), read_attribute(mesh, name + _ALPHA)
    return found._replace(values=np.c_[found.values, alpha.values]) if found and alpha else found


def _like(hidden: Attribute, model: Attribute) -> Array:
    return hidden.values[:, :2] if model.kind == "FLOAT2" else hidden.values


def _put(mesh: bpy.types.Mesh, name: str, attribute: Attribute | None) -> None:
    if attribute:
        write_attribute(mesh, name, attribute)
    else:
        remove_attribute(mesh, name)
