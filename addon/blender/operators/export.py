"""Export from the File menu, from the sidebar and as a collection exporter."""

from pathlib import Path
from typing import Any

import bpy
from bpy import props
from bpy_extras.io_utils import ExportHelper

from ...engines import ENGINES
from ...errors import TexelStackError
from ...stack.checks import Thresholds
from ...stack.recipe import PRESETS, Recipe
from ...steps.settings import title
from ..export.export import SPLITS, Options, export
from ..properties import enum_items
from .base import Operator

_MOST_WARNINGS = 20


def _settings() -> dict[str, Any]:
    recipes = {
        "none": "Export them as they are",
        **dict.fromkeys(PRESETS, "A preset"),
        "file": "A recipe file",
    }
    return {
        "engine": props.EnumProperty(
            name="Engine",
            description="Whose axes and units to use",
            items=enum_items(dict.fromkeys(ENGINES, "")),
        ),
        "scope": props.EnumProperty(
            name="Objects",
            items=enum_items(
                {
                    "selected": "The selected objects",
                    "visible": "All visible objects",
                    "collection": "The active collection, hidden objects too",
                }
            ),
        ),
        "split": props.EnumProperty(
            name="Split By",
            description="Split files are named after their object or collection",
            items=enum_items(SPLITS),
        ),
        "at_origin": props.BoolProperty(
            name="Move to Origin",
            description="Put the active object, or else each file's first, at the origin",
        ),
        "recipe": props.EnumProperty(
            name="Without a Stack",
            description="A recipe, for this export only, for objects that have no stack",
            items=enum_items(recipes),
        ),
        "recipe_file": props.StringProperty(name="Recipe", description="The path of a JSON recipe"),
        "check_layouts": props.BoolProperty(
            name="Check Layouts",
            description="Warn of flips, overlap, padding and density",
            default=True,
        ),
    }


TexelStackExport = type(
    "TexelStackExport",
    (bpy.types.PropertyGroup,),
    {"__annotations__": _settings() | {"filepath": props.StringProperty()}},
)


class _Export(Operator, ExportHelper):
    bl_options = {"PRESET"}
    filename_ext = ""

    def invoke(self, context: Any, event: Any) -> Any:
        kept = context.scene.texel_stack_export
        for name in _settings():
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, getattr(kept, name))
        if kept.filepath:
            self.filepath = str(
                Path(bpy.path.abspath(kept.filepath)).with_suffix(self.filename_ext)
            )
        return ExportHelper.invoke(self, context, event)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        hidden = {
            "engine": self.filename_ext != ".fbx",
            "scope": context.space_data.type != "FILE_BROWSER",
            "recipe_file": self.properties.recipe != "file",
        }
        for name in _settings():
            if not hidden.get(name):
                layout.prop(self, name)

    def run(self, context: Any) -> None:
        chosen = self.own
        if not chosen.filepath:
            raise TexelStackError("Choose a file to export to")
        path = Path(
            bpy.path.ensure_ext(bpy.path.abspath(chosen.filepath), self.filename_ext)
        ).absolute()
        collection = bpy.data.collections.get(chosen.collection)
        if chosen.collection and collection is None:
            raise TexelStackError(f'There is no collection "{chosen.collection}"')
        _export(self, context, chosen, path, collection)
        if collection is None:
            kept = context.scene.texel_stack_export
            for name in _settings():
                setattr(kept, name, getattr(chosen, name))
            nearby = bpy.data.filepath and Path(bpy.data.filepath).anchor == path.anchor
            kept.filepath = bpy.path.relpath(str(path)) if nearby else str(path)


class ExportAgain(Operator):
    """Export to the same file with the same settings"""

    bl_idname = "texel_stack.export_again"
    bl_label = "Export Again"
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Nothing has been exported from this scene yet")
        return bool(context.scene.texel_stack_export.filepath)

    def run(self, context: Any) -> None:
        kept = context.scene.texel_stack_export
        _export(self, context, kept, Path(bpy.path.abspath(kept.filepath)).resolve(), None)


def _export(operator: Any, context: Any, chosen: Any, path: Path, collection: Any) -> None:
    if collection or chosen.scope == "collection":
        objects = list((collection or context.collection).all_objects)
    else:
        test = "select_get" if chosen.scope == "selected" else "visible_get"
        context.view_layer.update()
        objects = [obj for obj in context.view_layer.objects if getattr(obj, test)()]
    objects.sort(key=lambda obj: obj != context.view_layer.objects.active)
    if not objects:
        raise TexelStackError(
            "There is nothing to export. Select the objects, or choose others under Objects"
        )
    source = (
        Path(bpy.path.abspath(chosen.recipe_file)) if chosen.recipe == "file" else chosen.recipe
    )
    recipe = None if source == "none" else Recipe.load(source)
    checks = Thresholds() if chosen.check_layouts else None
    files, reviews = export(
        objects, path, Options(chosen.engine, chosen.split, recipe, chosen.at_origin, checks)
    )
    warnings = [line for each in reviews for line in each.messages()]
    for line in warnings[:_MOST_WARNINGS]:
        operator.report({"WARNING"}, line)
    done = f"Exported {files[0].name if len(files) == 1 else f'{len(files)} files'}"
    operator.report(
        {"WARNING" if warnings else "INFO"},
        done + f". Warnings: {len(warnings)}; click to read them" * bool(warnings),
    )


def _for_format(suffix: str, label: str) -> tuple[type, type]:
    """The operator, and the handler that makes it a collection exporter."""
    identifier = "texel_stack.export_" + suffix
    hidden: Any = {"HIDDEN", "SKIP_SAVE"}
    own = {
        "filter_glob": props.StringProperty(default="*." + suffix, options=hidden),
        "collection": props.StringProperty(options=hidden),
    }
    operator = {
        "bl_idname": identifier,
        "bl_label": "Export " + label,
        "bl_description": "Export for a game engine, with shape keys, exact colors and checks",
        "filename_ext": "." + suffix,
        "__annotations__": _settings() | own,
    }
    handler = {
        "bl_idname": "TEXEL_STACK_FH_" + suffix,
        "bl_label": f"{label} (Texel Stack)",
        "bl_export_operator": identifier,
        "bl_file_extensions": "." + suffix,
    }
    return type("Export" + title(suffix), (_Export,), operator), type(
        "Handler" + title(suffix), (bpy.types.FileHandler,), handler
    )


FORMATS = {"fbx": "FBX", "glb": "glTF"}
CLASSES = (
    TexelStackExport,
    ExportAgain,
    *(each for pair in FORMATS.items() for each in _for_format(*pair)),
)
