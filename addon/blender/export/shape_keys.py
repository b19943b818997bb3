"""Carrying shape keys over to the mesh that the modifiers make."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...errors import TexelStackError
from ...kernels.arrays import Floats
from ...kernels.mesh import Attribute
from .. import context
from ..buffers import POSITION, read_derived, read_positions, read_topology, write_attribute
from ..carrier_nodes import is_carrier
from .animation import copy_animation
from .scratch import Scratch


def has_keys(obj: Any) -> bool:
    """Whether an object is a mesh with more than a basis."""
    return (
        obj.type == "MESH" and bool(obj.data.shape_keys) and len(obj.data.shape_keys.key_blocks) > 1
    )


def copy_keys(obj: Any, holder: Any) -> None:
    """Give `holder`, whose mesh was made of the object's basis, the object's keys."""
    keys = obj.data.shape_keys
    basis, *others = keys.key_blocks
    holder.shape_key_add(name=basis.name, from_mix=False)
    with Scratch() as scratch:
        modified = _through_modifiers(obj, holder.data, scratch)
        for key in others:
            offset = _points(key) - _points(key.relative_key)
            # Engines know neither a key's vertex group nor keys relative to other keys.
            if mask := read_derived(obj, key.vertex_group):
                offset *= mask.values[:, None]
            made = holder.shape_key_add(name=key.name, from_mix=False)
            made.points.foreach_set("co", modified(_points(basis) + offset, key.name).ravel())
            made.slider_min, made.slider_max = -10, key.slider_max
            made.slider_min, made.value = key.slider_min, 0 if key.mute else key.value
    copy_animation(keys, holder.data.shape_keys)


def _points(key: Any) -> Floats:
    points = np.empty((len(key.points), 3), np.float32)
    key.points.foreach_get("co", points.ravel())
    return points


def _through_modifiers(obj: Any, rest: Any, scratch: Scratch) -> Callable[[Floats, str], Floats]:
    """What the modifiers make of other positions."""
    names = [each.name for each in obj.modifiers if each.show_viewport and not is_carrier(each)]
    if not names:
        return lambda points, _: points
    probe, expected = scratch.own(obj.copy()), read_topology(rest)
    probe.property_unset("texel_stack")
    keyless = scratch.own(bpy.data.meshes.new_from_object(obj))
    probe.data, probe.hide_viewport = keyless, False
    for each in filter(is_carrier, probe.modifiers):
        each.show_viewport = False
    context.scene().collection.objects.link(probe)

    def modified(points: Floats, key: str) -> Floats:
        write_attribute(probe.data, POSITION, Attribute("POINT", "FLOAT_VECTOR", points))
        probe.data.update_tag()
        mesh = probe.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
        if len(mesh.vertices) != len(rest.vertices) or not read_topology(mesh).connects_like(
            expected
        ):
            raise TexelStackError(
                f'"{obj.name}" would lose its shape keys: with "{key}", its modifiers '
                f"({', '.join(names)}) make other faces than with the basis"
            )
        return read_positions(mesh)

    return modified
