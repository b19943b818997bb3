"""Presets, and recipes as files."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...saving import write_text
from ...stack.recipe import PRESETS, Recipe
from ...steps.settings import title
from ..assets import LIBRARY, add_library
from ..carrier import OBJECT_TYPES
from ..properties import has_stack, is_editable, read_recipe
from ..selection import chosen_objects
from ..upkeep import set_stack
from .base import Operator, StackOperator


class UsePreset(StackOperator):
    """Replace the stack with a ready-made one"""

    bl_idname = "texel_stack.use_preset"
    bl_label = "Use Preset"
    needs_stack = False

    preset: props.EnumProperty(name="Preset", items=[(name, title(name), "") for name in PRESETS])
    append: props.BoolProperty(
        name="Add to Stack", description="Keep the steps that are there", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        labels = ", ".join(step.label for step in Recipe.load(properties.preset).steps)
        if properties.append:
            return f"Add {labels} to the stack"
        return f"Replace the stack with {labels}. Selected objects without a stack get it too"

    def run(self, context: Any) -> None:
        active, recipe = context.object, Recipe.load(self.preset)
        if self.append and has_stack(active):
            set_stack(active, read_recipe(active).followed_by(recipe))
            return
        others = [] if self.append else chosen_objects(context, OBJECT_TYPES)
        bare = [obj for obj in others if is_editable(obj) and not has_stack(obj)]
        for obj in dict.fromkeys([active, *bare]):
            set_stack(obj, recipe)


class LoadRecipe(StackOperator, ImportHelper):  # type: ignore[misc]
    """Replace the stack with one from a JSON file"""

    bl_idname = "texel_stack.load_recipe"
    bl_label = "Load Recipe"
    needs_stack = False

    filter_glob: props.StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Any) -> None:
        set_stack(context.object, Recipe.load(Path(bpy.path.abspath(self.properties.filepath))))


class SaveRecipe(StackOperator, ExportHelper):  # type: ignore[misc]
    """Save the stack as a JSON file, for other objects and for batch runs"""

    bl_idname = "texel_stack.save_recipe"
    bl_label = "Save Recipe"
    bl_options = {"REGISTER"}
    filename_ext = ".json"

    filter_glob: props.StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Any) -> None:
        text = json.dumps(read_recipe(context.object).to_data(), indent=2, ensure_ascii=False)
        write_text(Path(bpy.path.abspath(self.properties.filepath)), text + "\n")


class AddAssetLibrary(Operator):
    """List the presets in the Asset Browser, to drag them onto objects"""

    bl_idname = "texel_stack.add_asset_library"
    bl_label = "Add Asset Library"
    bl_options = {"REGISTER"}

    def run(self, context: Any) -> None:
        add_library()
        context.preferences.is_dirty = True
        self.report({"INFO"}, f'Added the asset library "{LIBRARY}"')


CLASSES = (AddAssetLibrary, UsePreset, LoadRecipe, SaveRecipe)
