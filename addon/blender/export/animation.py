"""Giving stand-ins the animation of their originals."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

_POSED = ("objects", "shape_keys", "cameras", "lights")
_STRIP = (
    "action_slot",
    "action_frame_start",
    "action_frame_end",
    "scale",
    "repeat",
    "blend_type",
    "extrapolation",
    "blend_in",
    "blend_out",
    "use_reverse",
    "mute",
)


def copy_animation(source: Any, target: Any) -> None:
    """The action, the tracks and those drivers whose properties the target has too."""
    old = source.animation_data
    if old is None:
        return
    new = target.animation_data_create()
    if old.action:
        new.action, new.action_slot = old.action, old.action_slot
    for track in old.nla_tracks:
        copy = new.nla_tracks.new()
        copy.name, copy.mute = track.name, track.mute
        for strip in (each for each in track.strips if each.action):
            made = copy.strips.new(strip.name, int(strip.frame_start), strip.action)
            made.name = strip.name
            for name in _STRIP:
                setattr(made, name, getattr(strip, name))
    for driver in old.drivers:
        if not driver.data_path.startswith(("modifiers", "[")):
            new.drivers.from_existing(src_driver=driver)


def retarget(obj: Any, stand_ins: Mapping[Any, Any]) -> None:
    """Point an object's constraints, Armature modifiers and drivers at stand-ins.

    Each take plays one action alone, so a target that has an action stays the original. So does
    whatever else a driver reads than an armature, since other stand-ins lack their properties.
    """
    variables = (
        variable
        for block in _animated(obj)
        for curve in block.animation_data.drivers
        for variable in curve.driver.variables
    )
    pointers = [*_pointers(obj), *((each, "object") for each in obj.modifiers)]
    for owner, name in pointers + [(target, "id") for each in variables for target in each.targets]:
        found = getattr(owner, name)
        if found in stand_ins and (
            found.type == "ARMATURE" or not (name == "id" or found.animation_data)
        ):
            setattr(owner, name, stand_ins[found])


def targets_of(obj: Any) -> list[Any]:
    """The objects that its constraints, or those of its bones, follow."""
    return [target for owner, name in _pointers(obj) if (target := getattr(owner, name))]


def moves(obj: Any) -> bool:
    """Whether an object, its bones or its shape keys may change over time."""
    datas = (each.animation_data for each in _animated(obj))
    return is_led(obj) or any(each.action or each.nla_tracks or each.drivers for each in datas)


def is_led(obj: Any) -> bool:
    """Whether a constraint makes it follow another object that is animated."""
    for target in targets_of(obj):
        while target and target != obj:
            if target.animation_data:
                return True
            target = target.parent
    return False


def add_takes(objects: list[Any]) -> bool:
    """If there are rigs with actions, or NLA tracks, give every action a strip, and say so.

    The FBX exporter's All Actions would play any object's action on every other.
    """
    loose = {obj: _bone_actions(obj) for obj in objects if obj.type == "ARMATURE"}
    if not any(loose.values()) and not any(_strips(obj) for obj in objects):
        return False
    for obj in objects:
        data, actions = obj.animation_data, loose.get(obj, {})
        if data and data.action:
            actions = actions | {data.action: data.action_slot}
        for action in sorted(
            actions.keys() - {each.action for each in _strips(obj)}, key=lambda each: each.name
        ):
            strip = (
                obj.animation_data_create()
                .nla_tracks.new()
                .strips.new(action.name, int(action.frame_range[0]), action)
            )
            strip.name, strip.action_slot = action.name, actions[action]
    return True


def _strips(obj: Any) -> list[Any]:
    tracks = obj.animation_data.nla_tracks if obj.animation_data else ()
    return [strip for track in tracks if not track.mute for strip in track.strips if not strip.mute]


def _bone_actions(rig: Any) -> dict[Any, Any]:
    """The actions that pose the rig's bones, each with its slot: its own, and those that fit it."""
    own, found = (
        {f'pose.bones["{bpy.utils.escape_identifier(bone.name)}"]' for bone in rig.data.bones},
        dict[Any, Any](),
    )
    for action in bpy.data.actions:
        for slot in action.slots:
            bag = action_get_channelbag_for_slot(action, slot)
            paths = {curve.data_path for curve in bag.fcurves} if bag else set()
            bones = {
                path.partition('"]')[0] + '"]' for path in paths if path.startswith("pose.bones")
            }
            if bones and (
                bones <= own or (rig.animation_data and action == rig.animation_data.action)
            ):
                found.setdefault(action, slot)
    return found


def _pointers(obj: Any) -> list[tuple[Any, str]]:
    constraints = [
        each
        for holder in (obj, *(obj.pose.bones if obj.pose else ()))
        for each in holder.constraints
    ]
    pointers = [
        (each, name)
        for each in constraints
        for name in ("target", "pole_target")
        if hasattr(each, name)
    ]
    return pointers + [
        (target, "target") for each in constraints for target in getattr(each, "targets", ())
    ]


@contextmanager
def unkeyed_kept() -> Iterator[None]:
    """Changing the frame or the scene resets animated values that the user has not keyed yet."""
    kept = []
    for block in (
        each for kind in _POSED for each in getattr(bpy.data, kind) if each.animation_data
    ):
        bag = action_get_channelbag_for_slot(
            block.animation_data.action, block.animation_data.action_slot
        )
        for path in {curve.data_path for curve in bag.fcurves} if bag else ():
            parent, _, name = path.rpartition(".")
            with suppress(ValueError, AttributeError):  # Actions outlive what they animate.
                owner = block.path_resolve(parent) if parent else block
                kept.append((owner, name, _plain(getattr(owner, name))))
    try:
        yield
    finally:
        if kept:
            bpy.context.evaluated_depsgraph_get()
        for owner, name, value in kept:
            if _plain(getattr(owner, name)) != value:
                setattr(owner, name, value)


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str) else tuple(value)


def _animated(obj: Any) -> list[Any]:
    return [
        each
        for each in (obj, getattr(obj.data, "shape_keys", None))
        if each and each.animation_data
    ]
