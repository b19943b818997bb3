"""Making a stack's result the mesh's own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from ..errors import TexelStackError
from ..kernels.mesh import Attribute
from . import carrier, context, in_place
from .buffers import ensure_active, read_topology, write_attribute
from .modes import evaluated, object_mode, overridden
from .refresh import teammates
from .result import stored_results
from .upkeep import check_editable, remove_stack, result_of, state_of

Change = Callable[[], None]

# Applying one of these would lose a rig, a simulation or sculpted levels.
_PRECIOUS = {"ARMATURE", "CLOTH", "DYNAMIC_PAINT", "FLUID", "MULTIRES", "SOFT_BODY"}
_INERT = {"COLLISION", "PARTICLE_SYSTEM"}  # change no mesh, and so can stay


def apply(*chosen: bpy.types.Object) -> None:
    """Write each object's result into its mesh and remove its stack.

    The result fits the mesh that the modifiers above the stack make, so they are applied too.
    So are the other objects of a shared atlas, which would otherwise be packed anew over it.
    Whatever can fail is done before any object is changed.
    """
    for obj in chosen:
        if carrier.find(obj) is None:
            raise TexelStackError(f'"{obj.name}" has no stack to apply')
    objects = teammates(chosen, context.scene())
    for each in objects:
        check_editable(each)
    below = (modifier for each in objects if each.type == "MESH" for modifier in _around(each)[1])
    with object_mode():
        with (
            overridden((each, "show_viewport", False) for each in below),
            evaluated(objects) as depsgraph,
        ):
            changes = [
                change
                for each in objects
                if each.type == "MESH"
                for change in _prepared(each, depsgraph)
            ]
            _convert([each for each in objects if each.type != "MESH"])
        changes += [partial(remove_stack, each) for each in objects]
        try:
            _make(changes)
        finally:  # After Ctrl+C, half an atlas would be packed anew over the other half.
            _make(changes)


def _make(changes: list[Change]) -> None:
    """Each leaves the list when it is done."""
    while changes:
        changes[0]()
        del changes[0]


def _around(obj: Any) -> tuple[list[Any], list[Any]]:
    """The enabled modifiers above the stack, and all those below it."""
    place = obj.modifiers.find(carrier.find(obj).name)
    above = [each for each in obj.modifiers[:place] if each.show_viewport]
    return above, obj.modifiers[place + 1 :]


def _prepared(obj: Any, depsgraph: Any) -> list[Change]:
    """The changes to make to a mesh object. None can fail, and each can be made twice."""
    state, above = state_of(obj), [each for each in _around(obj)[0] if each.type not in _INERT]
    if state.in_place:
        return [partial(in_place.forget, obj.data)]
    precious = [f'the modifier "{each.name}"' for each in above if each.type in _PRECIOUS]
    precious += ["its shape keys"] if obj.data.shape_keys else []
    if not precious:
        mesh = bpy.data.meshes.new_from_object(
            obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        for key, value in obj.data.items():
            mesh[key] = value
        ensure_active(mesh)
        return [
            partial(_replace_mesh, obj, mesh, [each.name for each in above]),
            partial(_take_over, mesh, obj.data.name),
        ]
    seen = result_of(obj).data
    if not read_topology(obj.data).connects_like(read_topology(seen)):
        raise TexelStackError(
            f'The modifiers above the stack change the faces of "{obj.name}", and applying them '
            f"would lose {precious[0]}. Move the stack above them, then apply it"
        )
    return [partial(_write_results, obj, stored_results(result_of(obj), state))]


def _replace_mesh(obj: Any, mesh: Any, applied: list[str]) -> None:
    obj.data = mesh
    for each in [each for each in obj.modifiers if each.name in applied]:
        obj.modifiers.remove(each)


def _take_over(mesh: Any, name: str) -> None:
    """The old mesh's name, if nothing else uses that one."""
    old = bpy.data.meshes.get((name, None))
    if old and not old.users:
        bpy.data.meshes.remove(old)
    mesh.name = name


def _write_results(obj: Any, results: dict[str, Attribute]) -> None:
    _own_data(obj)
    for name, attribute in results.items():
        write_attribute(obj.data, name, attribute)
    obj.data.update_tag()


def _own_data(obj: Any) -> None:
    if obj.data.users - obj.data.use_fake_user > 1 or obj.data.library:
        obj.data = obj.data.copy()


def _convert(objects: list[Any]) -> None:
    """Only Blender's Convert can make meshes of curves. It applies every modifier."""
    if not objects:
        return
    for obj in objects:
        _own_data(obj)
    selected = {each: each.select_get() for each in context.view_layer().objects}
    override: dict[str, Any] = {"active_object": objects[0], "selected_editable_objects": objects}
    try:
        for each in selected:
            each.select_set(each in objects)
        with bpy.context.temp_override(**override):
            bpy.ops.object.convert(target="MESH")
    finally:
        for each, was in selected.items():
            each.select_set(was)
    if hidden := [obj.name for obj in objects if obj.type != "MESH"]:
        raise TexelStackError(f'Blender cannot make a mesh of "{hidden[0]}" while it is hidden')
