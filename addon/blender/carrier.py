"""The modifier that shows a stack's result, and its place among the others."""

from itertools import takewhile
from typing import Any

import bpy

from ..kernels.mesh import DEFAULT_UV_MAP
from ..stack.recipe import Recipe
from .buffers import active_uv_name
from .carrier_nodes import Plan, Write, carrier_group, is_carrier

NAME = "Texel Stack"
OBJECT_TYPES = ("MESH", "CURVE", "SURFACE", "FONT")


def find(obj: bpy.types.Object) -> Any:
    """An object's carrier, or None."""
    return next(filter(is_carrier, obj.modifiers), None)


def add(obj: bpy.types.Object, recipe: Recipe) -> Any:
    """Give an object a carrier, last but above any Armature."""
    modifier: Any = obj.modifiers.new(NAME, "NODES")
    modifier.node_group = likely_group(obj, recipe)
    modifier.show_group_selector = False
    modifier.use_pin_to_last = True
    keep_last(obj, modifier)
    return modifier


def likely_group(obj: bpy.types.Object, recipe: Recipe) -> Any:
    """The group that the first evaluation will most likely ask for, to save building two."""
    data: Any = obj.data
    active_uv = active_uv_name(data) if obj.type == "MESH" else DEFAULT_UV_MAP
    maps = (
        Write(name, domain, "FLOAT2")
        for name, domain in recipe.reads(active_uv)
        if domain == "CORNER"
    )
    return carrier_group(Plan(recipe.watches(active_uv), tuple(maps)))


def keep_last(obj: bpy.types.Object, modifier: Any) -> None:
    """Keep a pinned carrier last, but above any Armature. An unpinned one stays put.

    Blender adds new modifiers above the pinned ones, so trailing Armatures are pinned as well.
    If other modifiers follow an Armature, the carrier cannot stay pinned.
    """
    if not modifier.use_pin_to_last:
        return
    others = [each for each in obj.modifiers if each != modifier]
    place = next((n for n, each in enumerate(others) if each.type == "ARMATURE"), len(others))
    below = others[place:]
    if obj.modifiers.find(modifier.name) == place and all(each.use_pin_to_last for each in below):
        return
    move(obj, modifier, place)
    if all(each.type == "ARMATURE" for each in below):
        # Pinning moves a modifier down to the other pinned ones, so the last goes first.
        for each in (*reversed(below), modifier):
            each.use_pin_to_last = True


def move(obj: bpy.types.Object, modifier: Any, place: int) -> None:
    """Unpin the carrier and put it at an index."""
    pinned = [each for each in obj.modifiers if each.use_pin_to_last and each != modifier]
    for each in (*pinned, modifier):
        each.use_pin_to_last = False
    obj.modifiers.move(obj.modifiers.find(modifier.name), place)
    # Blender keeps pinned modifiers at the end, so only those still there get their pin back.
    for each in takewhile(pinned.__contains__, reversed(obj.modifiers[place + 1 :])):
        each.use_pin_to_last = True


def get_input(modifier: Any, name: str) -> Any:
    """The value of one of the carrier's inputs."""
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if bpy.app.version < (5, 2):
        return modifier.get(identifier)
    return getattr(modifier.properties.inputs, identifier).value


def set_input(modifier: Any, name: str, value: Any) -> None:
    """Set one of the carrier's inputs, if it differs."""
    if get_input(modifier, name) == value:
        return
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if bpy.app.version < (5, 2):
        modifier[identifier] = value
    else:
        getattr(modifier.properties.inputs, identifier).value = value
    # Setting an input tells nobody. This tags the object and rebuilds its dependencies.
    modifier.show_viewport = modifier.show_viewport
