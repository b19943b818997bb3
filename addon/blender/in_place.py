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
import numpy as np

from ..kernels.arrays import Array, group_means
from ..kernels.color import ALPHA, COLOR_KINDS, FLOAT, to_linear, to_srgb
from ..kernels.mesh import NORMAL, SEAM, SHARP, Attribute
from ..stack.recipe import Recipe
from ..stack.source import Source
from .buffers import (
    active_names,
    read_attribute,
    read_derived,
    read_source,
    read_topology,
    remove_attribute,
    write_attribute,
)
from .hidden import KEPT, SHOWN, hidden, hide, tag_of, tags_on
from .in_place_bmesh import restore_in_edit_mode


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


def original_source(obj: Any, recipe: Recipe, one_shot: bool = False) -> Source:
    """An object's own mesh as it was before results were written into it.

    `one_shot` says that the recipe is one step, run once on all faces. Colors that it paints over
    are then left blank, since Blender takes as long to hand them over as all the rest.
    """
    mesh = obj.data
    originals = _originals(mesh)
    added = {name for name, original in originals.items() if original is None}
    active = active_names(mesh, obj, without=added)
    names = [read.name for read in recipe.reads(active)]
    blanks = _blank(mesh, recipe.steps[0].paints_over(active)) if one_shot else {}
    source = read_source(mesh, [name for name in names if name not in blanks], active)
    source.attributes.update(blanks)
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
    known = (name for name in source.names if name not in added)
    return replace(source, uv_maps=maps, names=(*known, *obj.vertex_groups.keys()))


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
            hide(mesh, KEPT + tag_of(name), original)
        write_attribute(mesh, name, result)
        hide(mesh, SHOWN + tag_of(name), read_attribute(mesh, name) or result)
    mesh.update_tag()


def restore(mesh: bpy.types.Mesh) -> None:
    """Give a mesh its originals back, if it holds results."""
    if mesh.is_editmode:
        restore_in_edit_mode(mesh)
    elif tags_on(mesh):
        write(mesh, {})


def forget(mesh: bpy.types.Mesh) -> None:
    """Drop the originals, which makes the results the mesh's own."""
    for name in mesh.attributes.keys():
        if name.startswith((KEPT, SHOWN)):
            remove_attribute(mesh, name)


def _blank(mesh: Any, name: str) -> dict[str, Attribute]:
    """Not on points, where a loose vertex may keep its color."""
    found = mesh.color_attributes.get(name)
    if not (found and found.domain == "CORNER"):
        return {}
    zeros = np.broadcast_to(np.float32(0), (len(found.data), 4))
    return {name: Attribute(found.domain, found.data_type, zeros)}


def _originals(mesh: bpy.types.Mesh) -> dict[str, Attribute | None]:
    """What each overwritten attribute held; None for one that did not exist."""
    found: dict[str, Attribute | None] = {}
    for tag in tags_on(mesh):
        shown, kept = hidden(mesh, SHOWN + tag), hidden(mesh, KEPT + tag)
        assert shown is not None
        if (name := _owner(mesh, tag, shown)) is None:
            continue
        now = read_attribute(mesh, name) or shown._replace(values=np.zeros_like(shown.values))
        if now[:2] != shown[:2] and not (now.kind in COLOR_KINDS and shown.kind in COLOR_KINDS):
            continue  # It is another attribute by now.
        blank = now._replace(values=np.full_like(now.values, now.kind in COLOR_KINDS))
        before = _converted(mesh, kept, now) if kept else blank
        if now[:2] != shown[:2]:
            found[name] = before
        elif (untouched := _untouched(now, shown)).all():
            found[name] = kept
        else:
            values = np.where(untouched, before.values, now.values)
            found[name] = (
                kept if np.array_equal(values, before.values) else now._replace(values=values)
            )
    return found


def _untouched(now: Attribute, shown: Attribute) -> Array:
    """A UV moves as a whole, but a color's channels are painted one by one."""
    same = now.values == shown.values
    return same.all(axis=1, keepdims=True) if now.kind == "FLOAT2" else same


def _converted(mesh: bpy.types.Mesh, colors: Attribute, model: Attribute) -> Attribute:
    """On the domain and of the kind of another, as Convert Color Attribute would make them."""
    values = colors.values
    if colors.kind != model.kind:
        values = np.c_[
            (to_linear if model.kind == FLOAT else to_srgb)(values[:, :ALPHA]), values[:, ALPHA]
        ]
    if colors.domain != model.domain:
        vertex = read_topology(mesh).corner_vertex
        values = (
            values[vertex]
            if colors.domain == "POINT"
            else group_means(vertex, values.T, len(model.values)).T
        )
    return model._replace(values=values.astype(model.values.dtype))


def _owner(mesh: bpy.types.Mesh, tag: str, shown: Attribute) -> str | None:
    """The attribute that a tag stands for. A renamed one is known by most of its values."""
    named = (name for name in (SEAM, SHARP, *mesh.attributes.keys()) if tag_of(name) == tag)
    renamed = (
        name
        for name in (*mesh.uv_layers.keys(), *mesh.color_attributes.keys())
        if SHOWN + tag_of(name) not in mesh.attributes
        and (now := read_attribute(mesh, name))
        and now[:2] == shown[:2]
        and _untouched(now, shown).all(axis=1).mean() > 0.5
    )
    return next(named, None) or next(renamed, None)


def _put(mesh: bpy.types.Mesh, name: str, attribute: Attribute | None) -> None:
    if attribute:
        write_attribute(mesh, name, attribute)
    else:
        remove_attribute(mesh, name)
