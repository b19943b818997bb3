"""Stand-ins for the objects to export. The exporters never see, or change, the user's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...stack.checks import Thresholds
from ...stack.recipe import Recipe
from .. import carrier, context, live
from ..edit import run_on_copies
from ..modes import evaluated, object_mode, overridden
from ..properties import read_recipe
from ..result import is_ours
from ..review import Review, review, shear_findings
from .animation import retarget, unkeyed_kept
from .instances import Instance, instances_of
from .meshes import GEOMETRY_TYPES, content_key, finished_meshes, first_color, for_engines
from .scratch import Scratch
from .shape_keys import copy_keys, has_keys
from .stand_ins import COPIED_TYPES, place, shift, stand_in_for

_TIMING = {"render": ("fps", "fps_base"), "unit_settings": ("scale_length",)}


def with_rigs(objects: Iterable[Any]) -> list[Any]:
    """The user's objects among these, and the armatures that deform them."""
    chosen = [obj for obj in objects if not is_ours(obj)]
    return list(dict.fromkeys(chosen + [rig for obj in chosen if (rig := obj.find_armature())]))


@contextmanager
def staged(
    objects: list[Any], recipe: Recipe | None, checks: Thresholds | None
) -> Iterator["Stage"]:
    """Stand-ins for objects. `recipe` runs on those without a stack."""
    with object_mode(), unkeyed_kept(), _spare_scene() as scene, Scratch() as scratch:
        stage = Stage(scene, scratch)
        with _at_rest(objects):
            instances = instances_of(objects)
            others = list(
                dict.fromkeys(each.source for each in instances if each.source not in objects)
            )
            with _at_rest(others), live.paused():
                stage.cast(
                    objects, stage.finish_meshes(objects + others, recipe, checks), instances
                )
        scratch.enter_context(live.paused())
        stage.take_names()
        yield stage


@contextmanager
def _at_rest(objects: list[Any]) -> Iterator[None]:
    """Evaluated without poses and shape keys, which the engine adds."""
    changes: list[tuple[Any, str, Any]] = []
    for obj in objects:
        changes += [
            (each, "show_viewport", False) for each in obj.modifiers if each.type == "ARMATURE"
        ]
        if has_keys(obj):
            changes += [(obj, "active_shape_key_index", 0), (obj, "show_only_shape_key", True)]
    with overridden(changes), evaluated(objects):
        yield


class Stage:
    """The stand-ins of one export."""

    def __init__(self, scene: Any, scratch: Scratch) -> None:
        self.reviews: list[Review] = []
        self._scene, self._users_scene = scene, context.scene()
        self._scratch = scratch
        self._stand_ins: dict[Any, Any] = {}
        self._shown: dict[Any, list[Any]] = defaultdict(list)  # the instances of each object
        self._meshes: dict[Any, Any] = {}
        self._world: dict[Any, Any] = {}

    def finish_meshes(
        self, objects: list[Any], recipe: Recipe | None, checks: Thresholds | None
    ) -> dict[Any, Any]:
        """For each object with faces, another that holds its checked and finished mesh."""
        meshes = finished_meshes(
            [obj for obj in objects if obj.type in GEOMETRY_TYPES], self._scratch
        )
        holders = {obj: self._scratch.object(mesh) for obj, mesh in meshes.items()}
        given = {obj: recipe for obj in holders if recipe and not carrier.find(obj)}
        if recipe:
            run_on_copies({obj: holders[obj] for obj in given}, recipe)
        for obj, holder in holders.items():
            first_color(holder.data, obj)
            if checks and holder.data.polygons:
                steps = given.get(obj) or read_recipe(obj)
                self.reviews.append(review(obj, holder.data, steps, checks))
                self.reviews[-1].findings.extend(
                    shear_findings(obj, obj.parent in holders or obj.parent in objects)
                )
        _share_equal_meshes(holders)
        for obj in {holder.data: obj for obj, holder in holders.items()}.values():
            for_engines(holders[obj].data)
            if has_keys(obj):
                copy_keys(obj, holders[obj])
        self._meshes = {obj: holder.data for obj, holder in holders.items()}
        return holders

    def cast(self, objects: list[Any], holders: dict[Any, Any], instances: list[Instance]) -> None:
        """Make the stand-ins. An instance becomes a child of its owner's."""
        for obj in objects:
            self._stand_ins[obj] = stand_in_for(obj, holders.get(obj), self._scratch)
            self._world[obj] = obj.matrix_world.copy()
        for owner, source, matrix in instances:
            shown = self._scratch.object(
                source.data if source.type in COPIED_TYPES else self._meshes.get(source)
            )
            shown.name = f"{source.name}|{owner.name}|{len(self._shown[owner])}"
            shown.parent, shown.matrix_basis = (
                self._stand_ins[owner],
                owner.matrix_world.inverted_safe() @ matrix,
            )
            self._shown[owner].append(shown)
        for each in self._stand_ins.values():
            retarget(each, self._stand_ins)

    def take_names(self) -> None:
        """Exporters write the names that Blender has, which are unique in a file."""
        named = set()
        for obj, mesh in self._meshes.items():
            if mesh not in named and obj.type == "MESH" and obj.data not in named:
                self._scratch.lend_name(mesh, obj.data)
                named.add(obj.data)
            elif mesh not in named:
                mesh.name = obj.name
            named.add(mesh)
        for obj, stand_in in self._stand_ins.items():
            self._scratch.lend_name(stand_in, obj)

    def has_faces(self, objects: list[Any]) -> bool:
        """Whether there is anything to see of them."""
        return any(each.type == "MESH" and each.data.polygons for each in self._members(objects))

    @contextmanager
    def showing(self, objects: list[Any], name: str, at_origin: bool) -> Iterator[Any]:
        """A scene that holds just these objects' stand-ins, as the context's."""
        scene, own, chosen = self._scene, self._users_scene, set(objects)
        with ExitStack() as undo:
            scene.name = name.encode(errors="replace").decode()
            for group, names in _TIMING.items():
                for each in names:
                    setattr(getattr(scene, group), each, getattr(getattr(own, group), each))
            scene.frame_start, scene.frame_end, scene.frame_current = (
                own.frame_start,
                own.frame_end,
                own.frame_current,
            )
            for obj in objects:
                parent = self._stand_ins[obj.parent] if obj.parent in chosen else None
                place(self._stand_ins[obj], obj, parent, self._world)
            if at_origin:
                first = objects[0]
                while first.parent in chosen:
                    first = first.parent
                shift(self._members(objects), -self._world[first].translation)
            for each in self._members(objects):
                scene.collection.objects.link(each)
                undo.callback(scene.collection.objects.unlink, each)
            # In one call, the window would bring its own scene back.
            with (
                bpy.context.temp_override(window=_window()),
                bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]),
            ):
                yield scene

    def _members(self, objects: list[Any]) -> list[Any]:
        return [each for obj in objects for each in (self._stand_ins[obj], *self._shown[obj])]


def _share_equal_meshes(holders: dict[Any, Any]) -> None:
    """Linked duplicates stay one geometry if their results are equal.
    A skin is one object's own."""
    users = defaultdict(list)
    for obj, holder in holders.items():
        if not (
            obj.find_armature() or (has_keys(obj) and len(obj.modifiers) > bool(carrier.find(obj)))
        ):
            users[obj.data].append(holder)
    for group in (each for each in users.values() if len(each) > 1):
        first: dict[str, Any] = {}
        for holder in group:
            holder.data = first.setdefault(content_key(holder.data), holder.data)


@contextmanager
def _spare_scene() -> Iterator[Any]:
    """The glTF exporter switches the window to the scene that it writes.

    Switching back evaluates all of the user's scene, so it is done once, when all else is undone.
    """
    window = _window()
    before = window.scene, window.view_layer
    with Scratch() as scratch:
        try:
            yield scratch.own(bpy.data.scenes.new("Export"))
        finally:
            if window.scene != before[0]:
                window.scene, window.view_layer = before


def _window() -> Any:
    return bpy.context.window or bpy.context.window_manager.windows[0]  # type: ignore[union-attr]
