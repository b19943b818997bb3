"""The objects that an instancer shows: a collection, or copies on vertices, faces or particles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...errors import TexelStackError
from .. import context
from .meshes import GEOMETRY_TYPES


class Instance(NamedTuple):
    """One object, shown by another."""

    owner: Any
    source: Any
    matrix: Any  # in the world


def instances_of(objects: list[Any]) -> list[Instance]:
    """All that the evaluated objects show, their node instances apart."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    found = [each for obj in objects for each in _in_collection(obj, obj, obj.matrix_world)]
    scattering = {
        obj for obj in objects if obj.instance_type in ("VERTS", "FACES") or obj.particle_systems
    }
    each: Any
    for each in depsgraph.object_instances if scattering else ():
        if each.is_instance and (owner := each.parent.original) in scattering:
            source = each.object.original
            if source != owner and source.type in GEOMETRY_TYPES:
                found.append(Instance(owner, source, each.matrix_world.copy()))
    for owner, source, _ in found:
        if source.find_armature():
            raise TexelStackError(
                f'"{owner.name}" is an instance of the rigged "{source.name}", which would lose '
                "its rig. "
                "Make the instance real, or a library override"
            )
    return found


def _in_collection(owner: Any, obj: Any, matrix: Any) -> Iterator[Instance]:
    collection = obj.instance_collection if obj.instance_type == "COLLECTION" else None
    if collection is None:
        return
    depsgraph, offset = (
        context.view_layer().depsgraph,
        Matrix.Translation(-collection.instance_offset),
    )
    for member in dict.fromkeys(_enabled(collection)):
        placed = matrix @ offset @ member.evaluated_get(depsgraph).matrix_world
        if member.type != "ARMATURE":
            yield Instance(owner, member, placed)
        yield from _in_collection(owner, member, placed)


def _enabled(collection: Any) -> Iterator[Any]:
    yield from (obj for obj in collection.objects if not obj.hide_viewport)
    for child in collection.children:
        if not child.hide_viewport:
            yield from _enabled(child)
