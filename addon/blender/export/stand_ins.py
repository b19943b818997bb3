"""Making one object's stand-in, and putting it where the object is."""

from typing import Any

from ...errors import TexelStackError
from .animation import copy_animation, moves, targets_of
from .scratch import Scratch

COPIED_TYPES = ("ARMATURE", "CAMERA", "LIGHT")
_PLACEMENT = (
    "matrix_parent_inverse",
    "rotation_mode",
    "location",
    "rotation_euler",
    "rotation_quaternion",
    "rotation_axis_angle",
    "scale",
    "delta_location",
    "delta_rotation_euler",
    "delta_rotation_quaternion",
    "delta_scale",
)
_PARENT = "Texel Stack Parent"


def stand_in_for(obj: Any, holder: Any, scratch: Scratch) -> Any:
    """`holder` is an object with its finished mesh, if it has one."""
    if obj.type in COPIED_TYPES:
        copy = scratch.own(obj.copy())
        copy.hide_viewport = False
        return copy
    stand_in = holder or scratch.object(None)
    for each in obj.constraints:
        stand_in.constraints.copy(each)
    if len({each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object}) > 1:
        raise TexelStackError(
            f'"{obj.name}" is deformed by several armatures, and engines know only one'
        )
    if holder and obj.type == "MESH" and (rig := obj.find_armature()):
        modifier = stand_in.modifiers.new("Armature", "ARMATURE")
        modifier.object, modifier.show_viewport = rig, False  # Baking poses need not deform it.
    copy_animation(obj, stand_in)
    return stand_in


def place(stand_in: Any, obj: Any, parent: Any, world: dict[Any, Any]) -> None:
    """Under the stand-in of the object's parent, if that is in the same file."""
    if stray := stand_in.constraints.get(_PARENT):
        stand_in.constraints.remove(stray)
    stand_in.parent, stand_in.parent_type = parent, "OBJECT"
    for name in _PLACEMENT:
        setattr(stand_in, name, getattr(obj, name))
    if parent and obj.parent_type in ("OBJECT", "BONE", "ARMATURE") and obj.parent.type != "CURVE":
        stand_in.parent_type, stand_in.parent_bone = obj.parent_type, obj.parent_bone
    elif parent:  # It follows vertices or a path, which the parent's stand-in lacks.
        above = world[obj] @ obj.matrix_basis.inverted_safe()
        stand_in.matrix_parent_inverse = world[obj.parent].inverted_safe() @ above
    elif obj.parent and moves(stand_in):  # Its keys are in the space of a parent that stays behind.
        follow = stand_in.constraints.new("CHILD_OF")
        follow.name, follow.target, follow.subtarget = _PARENT, obj.parent, obj.parent_bone
        follow.inverse_matrix, follow.set_inverse_pending = obj.matrix_parent_inverse, False
    elif obj.parent or (stand_in.constraints and not moves(stand_in)):
        stand_in.constraints.clear()
        stand_in.matrix_world = world[obj]


def shift(objects: list[Any], offset: Any) -> None:
    """Move all the stand-ins of a file."""
    cast = set(objects)
    for obj in objects if offset.length else ():
        if any(target not in cast for target in targets_of(obj)):
            raise TexelStackError(
                f'"{obj.name}" follows an object that would stay behind. Switch Move to Origin off'
            )
        if obj.parent is None:
            obj.delta_location += offset
