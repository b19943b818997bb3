"""Build a procedural scene, give it stacks and export it: demo.py FOLDER"""

import sys
from pathlib import Path
from typing import Any

import bpy
from studio import added

import texel_stack
from texel_stack import api
from texel_stack.batch.cli import run_command


def wall() -> Any:
    """Three bays, each with a round window cut by a Boolean."""
    cutter = added(
        "Window", "cylinder", radius=0.55, location=(-2, 1.5, 1.3), rotation=(1.5708, 0, 0)
    )
    cutter.hide_set(True)
    cutter.hide_render = True
    obj = added("Wall", "cube", location=(-2, 1.5, 1.2))
    obj.scale = (1, 0.15, 1.2)
    obj.modifiers.new("Boolean", "BOOLEAN").object = cutter
    obj.modifiers.new("Array", "ARRAY").count = 3
    return obj


def pipe() -> Any:
    """A bevelled curve."""
    bpy.ops.curve.primitive_bezier_curve_add(radius=2.5, location=(0, 0.4, 0.15))
    obj: Any = bpy.context.object
    obj.name, obj.data.bevel_depth = "Pipe", 0.15
    return obj


def statue() -> Any:
    """Suzanne under Subdivision, with no seams marked."""
    obj = added("Statue", "monkey", location=(0, -1.2, 1.1))
    obj.data.shade_smooth()
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    return obj


def build_scene() -> list[Any]:
    """The objects, with their stacks and a checker that shows their UVs."""
    bpy.data.batch_remove(list(bpy.data.objects))
    material: Any = bpy.data.materials.new("Checker")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Checker", 2048, 2048)
    texture.image.generated_type = "COLOR_GRID"
    material.node_tree.links.new(
        texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0]
    )
    objects = {wall(): "tiling", pipe(): "tiling", statue(): "atlas"}
    for obj, preset in objects.items():
        obj.data.materials.append(material)
        api.set_recipe(obj, preset)
    return list(objects)


def main(folder: Path) -> None:
    """Save the scene, and put it through the command line."""
    texel_stack.register()
    try:
        build_scene()
        folder.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    finally:
        texel_stack.unregister()
    print(f"Open {folder / 'demo.blend'} to see its stacks. Exporting it:", flush=True)
    sys.exit(run_command(["run", str(folder / "demo.blend"), "--out", str(folder)], "texel-stack"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
