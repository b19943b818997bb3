"""Stand-ins for the objects to export. The exporters never see, or change, the user's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Vector

from ...errors import TexelStackError
from ...stack.checks import Thresholds
from ...stack.recipe import Recipe
from .. import carrier, context, live
from ..edit import run_on_copies
from ..modes import evaluated, object_mode, overridden
from ..properties import read_recipe
from ..result import is_ours
from ..review import Review, review
from .animation import copy_animation, moves, retarget, unkeyed_kept
from .instances import Instance, instances_of
from .meshes import GEOMETRY_TYPES, content_key, finished_meshes, first_color, for_engines
from .scratch import Scratch
from .shape_keys import copy_keys, has_keys

_PLACEMENT = (
    "parent",
    "parent_type",
    "parent_bone",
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
_TIMING = {"render": ("fps", "fps_base"), "unit_settings": ("scale_length",)}
_PARENT = "Texel Stack Parent"


def with_rigs(objects: Iterable[Any]) -> list[Any]:
    """The user's objects among these, and the armatures that deform them."""
    chosen = [obj for obj in objects if not is_ours(obj)]
    return list(dict.fromkeys(chosen + [rig for obj in chosen if (rig := obj.find_armature())]))


@contextmanager
def staged(
    objects: list[Any], recipe: Recipe | None, checks: Thresholds | None
) -> Iterator["Stage"]:
    """Stand-ins for objects. `recipe` runs on those without a stack."""
    with object_mode(), unkeyed_kept(), Scratch() as scratch:
        stage = Stage(scratch)
        with _at_rest(objects):
            instances = instances_of(objects)
            others = list(
                dict.fromkeys(each.source for each in instances if each.source not in objects)
            )
            with _at_rest(others), live.paused():
                stage.build(objects, others, instances, recipe, checks)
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

    def __init__(self, scratch: Scratch) -> None:
        self.reviews: list[Review] = []
        self._scratch = scratch
        self._stand_ins: dict[Any, Any] = {}
        self._shown: dict[Any, list[Any]] = defaultdict(list)  # the instances of each object
        self._meshes: dict[Any, Any] = {}
        self._world: dict[Any, Any] = {}

    def build(
        self,
        objects: list[Any],
        others: list[Any],
        instances: list[Instance],
        recipe: Recipe | None,
        checks: Thresholds | None,
    ) -> None:
        """`others` appear only as instances."""
        scratch = self._scratch
        meshes = finished_meshes(
            [obj for obj in objects + others if obj.type in GEOMETRY_TYPES], scratch
        )
        holders = {obj: scratch.object(mesh) for obj, mesh in meshes.items()}
        bare = {obj: holder for obj, holder in holders.items() if recipe and not carrier.find(obj)}
        if recipe:
            run_on_copies(bare, recipe)
        for obj, holder in holders.items():
            first_color(holder.data, obj)
            if checks and holder.data.polygons:
                self.reviews.append(
                    review(
                        obj,
                        holder.data,
                        recipe if recipe and obj in bare else read_recipe(obj),
                        checks,
                    )
                )
        _share_equal_meshes(holders)
        for holder_obj in {holder.data: obj for obj, holder in holders.items()}.values():
            for_engines(holders[holder_obj].data)
            if has_keys(holder_obj):
                copy_keys(holder_obj, holders[holder_obj])
        self._meshes = {obj: holder.data for obj, holder in holders.items()}
        for obj in objects:
            self._stand_ins[obj] = _stand_in(obj, holders.get(obj), scratch)
            self._world[obj] = obj.matrix_world.copy()
        for owner, source, matrix in instances:
            if source in holders:
                shown = scratch.object(holders[source].data)
                shown.name, shown.parent = (
                    f"{owner.name}|{source.name}|{len(self._shown[owner])}",
                    self._stand_ins[owner],
                )
                shown.matrix_basis = owner.matrix_world.inverted_safe() @ matrix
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
        return any(each.type == "MESH" and each.data.polygons for each in self._cast(objects))

    @contextmanager
    def showing(self, objects: list[Any], name: str, at_origin: bool) -> Iterator[Any]:
        """A scene that holds just these objects' stand-ins, as the context's."""
        own, chosen = context.scene(), set(objects)
        with Scratch() as scratch:
            scene: Any = scratch.own(bpy.data.scenes.new(name))
            for group, names in _TIMING.items():
                for each in names:
                    setattr(getattr(scene, group), each, getattr(getattr(own, group), each))
            scene.frame_start, scene.frame_end, scene.frame_current = (
                own.frame_start,
                own.frame_end,
                own.frame_current,
            )
            roots = [obj for obj in objects if obj.parent not in chosen]
            shift = -self._world[roots[0]].translation if at_origin else Vector()
            for obj in objects:
                self._place(obj, obj.parent in chosen, shift)
            for each in self._cast(objects):
                scene.collection.objects.link(each)
            with _as_context(scene):
                yield scene

    def _cast(self, objects: list[Any]) -> list[Any]:
        return [each for obj in objects for each in (self._stand_ins[obj], *self._shown[obj])]

    def _place(self, obj: Any, has_parent: bool, shift: Any) -> None:
        stand_in = self._stand_ins[obj]
        if stray := stand_in.constraints.get(_PARENT):
            stand_in.constraints.remove(stray)
        for name in _PLACEMENT:
            setattr(
                stand_in,
                name,
                self._stand_ins.get(obj.parent) if name == "parent" else getattr(obj, name),
            )
        if (
            has_parent
            and obj.parent_type in ("OBJECT", "BONE", "ARMATURE")
            and obj.parent.type != "CURVE"
        ):
            return
        if has_parent:  # It follows vertices or a path, which the parent's stand-in lacks.
            stand_in.parent_type = "OBJECT"
            place = self._world[obj] @ obj.matrix_basis.inverted_safe()
            stand_in.matrix_parent_inverse = self._world[obj.parent].inverted_safe() @ place
            return
        stand_in.parent = None
        if obj.parent and moves(
            stand_in
        ):  # Its keys are in the space of a parent that stays behind.
            follow = stand_in.constraints.new("CHILD_OF")
            follow.name, follow.target, follow.subtarget = _PARENT, obj.parent, obj.parent_bone
            follow.inverse_matrix, follow.set_inverse_pending = obj.matrix_parent_inverse, False
        elif obj.parent:
            stand_in.matrix_world = self._world[obj]
        stand_in.delta_location += shift


def _stand_in(obj: Any, holder: Any, scratch: Scratch) -> Any:
    if holder is None and obj.type in ("ARMATURE", "CAMERA", "LIGHT"):
        copy = scratch.own(obj.copy())
        copy.hide_viewport = False
        return copy
    stand_in = holder or scratch.object(None)
    for each in obj.constraints:
        stand_in.constraints.copy(each)
    rigs = [each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object]
    if len(set(rigs)) > 1:
        raise TexelStackError(
            f'"{obj.name}" is deformed by several armatures, and engines know only one'
        )
    if holder and obj.type == "MESH" and (rig := obj.find_armature()):
        modifier = stand_in.modifiers.new("Armature", "ARMATURE")
        modifier.object, modifier.show_viewport = rig, False  # Baking poses need not deform it.
    copy_animation(obj, stand_in)
    return stand_in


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
def _as_context(scene: Any) -> Iterator[None]:
    """The glTF exporter switches the window's scene, so that is put back too."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]  # type: ignore[union-attr]
    before = window.scene, window.view_layer
    try:
        # In one call, the window would bring its own scene back.
        with (
            bpy.context.temp_override(window=window),
            bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]),
        ):
            yield
    finally:
        if window.scene != before[0]:
            window.scene, window.view_layer = before
