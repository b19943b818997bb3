"""Editing a stack."""

from dataclasses import replace
from typing import Any

from bpy import props

from ...errors import TexelStackError
from ...stack.recipe import Recipe, check_length
from ...steps import STEPS
from ...steps.pack import Pack
from ...steps.settings import description_of
from ...steps.step import Step
from .. import carrier
from ..apply import apply
from ..preview.summary import summarize
from ..properties import append_step, has_stack, is_editable, read_recipe, stack_of
from ..selection import chosen_objects
from ..upkeep import check_editable, remove_stack, set_stack, steps_changed
from .base import Operator, StackOperator

_DIRECTIONS = [("UP", "Up", ""), ("DOWN", "Down", "")]


class AddStep(StackOperator):
    """Add a step at the end of the stack"""

    bl_idname = "texel_stack.add_step"
    bl_label = "Add Step"
    needs_stack = False

    type: props.EnumProperty(
        name="Step",
        items=[
            (key, kind.label, description_of(kind), kind.icon, number)
            for number, (key, kind) in enumerate(STEPS.items())
        ],
    )

    def run(self, context: Any) -> None:
        _append(context.object, STEPS[self.type]())
        steps_changed(context.object)


class StepOperator(StackOperator):
    """Works on one step."""

    bl_options = {"UNDO", "INTERNAL"}

    index: props.IntProperty(min=0)

    def run(self, context: Any) -> None:
        steps = stack_of(context.object).steps
        if self.index >= len(steps):
            raise TexelStackError(f"There is no step at index {self.index}")
        self.change(context.object, steps)
        steps_changed(context.object)

    def change(self, obj: Any, steps: Any) -> None:
        raise NotImplementedError


class RemoveStep(StepOperator):
    """Remove this step"""

    bl_idname = "texel_stack.remove_step"
    bl_label = "Remove Step"

    def change(self, obj: Any, steps: Any) -> None:
        steps.remove(self.index)


class DuplicateStep(StepOperator):
    """Add a copy of this step below it"""

    bl_idname = "texel_stack.duplicate_step"
    bl_label = "Duplicate Step"

    def change(self, obj: Any, steps: Any) -> None:
        _append(obj, read_recipe(obj).steps[self.index])
        steps.move(len(steps) - 1, self.index + 1)


class MoveStep(StepOperator):
    """Run this step earlier or later"""

    bl_idname = "texel_stack.move_step"
    bl_label = "Move Step"

    direction: props.EnumProperty(items=_DIRECTIONS)

    def change(self, obj: Any, steps: Any) -> None:
        steps.move(self.index, _moved(self.index, self.direction, len(steps)))


class MoveStack(StackOperator):
    """Move the stack among the modifiers, for example to unwrap before Mirror or Subdivision"""

    bl_idname = "texel_stack.move_stack"
    bl_label = "Move Stack"

    direction: props.EnumProperty(name="Direction", items=_DIRECTIONS)

    def run(self, context: Any) -> None:
        obj = context.object
        modifier, count = carrier.find(obj), len(obj.modifiers)
        place = _moved(obj.modifiers.find(modifier.name), self.direction, count)
        if obj.modifiers[place].type == "MULTIRES":
            raise TexelStackError("Blender lets no node modifier go above Multires")
        carrier.move(obj, modifier, place)
        if all(each.type == "ARMATURE" for each in obj.modifiers[place + 1 :]):
            modifier.use_pin_to_last = all(
                each.type != "ARMATURE" for each in obj.modifiers[:place]
            )
        steps_changed(obj)


class RemoveStack(StackOperator):
    """Remove the stack, and show the mesh's own UVs again"""

    bl_idname = "texel_stack.remove_stack"
    bl_label = "Remove Stack"

    def run(self, context: Any) -> None:
        remove_stack(context.object)


class Apply(StackOperator):
    """Write the result into the mesh and remove the stack. Modifiers above it are applied too"""

    bl_idname = "texel_stack.apply"
    bl_label = "Apply Stack"

    def run(self, context: Any) -> None:
        apply(context.object)


class SelectedStacks(Operator):
    """Works on the stack of every selected object that has one."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("No selected object has a stack")
        return bool(cls.objects(context))

    @staticmethod
    def objects(context: Any) -> list[Any]:
        chosen = chosen_objects(context, carrier.OBJECT_TYPES)
        return [obj for obj in chosen if has_stack(obj) and is_editable(obj)]


class ApplySelected(SelectedStacks):
    """Apply the stack of every selected object, with the modifiers above it"""

    bl_idname = "texel_stack.apply_selected"
    bl_label = "Apply on Selected"

    def run(self, context: Any) -> None:
        apply(*self.objects(context))


class RemoveSelected(SelectedStacks):
    """Remove the stack of every selected object"""

    bl_idname = "texel_stack.remove_selected"
    bl_label = "Remove from Selected"

    def run(self, context: Any) -> None:
        for obj in self.objects(context):
            remove_stack(obj)


class CopyToSelected(StackOperator):
    """Give every selected object the active object's stack"""

    bl_idname = "texel_stack.copy_to_selected"
    bl_label = "Copy Stack to Selected"

    def run(self, context: Any) -> None:
        _give(context.object, context.selected_objects, read_recipe(context.object))


class ShareAtlas(StackOperator):
    """Pack several objects into one texture at equal density. They all get this object's stack"""

    bl_idname = "texel_stack.share_atlas"
    bl_label = "Share Atlas"

    source: props.EnumProperty(
        name="With",
        items=[
            ("SELECTED", "Selected Objects", ""),
            ("COLLECTION", "Collection", "Every object in this object's collection"),
        ],
    )

    def run(self, context: Any) -> None:
        obj, recipe = context.object, read_recipe(context.object)
        if not any(isinstance(step, Pack) for step in recipe.steps):
            raise TexelStackError("Add a Pack step first")
        group = obj.users_collection[0] if self.source == "COLLECTION" else None
        name = (group or obj).name
        steps = tuple(
            replace(step, atlas=step.atlas or f"{name} {step.uv_map}".strip())
            if isinstance(step, Pack)
            else step
            for step in recipe.steps
        )
        _give(
            obj,
            group.all_objects if group else context.selected_objects,
            replace(recipe, steps=steps),
        )
        set_stack(obj, replace(recipe, steps=steps))


class Summarize(StackOperator):
    """Measure and check the UVs. On a mesh this large, that waits for a click"""

    bl_idname = "texel_stack.summarize"
    bl_label = "Check Layout"
    bl_options = {"INTERNAL"}
    needs_stack = False

    def run(self, context: Any) -> None:
        summarize(always=True)


def _give(active: Any, objects: Any, recipe: Recipe) -> None:
    others = [obj for obj in objects if obj != active and obj.type in carrier.OBJECT_TYPES]
    if not others:
        raise TexelStackError("Select the other meshes or curves, then this object")
    for obj in others:
        check_editable(obj)
    for obj in others:
        set_stack(obj, recipe)


def _append(obj: Any, step: Step) -> None:
    check_length(len(stack_of(obj).steps) + 1)
    append_step(obj, step)


def _moved(index: int, direction: str, count: int) -> int:
    return max(index - 1, 0) if direction == "UP" else min(index + 1, count - 1)


CLASSES = (
    AddStep,
    RemoveStep,
    DuplicateStep,
    MoveStep,
    MoveStack,
    RemoveStack,
    Apply,
    ApplySelected,
    RemoveSelected,
    CopyToSelected,
    ShareAtlas,
    Summarize,
)
