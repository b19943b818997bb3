"""The handlers that keep every stack fresh. Nothing here runs while Blender is idle."""

import sys
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy

from . import carrier, chains, context, deferred, drafts, texts
from .carrier import OBJECT_TYPES
from .carrier_nodes import close_gates, open_gates
from .nodes import discard_unused_groups
from .outside import forget_images
from .properties import has_stack, may_look_around, read_recipe
from .refresh import forget, refresh
from .result import discard, is_result, save_state
from .stacked import Stacked
from .textures import any_resized
from .upkeep import steps_changed, tend

_pauses: list[None] = []
_known: dict[int, bool] = {}  # whether each object looked at so far has a stack, by session_uid
_watched: dict[int, Any] = {}  # objects' matrices, materials' names and scenes' unit scales


def resync() -> None:
    """Have every stack look at its input again in the next update."""
    _known.clear()
    _tend_objects()
    for obj in _stacked():
        obj.update_tag(refresh={"DATA"})


@contextmanager
def paused() -> Iterator[None]:
    """Leave all stacks as they are for a while. Whatever is changed meanwhile must be put back."""
    _pauses.append(None)
    try:
        yield
    finally:
        _pauses.pop()


def _before_update(scene: bpy.types.Scene, _: Any = None) -> None:
    if _pauses or context.is_rendering():
        return
    texts.follow()
    view_layer = bpy.context.view_layer
    depsgraph = view_layer and view_layer.depsgraph
    objects, meshes, regrouped = set(), set(), not _known
    for update in depsgraph.updates if depsgraph else ():
        # These are evaluated copies whose originals may be gone, so only their names are read.
        block = update.id
        if isinstance(block, bpy.types.Collection):
            regrouped = True
        elif update.is_updated_geometry and isinstance(block, bpy.types.Object):
            objects.add(block.name)
        elif update.is_updated_geometry and isinstance(block, bpy.types.Mesh):
            meshes.add(block.name)
    if any(name not in bpy.data.objects for name in objects):
        _known.clear()  # One was renamed, and could be any.
    if objects or meshes or regrouped:
        _tend_objects(objects, meshes)
    if _changed(bpy.context.window_manager, (bpy.data.objects.keys(), bpy.data.images.keys())):
        for obj in _stacked():  # A name in a script may now mean something else.
            if may_look_around(obj) and carrier.is_mislinked(obj, read_recipe(obj)):
                steps_changed(obj)


def _tend_objects(objects: Set[str] = frozenset(), meshes: Set[str] = frozenset()) -> None:
    """Tend the objects that are new, and those named as edited themselves or by their mesh."""
    due = []
    obj: Any
    for obj in bpy.data.objects:
        stacked = _known.get(obj.session_uid)
        edited = obj.name in objects or bool(stacked and meshes and obj.data.name in meshes)
        if stacked is None or edited:
            due.append((obj, edited))
    for obj, edited in due:
        _known[obj.session_uid] = obj.type in OBJECT_TYPES and tend(obj, arm=edited)
    if due:
        open_gates()


def _after_update(scene: bpy.types.Scene, depsgraph: Any) -> None:
    # A script or a Python exporter that asked for this update has frames beneath this one.
    _refresh_updated(scene, depsgraph, by_user=sys._getframe().f_back is None)


def _after_frame_change(scene: bpy.types.Scene, depsgraph: Any) -> None:
    screen = bpy.context.screen
    playing = bool(screen and screen.is_animation_playing)
    _refresh_updated(scene, depsgraph, by_user=playing and sys._getframe().f_back is None)


def _refresh_updated(scene: bpy.types.Scene, depsgraph: Any, by_user: bool) -> None:
    if _pauses:
        return
    # A render writes the same results from its own thread, so the viewport waits for it.
    if depsgraph.mode == "VIEWPORT" and context.is_rendering():
        deferred.when(lambda: not context.is_rendering(), resync)
        return
    due: list[Any] = []
    regrouped = False
    render: Any = scene.render
    frame = (
        render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    )
    everything = _changed(scene, (scene.unit_settings.scale_length, frame))
    for update in depsgraph.updates:
        block = update.id
        if isinstance(block, bpy.types.Object):
            if has_stack(block.original) and _may_differ(block, update):
                due.append(block.original)
        elif isinstance(block, bpy.types.Material):
            everything |= _changed(block.original, block.name) | any_resized()
        elif isinstance(block, bpy.types.Light):  # It changes no geometry, so no carrier runs.
            everything |= _changed(block.original, (block.type, block.color[:]))
        elif isinstance(block, bpy.types.Image):
            forget_images(block.original)
            everything |= any_resized()
        elif isinstance(block, bpy.types.Collection):
            regrouped = True
    if everything:
        due = _stacked()
    if not (due or regrouped):
        return
    in_window = by_user and not bpy.app.background and depsgraph == context.view_layer().depsgraph
    drafted = refresh(due, depsgraph, regrouped, in_window, in_window and drafts.is_dragging())
    if len(due) > 1 and depsgraph.mode == "VIEWPORT":
        chains.suspect(due)
    if in_window:
        drafts.note_edit(drafted)


def _may_differ(evaluated: Any, update: Any) -> bool:
    """Location matters to few steps, and this spares a whole look at each object that is
    dragged."""
    linear = [row[:3] for row in evaluated.matrix_world[:3]]
    return (
        _changed(evaluated.original, linear)
        or update.is_updated_geometry
        or may_look_around(evaluated.original)
    )


def _changed(block: Any, value: Any) -> bool:
    """Whether the one value that is watched on a data-block differs from last time."""
    before, _watched[block.session_uid] = _watched.get(block.session_uid), value
    return bool(before != value)


def _after_load(*_: Any) -> None:
    forget()
    _after_undo()
    _tend_objects()
    for obj in drafts.drafted():  # An autosave can hold one.
        obj.update_tag(refresh={"DATA"})
    for obj in _stacked():
        # Results written into a linked mesh are not saved with this file.
        each = Stacked.of(obj) if obj.data.library and not obj.library else None
        if each and each.state.in_place:
            save_state(each.result, replace(each.state, shown=""))
            obj.update_tag(refresh={"DATA"})


def _after_undo(*_: Any) -> None:
    _known.clear()
    _watched.clear()
    texts.forget()


def _before_save(*_: Any) -> None:
    if _stacked() and not context.is_rendering():
        texts.follow()
        bpy.context.evaluated_depsgraph_get()
        drafts.finish()
        chains.settle()
    # Blender 5.2 still counts a removed modifier as a user, so the real users are looked up.
    results = list(filter(is_result, bpy.data.objects))
    users = bpy.data.user_map(subset=results, value_types={"OBJECT"}) if results else {}
    discard([result for result, owners in users.items() if not owners])
    discard_unused_groups()


def _stacked() -> list[Any]:
    return list(filter(has_stack, bpy.data.objects))


_HANDLERS = (
    ("depsgraph_update_pre", _before_update),
    ("frame_change_pre", _before_update),
    ("depsgraph_update_post", _after_update),
    ("frame_change_post", _after_frame_change),
    ("load_post", _after_load),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("save_pre", _before_save),
)


def register() -> None:
    """Start following edits."""
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
    texts.register()
    # While Blender enables an add-on, the file's data is out of reach.
    if isinstance(bpy.data, bpy.types.BlendData):
        _after_load()
    else:
        deferred.when(lambda: True, _after_load)


def unregister() -> None:
    """Stop following edits. Results stay as they are."""
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    texts.unregister()
    deferred.cancel()
    close_gates()
    _known.clear()
    forget()
