"""Rendering small pictures for the docs, with Cycles on the CPU."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from texel_stack.blender.materials import new_material

ops: Any = bpy.ops
context: Any = bpy.context


def new_scene(sky: tuple[float, float, float] = (0.045, 0.05, 0.06)) -> Any:
    """An empty file with a plain sky."""
    ops.wm.read_homefile(use_empty=True)
    scene = context.scene
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.use_denoising, scene.cycles.transparent_max_bounces = False, 64
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*sky, 1)
    return scene


def added(name: str, primitive: str, **options: Any) -> Any:
    """A new mesh primitive."""
    getattr(ops.mesh, f"primitive_{primitive}_add")(**options)
    context.object.name = name
    return context.object


def color(script: str) -> dict[str, Any]:
    """A Color step."""
    return {"type": "color", "script": script}


def unlit(name: str) -> Any:
    """A material that shows the vertex colors as they are."""

    def build(nodes: Any) -> dict[str, Any]:
        return {
            "Base Color": (0, 0, 0, 1),
            "Emission Color": nodes.node("ShaderNodeVertexColor")[0],
            "Emission Strength": 1,
        }

    return new_material(name, build)


def render(
    path: Path, eye: Any, target: Any, size: tuple[int, int], samples: int, lens: float = 50
) -> None:
    """A JPEG of the scene."""
    scene = context.scene
    ops.object.camera_add(
        location=eye, rotation=(Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    )
    scene.camera, context.object.data.lens = context.object, lens
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 85
    scene.cycles.samples, scene.render.filepath = samples, str(path.absolute())
    ops.render.render(write_still=True)
