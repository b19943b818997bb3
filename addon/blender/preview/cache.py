"""What has been worked out for showing each object. It is kept until that object changes."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy

from ..properties import read_recipe

T = TypeVar("T")
_kept: dict[int, dict[str, tuple[Any, Any]]] = {}  # by session_uid and use: a key and a value
_shapes: dict[int, Any] = {}


def peek(obj: Any, use: str) -> tuple[bool, Any]:
    """Whether what was last kept for an object is still right, and that or None."""
    key, value = _kept.get(obj.session_uid, {}).get(use, (None, None))
    return key is not None and _shapes.get(obj.session_uid) == _shape(obj), value


def kept(obj: Any, use: str, settings: Any, compute: Callable[[], T]) -> T:
    """What `compute` gives, which is called again only when the object or the settings change."""
    if _shapes.get(obj.session_uid) != (shape := _shape(obj)):
        _expire(obj.session_uid)
        _shapes[obj.session_uid] = shape
    own = _kept.setdefault(obj.session_uid, {})
    if own.get(use, (None,))[0] != (settings,):
        own[use] = (settings,), compute()
    value: T = own[use][1]
    return value


def keep_only(use: str, objects: Iterable[Any]) -> None:
    """Free what the other objects hold for one use."""
    for uid in _kept.keys() - {obj.session_uid for obj in objects}:
        _kept[uid].pop(use, None)
        if not _kept[uid]:
            del _kept[uid], _shapes[uid]


def _shape(obj: Any) -> Any:
    """Moving or turning an object changes no length on it."""
    linear, scene = obj.matrix_world.to_3x3(), bpy.context.scene
    lengths = [float(f"{each:.5f}") for row in linear.transposed() @ linear for each in row]
    return lengths, scene.unit_settings.scale_length  # type: ignore[union-attr]


def _expire(uid: int) -> None:
    if own := _kept.get(uid):
        _kept[uid] = {use: (None, value) for use, (_, value) in own.items()}


def _after_update(scene: Any, depsgraph: Any) -> None:
    for update in depsgraph.updates if _kept else ():
        block = update.id.original
        # A stack's result can change with the object's place, in a second pass that is not
        # announced.
        if isinstance(block, bpy.types.Object) and (
            update.is_updated_geometry or _follows_place(block)
        ):
            _expire(block.session_uid)


def _follows_place(obj: Any) -> bool:
    return obj.session_uid in _kept and bool(read_recipe(obj).wants)


def _forget(*_: Any) -> None:
    _kept.clear()
    _shapes.clear()


_HANDLERS = {
    "depsgraph_update_post": _after_update,
    "frame_change_post": _after_update,
    **dict.fromkeys(("load_post", "undo_post", "redo_post"), _forget),
}


def register() -> None:
    """Start following changes."""
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    """Stop, and free everything."""
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    _forget()
