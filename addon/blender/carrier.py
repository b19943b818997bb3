"""The modifier that shows a stack's result, and its place among the others."""

from collections.abc import Mapping
from itertools import takewhile
from typing import Any

import bpy

from ..kernels.mesh import ANY, Active, Attribute, Read
from ..kernels.outside import Want
from ..stack.recipe import Recipe
from .buffers import active_names
from .carrier_nodes import Column, Plan, can_serve, carrier_group, is_carrier, link_name
from .nodes import group_key

NAME = "Texel Stack"
OBJECT_TYPES = ("MESH", "CURVE", "SURFACE", "FONT")


def find(obj: bpy.types.Object) -> Any:
    """An object's carrier, or None."""
    return next(filter(is_carrier, obj.modifiers), None)


def add(obj: bpy.types.Object, recipe: Recipe) -> Any:
    """Give an object a carrier, last but above any Armature."""
    modifier: Any = obj.modifiers.new(NAME, "NODES")
    modifier.node_group = carrier_group(_likely_plan(obj, recipe))
    modifier.show_group_selector = False
    modifier.use_pin_to_last = True
    keep_last(obj, modifier)
    return modifier


def plan_for(
    recipe: Recipe, active: Active, attributes: Mapping[str, Attribute], writes: tuple[Column, ...]
) -> Plan:
    """The plan for a recipe whose input has these attributes."""
    reads = tuple(
        _watched(read, attributes.get(read.name))
        for read in recipe.watches(active)
        if read.name[0] != "."
    )
    return Plan(*_needs(recipe), reads, writes)


def prepare(obj: bpy.types.Object, modifier: Any, recipe: Recipe) -> bool:
    """Make the carrier hand over all that a recipe needs. True if that took another group."""
    unfit = not can_serve(modifier.node_group, *_needs(recipe))
    if unfit:
        use_plan(modifier, _likely_plan(obj, recipe))
    for name, block in _linked(obj, recipe).items():
        set_input(modifier, name, block)
    return unfit


def is_mislinked(obj: bpy.types.Object, recipe: Recipe) -> bool:
    """Whether the carrier depends on other objects or images than the recipe names."""
    modifier = find(obj)
    if modifier is None or not can_serve(modifier.node_group, *_needs(recipe)):
        return False
    return any(get_input(modifier, name) != block for name, block in _linked(obj, recipe).items())


def use_plan(modifier: Any, plan: Plan) -> None:
    """Give the carrier the group for a plan, and keep its inputs."""
    if group_key(modifier.node_group) == plan.key:
        return
    names = ["Result", "Tap"]
    if can_serve(modifier.node_group, plan.captures, plan.links):
        names += map(link_name, range(len(plan.links)))
    inputs = {name: get_input(modifier, name) for name in names}
    modifier.node_group = carrier_group(plan)
    for name, value in inputs.items():
        set_input(modifier, name, value)


def block_of(want: Want) -> Any:
    """The object or image that a step names, or None."""
    return (bpy.data.images if want.kind == "image" else bpy.data.objects).get(want.name)


def _links(recipe: Recipe) -> list[Want]:
    return [want for want in recipe.wants if want.name]


def _linked(obj: bpy.types.Object, recipe: Recipe) -> dict[str, Any]:
    blocks = map(block_of, _links(recipe))
    return {
        link_name(number): None if block == obj else block for number, block in enumerate(blocks)
    }


def _needs(recipe: Recipe) -> tuple[tuple[str, ...], tuple[str, ...]]:
    names = (
        read.name for read in recipe.reads(Active("", "")) if read.name and read.name[0] != "."
    )
    return tuple(dict.fromkeys(names)), tuple(
        "Image" if want.kind == "image" else "Object" for want in _links(recipe)
    )


def _watched(read: Read, found: Attribute | None) -> Column:
    if found and read.domain == ANY:
        return Column(read.name, found.domain, found.kind)
    if read.domain == "CORNER":
        return Column(*read, "FLOAT_VECTOR")
    return Column(read.name, read.domain.replace(ANY, "POINT"), found.kind if found else "FLOAT")


def _likely_plan(obj: bpy.types.Object, recipe: Recipe) -> Plan:
    """The plan that the first evaluation will most likely ask for, to save building two groups."""
    active = active_names(obj.data if obj.type == "MESH" else None, obj)
    writes = (
        Column(*read, "FLOAT2") for read in recipe.reads(active) if read == (active.uv, "CORNER")
    )
    return plan_for(recipe, active, {}, tuple(writes))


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
    # Setting an input tells nobody. These tag the object, and rebuild its dependencies.
    modifier.show_viewport = modifier.show_viewport
    if name.startswith(link_name("")):
        modifier.node_group = modifier.node_group
