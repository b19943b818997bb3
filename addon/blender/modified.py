"""Reading what an object's modifiers make, and finding the way back to its own mesh."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from typing import Any

import bpy
import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask, marked
from ..kernels.mesh import Attribute, Mesh
from ..kernels.outside import TEXTURES, Found
from ..stack.checks import promise_of
from ..stack.measure import Measured
from ..steps.reading import is_sane
from ..steps.step import Step
from ..steps.texel_density import TexelDensity
from . import context
from .buffers import (
    active_names,
    linear_of,
    material_names,
    read_attribute,
    read_source,
    remove_attribute,
    write_attribute,
)
from .properties import has_stack, read_recipe
from .selection import selected_faces
from .textures import texture_sizes

_NUMBER = "texel_stack.element"


@contextmanager
def modified_mesh(obj: Any, depsgraph: Any = None) -> Iterator[Any]:
    """What an object shows, for a moment. Raises TexelStackError if that has no faces."""
    evaluated = obj.evaluated_get(depsgraph or bpy.context.evaluated_depsgraph_get())
    plain = obj.type == "MESH" and obj.mode != "EDIT" and not (obj.modifiers or obj.data.shape_keys)
    try:
        mesh = obj.data if plain else evaluated.to_mesh()
        if mesh is None or not mesh.polygons:
            raise TexelStackError("It has no faces")
        yield mesh
    finally:
        evaluated.to_mesh_clear()


def as_arrays(obj: Any, data: Any, names: list[str], textures: bool = False) -> Mesh:
    """A mesh that an object has or makes, with some attributes and perhaps its textures' sizes."""
    materials = material_names(obj, data)
    outside = {TEXTURES: Found("", texture_sizes(materials))} if textures else {}
    source = read_source(data, names, active_names(data, obj))
    mesh = source.placed(linear_of(obj, context.scene()), materials, outside, keyed=False)
    if not (is_sane(source.position) and is_sane(mesh.linear)):
        raise TexelStackError("Some vertex positions are NaN or infinite")
    return mesh


def read_for(obj: Any, data: Any, step: Step, selection: bool | None = None) -> Mesh:
    """The same with what a step reads. `selection` is None for all faces, or true in a UV
    Editor."""
    names = [read.name for read in step.reads(active_names(data, obj))]
    mesh = as_arrays(obj, data, names, TEXTURES in step.wants())
    return mesh if selection is None else replace(mesh, selection=selected_faces(data, selection))


def measured(
    obj: Any,
    how: TexelDensity,
    selection: bool | None = None,
    whole_islands: bool = False,
    from_stack: bool = False,
) -> Measured:
    """Of what an object's modifiers make."""
    with modified_mesh(obj) as data:
        mesh = read_for(obj, data, how, selection)
    how = as_its_stack(obj, mesh, how) if from_stack else how
    return Measured.of(with_islands(how, mesh) if whole_islands else mesh, how)


def as_its_stack(obj: Any, mesh: Mesh, how: TexelDensity) -> TexelDensity:
    """With the texture size of the object's stack, if it has one, and its density if it sets
    one."""
    if not has_stack(obj):
        return how
    promise = promise_of(mesh, read_recipe(obj), how.map_name(mesh))
    return replace(how, texture_size=promise.size, density=promise.density or how.density)


def with_islands(how: TexelDensity, mesh: Mesh) -> Mesh:
    """The mesh with the whole island of each selected face selected."""
    if mesh.selection is None:
        return mesh
    return replace(
        mesh, selection=Measured.of(replace(mesh, selection=None), how).with_islands(mesh.selection)
    )


@contextmanager
def tracing(objects: list[Any], domain: str) -> Iterator[Callable[..., Mask]]:
    """Gives `trace(obj, choose)`: the faces or edges of an object's own mesh that those come from
    which `choose` picks of what the modifiers make.

    The objects must be in Object Mode. All are evaluated in one update.
    """

    def count(data: Any) -> int:
        return len(data.polygons if domain == "FACE" else data.edges)

    def trace(obj: Any, choose: Callable[[Any], Mask]) -> Mask:
        with modified_mesh(obj, depsgraph) as mesh:
            picked, numbers = choose(mesh), read_attribute(mesh, _NUMBER)
        if obj not in modified:
            return picked
        if numbers is None or numbers.domain != domain:
            raise TexelStackError(
                f"Its {domain.lower()}s are all made by modifiers. Apply them first"
            )
        own = numbers.values[picked] - first.get(obj.data, 0)
        return marked(own[(own >= 0) & (own < count(obj.data))], count(obj.data))

    modified = {obj for obj in objects if any(each.show_viewport for each in obj.modifiers)}
    numbered = list({obj.data for obj in modified if count(obj.data) and obj.data.is_editable})
    # Each mesh has numbers of its own, since a Boolean or a node can bring in another's.
    first = dict(zip(numbered, accumulate(map(count, numbered), initial=1), strict=False))
    try:
        for data in numbered:
            numbers = first[data] + np.arange(count(data))
            write_attribute(data, _NUMBER, Attribute(domain, "INT", numbers))
            data.update_tag()
        depsgraph = bpy.context.evaluated_depsgraph_get()
        yield trace
    finally:
        for data in numbered:
            remove_attribute(data, _NUMBER)
            data.update_tag()
