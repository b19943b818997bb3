"""Making a stack's result the mesh's own."""

from typing import Any

import bpy

from ..errors import TexelStackError
from . import carrier, context, in_place
from .buffers import read_attribute, read_topology, write_attribute
from .carrier_nodes import private
from .modes import evaluated, object_mode, overridden
from .upkeep import check_editable, remove_stack, result_of, state_of


def apply(obj: bpy.types.Object) -> None:
    """Write the result into the mesh and remove the stack.

    The result fits the mesh that the modifiers above the stack make, so they are applied too.
    Whatever can fail is done before the object is changed.
    """
    check_editable(obj)
    modifier = carrier.find(obj)
    if modifier is None:
        raise TexelStackError(f'"{obj.name}" has no stack to apply')
    with object_mode():
        if obj.type != "MESH":
            _convert(obj)
        elif obj.data.shape_keys:  # type: ignore[union-attr]
            _apply_beside_shape_keys(obj)
        else:
            _apply_with_modifiers(obj, modifier)


def _apply_with_modifiers(obj: Any, modifier: Any) -> None:
    place = obj.modifiers.find(modifier.name)
    above, below = obj.modifiers[:place], obj.modifiers[place + 1 :]
    hidden = [(each, "show_viewport", False) for each in below]
    with overridden(hidden), evaluated([obj]) as depsgraph:
        mesh = bpy.data.meshes.new_from_object(
            obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
    if mesh.uv_layers and mesh.uv_layers.active is None:
        mesh.uv_layers.active_index = 0
    old, name = obj.data, obj.data.name
    for key, value in old.items():
        mesh[key] = value
    obj.data = mesh
    for each in above:
        if each.show_viewport:
            obj.modifiers.remove(each)
    remove_stack(obj)
    if not old.users:
        bpy.data.meshes.remove(old)
    mesh.name = name


def _apply_beside_shape_keys(obj: Any) -> None:
    """Modifiers cannot be applied to shape keys, so the results alone go into the mesh."""
    with evaluated([obj]):
        state, seen = state_of(obj), result_of(obj).data
    if not state.in_place:
        own, wanted = read_topology(obj.data), read_topology(seen)
        if not own.connects_like(wanted):
            raise TexelStackError(
                f'"{obj.name}" has shape keys, and the modifiers above its stack change its faces. '
                "Move the stack above them, then apply it"
            )
        if obj.data.users - obj.data.use_fake_user > 1 or obj.data.library:
            obj.data = obj.data.copy()
        for number, name in enumerate(state.writes):
            write_attribute(obj.data, name, read_attribute(seen, private(number)))  # type: ignore[arg-type]
    in_place.forget(obj.data)
    remove_stack(obj)


def _convert(obj: Any) -> None:
    """Only Blender's Convert can make a mesh of a curve. It applies every modifier."""
    with evaluated([obj]):
        selection: dict[str, Any] = {"selected_objects": [obj], "selected_editable_objects": [obj]}
        base = [(each, each.select_get()) for each in context.view_layer().objects]
        for each, _ in base:
            each.select_set(each == obj)
        try:
            with bpy.context.temp_override(active_object=obj, object=obj, **selection):
                bpy.ops.object.convert(target="MESH")
        finally:
            for each, selected in base:
                each.select_set(selected)
    remove_stack(obj)
