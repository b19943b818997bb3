"""Keeping an object's carrier, result and steps consistent, before Blender evaluates it.

Blender calls Python once after evaluating, and then evaluates once more without a call. So
anything that changes what reaches the carrier must be done before the first pass.
"""

from typing import Any

import bpy

from ..errors import TexelStackError
from ..stack.recipe import Recipe
from . import carrier, context, in_place
from .assets import take_dropped
from .carrier_nodes import ARMED, is_carrier
from .hidden import tags_on
from .properties import declare_parameters, has_stack, is_editable, read_recipe, write_recipe
from .refresh import teammates_of
from .result import (
    State,
    discard,
    is_result,
    load_state,
    new_result,
    own_copy,
    save_state,
    switch_tap,
)


def check_editable(obj: bpy.types.Object) -> None:
    """Raise TexelStackError unless the object's stack can be changed."""
    if obj.type not in carrier.OBJECT_TYPES:
        raise TexelStackError(f'"{obj.name}" is not a mesh, curve, surface or text')
    if not is_editable(obj):
        raise TexelStackError(f'"{obj.name}" is linked from another file. Change its stack there')


def set_stack(obj: bpy.types.Object, recipe: Recipe) -> None:
    """Replace an object's stack, or give it one."""
    write_recipe(obj, recipe)
    steps_changed(obj)


def steps_changed(obj: bpy.types.Object) -> None:
    """Add the carrier if it is missing, and have the stack evaluated."""
    if has_stack(obj) and carrier.find(obj) is None:
        carrier.add(obj, read_recipe(obj))
    tend(obj, arm=True)
    obj.update_tag(refresh={"DATA"})


def result_of(obj: bpy.types.Object) -> Any:
    """An object's result, or None."""
    modifier = carrier.find(obj)
    return carrier.get_input(modifier, "Result") if modifier else None


def state_of(obj: bpy.types.Object) -> State:
    """How an object's last evaluation went."""
    result = result_of(obj)
    return load_state(result) if is_result(result) else State()


def tend(obj: Any, arm: bool) -> bool:
    """Repair what Blender's own operators do to a stack, and say whether the object has one.

    `arm` makes the carrier hand over its input even if it sees no change, since nodes cannot
    see pins or which UV map is active.
    """
    if dropped := take_dropped(obj):
        set_stack(obj, Recipe.from_data(dropped))
    modifier = carrier.find(obj)
    if modifier is None:
        if has_stack(obj):  # The user removed the modifier, or converted the object.
            remove_stack(obj)
        elif obj.type == "MESH" and obj.data.shape_keys:
            _drop_strays(obj.data)
        return False
    for copy in list(filter(is_carrier, obj.modifiers))[1:]:
        obj.modifiers.remove(copy)
    result = _own_result(modifier)
    state = load_state(result)
    if not has_stack(obj):  # Only the modifier was copied here.
        write_recipe(obj, Recipe.from_data(state.recipe))
    if obj.is_editable:
        declare_parameters(obj)
    if carrier.prepare(obj, modifier, read_recipe(obj)):
        state.shown, arm = "", True
        save_state(result, state)
    carrier.set_input(modifier, "Tap", state.tap)
    carrier.keep_last(obj, modifier)
    arm |= _choose_mode(obj, modifier, result, state)
    if arm and not state.in_place:
        switch_tap(result, ARMED)
    return True


def _drop_strays(mesh: Any) -> None:
    """Join brings another mesh's results, which belong to no stack here."""
    if mesh.is_editable and tags_on(mesh):
        users = (obj for obj in bpy.data.objects if obj.data == mesh)
        if not any(state_of(obj).in_place for obj in users):
            in_place.restore(mesh)


def _own_result(modifier: Any) -> Any:
    """Duplicating an object shares its result, and appending links the result into the scene."""
    result = carrier.get_input(modifier, "Result")
    if not is_result(result):
        result = new_result()
    elif result.users > 1:
        for collection in result.users_collection:
            collection.objects.unlink(result)
        if result.users > 1:
            result = own_copy(result)
    carrier.set_input(modifier, "Result", result)
    return result


def _choose_mode(obj: bpy.types.Object, modifier: Any, result: Any, state: State) -> bool:
    """Switch between showing results through the carrier and in the mesh. True on a switch."""
    mesh: Any = obj.data
    shown = modifier.show_viewport or modifier.show_render
    # An override opens with its library's switches, which are off for a mesh with shape keys.
    if obj.override_library and obj.type == "MESH" and mesh.shape_keys and not shown:
        state.in_place = True
    wanted = (shown or state.in_place) and in_place.suits(obj, modifier)
    if not wanted and obj.type == "MESH" and (state.in_place or mesh.is_editmode):
        in_place.restore(mesh)
    elif not wanted and obj.type == "MESH":
        _drop_strays(mesh)
    if wanted == state.in_place and not (wanted and shown):
        return False
    modifier.show_viewport = modifier.show_render = not wanted
    state.in_place, state.shown = wanted, ""
    save_state(result, state)
    if not wanted and mesh.users > 1:
        for other in bpy.data.objects:
            if other.data == mesh and other != obj:
                tend(other, arm=False)
    return True


def remove_stack(obj: bpy.types.Object) -> None:
    """Take an object's stack away, and all that it left behind."""
    mesh: Any = obj.data
    modifier = carrier.find(obj)
    if obj.type == "MESH" and modifier is None and mesh.shape_keys is None:
        in_place.forget(mesh)  # Convert to Mesh took the keys and the modifier, as it applies all.
    elif obj.type == "MESH":
        in_place.restore(mesh)
    if obj.type == "MESH" and mesh.is_editable and not mesh.color_attributes:
        mesh.color_attributes.active_color_name = ""  # It named the stack's.
    teams = read_recipe(obj).teams
    obj.property_unset("texel_stack")
    for mate in teammates_of(teams, context.scene()):
        steps_changed(mate)
    if modifier:
        result = carrier.get_input(modifier, "Result")
        unshared = is_result(result) and result.users == 1
        obj.modifiers.remove(modifier)
        if unshared:
            discard([result])
