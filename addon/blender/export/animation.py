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
    """Point an object's constraints, Armature modifiers and drivers at stand-ins."""
    holders = [obj, *(obj.pose.bones if obj.pose else ())]
    constraints = [each for holder in holders for each in holder.constraints]
    pointers = [(each, "object") for each in obj.modifiers]
    pointers += [(each, name) for each in constraints for name in ("target", "pole_target")]
    pointers += [
        (target, "target") for each in constraints for target in getattr(each, "targets", ())
    ]
    pointers += [
        (target, "id")
        for block in _animated(obj)
        for curve in block.animation_data.drivers
        for variable in curve.driver.variables
        for target in variable.targets
    ]
    for owner, name in pointers:
        if (found := getattr(owner, name, None)) in stand_ins:
            setattr(owner, name, stand_ins[found])


def moves(obj: Any) -> bool:
    """Whether an object or its shape keys may change over time."""
    targets = (getattr(each, "target", None) for each in obj.constraints)
    return any(each and each.animation_data for each in targets) or any(
        each.animation_data.action or each.animation_data.nla_tracks or each.animation_data.drivers
        for each in _animated(obj)
    )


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
