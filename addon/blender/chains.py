"""Stacks whose modifiers or scripts read another stacked object.

Their input changes again in the second pass of an update, when Python is not called. They need
one more update for each link of the chain.
"""

from collections.abc import Iterable
from typing import Any

import bpy

from ..limits import LONGEST_CHAIN
from . import context, deferred
from .properties import may_look_around
from .stacked import Stacked

_suspects: set[int] = set()  # by session_uid


def suspect(objects: Iterable[Any]) -> None:
    """Note objects that were updated together, so that one may have read another too early."""
    _suspects.update(
        obj.session_uid for obj in objects if len(obj.modifiers) > 1 or may_look_around(obj)
    )
    if _suspects and not bpy.app.background:
        deferred.when(lambda: not context.is_rendering(), settle)


def _take_suspects() -> list[Any]:
    """The noted objects, which are then forgotten."""
    objects = [obj for obj in bpy.data.objects if obj.session_uid in _suspects] if _suspects else []
    _suspects.clear()
    return objects


def settle() -> None:
    """Update until no stack is left behind. Not for use in a depsgraph handler."""
    for _ in range(LONGEST_CHAIN):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        behind = [
            obj
            for obj in _take_suspects()
            if (each := Stacked.of(obj)) and each.is_behind(depsgraph)
        ]
        if not behind:
            return
        for obj in behind:
            obj.update_tag(refresh={"DATA"})
        context.view_layer().update()
