"""Putting the scene into the state that a task needs, and back whatever happens."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..errors import TexelStackError
from . import carrier, chains, context, texts
from .properties import may_look_around, read_recipe
from .refresh import teammates
from .upkeep import state_of, tend


@contextmanager
def object_mode() -> Iterator[None]:
    """Leave Edit Mode or a paint mode for a while."""
    active = context.view_layer().objects.active
    mode: Any = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


@contextmanager
def overridden(changes: Iterable[tuple[Any, str, Any]]) -> Iterator[None]:
    """Set properties, each given as (owner, name, value), for a while."""
    with ExitStack() as undo:
        for owner, name, value in changes:
            if (before := getattr(owner, name)) != value:
                undo.callback(setattr, owner, name, before)
                setattr(owner, name, value)
        yield


@contextmanager
def evaluated(objects: Sequence[bpy.types.Object]) -> Iterator[bpy.types.Depsgraph]:
    """A depsgraph with the objects' final results, hidden or not.

    Raises TexelStackError if a stack fails.
    """
    view_layer, root = context.view_layer(), context.scene().collection
    objects = teammates(objects, context.scene())
    stacked = {obj: modifier for obj in objects if (modifier := carrier.find(obj))}
    shown: list[tuple[Any, str, Any]] = [(obj, "hide_viewport", False) for obj in objects]
    shown += [
        (each, "show_viewport", True) for obj, each in stacked.items() if not state_of(obj).in_place
    ]
    with ExitStack() as undo:
        undo.enter_context(overridden(shown))
        # Blender skips an object whose collections are all disabled or excluded.
        view_layer.update()
        for obj in objects:
            if not obj.visible_get() and root not in obj.users_collection:
                root.objects.link(obj)
                undo.callback(root.objects.unlink, obj)
        for obj in stacked:
            # An image can change unannounced, and so can a Text block.
            wants = read_recipe(obj).wants if may_look_around(obj) else ()
            painted = any(want.kind == "image" for want in wants)
            if tend(obj, arm=False) and (painted or state_of(obj).draft):
                obj.update_tag(refresh={"DATA"})
        texts.follow()
        depsgraph = bpy.context.evaluated_depsgraph_get()
        chains.settle()
        failures = [f'"{obj.name}": {error}' for obj in stacked if (error := state_of(obj).error)]
        if failures:
            raise TexelStackError("\n".join(failures))
        yield depsgraph
