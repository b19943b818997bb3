"""Reading the carrier's input from an evaluated object."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..kernels.mesh import MATERIAL, SHARP, Attribute
from ..stack.recipe import Recipe
from ..stack.source import Source
from .buffers import POSITION, active_names, read_attribute, read_source
from .carrier_nodes import GUARDED, captured, private


class LostTapError(Exception):
    """A later modifier realized, removed or rebuilt the tap."""


def has_tap(geometry: Any, name: str) -> bool:
    """Whether an evaluated geometry set holds the named tap, or what is left of it."""
    mesh = geometry.mesh_base
    return _find(geometry, name) is not None or (mesh is not None and name in mesh.attributes)


def read_tap(
    evaluated: Any, geometry: Any, depsgraph: Any, recipe: Recipe, name: str
) -> Source | None:
    """The input in an evaluated object's geometry set, or None if the carrier saw no change."""
    tap = _find(geometry, name)
    if tap is None:
        if has_tap(geometry, name):
            raise LostTapError
        return None
    if tap.mesh_base is None or not tap.mesh_base.is_editmode:
        return _read(evaluated.original, tap.mesh_base, recipe, name)
    # A mesh derived in Edit Mode answers for the BMesh instead of itself. Only `to_mesh` undoes
    # that, and only this walk over the whole scene reaches an object to call it on.
    for instance in depsgraph.object_instances:
        if (
            instance.is_instance
            and instance.parent == evaluated
            and not any(instance.matrix_world[0][:3])
        ):
            try:
                mesh = instance.object.to_mesh()
                if name in mesh.attributes or not mesh.polygons:
                    return _read(evaluated.original, mesh, recipe, name)
            finally:
                instance.object.to_mesh_clear()
    raise LostTapError


def _read(obj: Any, mesh: Any, recipe: Recipe, tap: str) -> Source:
    active = active_names(mesh, obj)
    names = [read.name for read in recipe.reads(active)]
    source = read_source(mesh, names, active)
    if mesh is None:
        return source

    numbers = read_attribute(mesh, tap)
    corners = np.arange(len(source.topology.corner_vertex))
    if len(corners) and not (numbers and np.array_equal(numbers.values, corners)):
        raise LostTapError
    guarded = {name: read_attribute(mesh, private(name)) for name in GUARDED}
    for name in (SHARP, MATERIAL):
        source.attributes.pop(name, None)
        if (found := guarded[name]) and found.values.any():
            source.attributes[name] = found
    for name in set(names) - source.attributes.keys():
        if (found := read_attribute(mesh, captured(name))) and found.values[:, 1].any():
            source.attributes[name] = Attribute("POINT", "FLOAT", found.values[:, 0].copy())
    position = guarded[POSITION]
    return replace(
        source,
        position=position.values if position else source.position,
        names=(*source.names, *obj.vertex_groups.keys()),
    )


def _find(geometry: Any, name: str) -> Any:
    if geometry.name == name:
        return geometry
    nested = (each for each in geometry.instance_references() if isinstance(each, type(geometry)))
    return next((found for each in nested if (found := _find(each, name)) is not None), None)
