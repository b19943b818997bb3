"""Render a picture of every script preset: pictures.py FOLDER [PRESET...]"""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from studio import added, color, context, new_scene, ops, render, unlit

import texel_stack
from texel_stack import api
from texel_stack.steps.scripted import preset_scripts

RAINBOW = color("rgb = from_hsv((bounds.x * 0.8, 0.7, 0.4 + bounds.z * 0.6))")
ALPHA = color("rgb = a")
CHECKER = color("rgb = mix((0.15, 0.35, 0.6), 0.95, (floor(u * 12) + floor(v * 4)) % 2)")
# The model, the steps before the preset, its parameters, and the steps that make it visible.
SHOWS: dict[str, tuple[str, list[Any], dict[str, Any], list[Any]]] = {
    "fill": ("head", [], {"color": [0.9, 0.45, 0.15]}, []),
    "posterize": ("head", [RAINBOW], {}, []),
    "random": ("grass", [color("rgb = 0.3, 0, 0.2")], {"per": "part", "into": "g"}, []),
    "height_gradient": ("head", [], {"bottom": [0.1, 0.15, 0.5], "top": [1, 0.85, 0.5]}, []),
    "occlusion": ("head", [], {}, []),
    "edge_wear": ("head", [], {}, [color("rgb = mix((0.15, 0.25, 0.35), 1, rgb)")]),
    "wind": ("grass", [], {}, []),
    "material_id": ("head", [], {}, []),
    "copy_channel": ("head", [RAINBOW], {"into": "rgb"}, []),
    "swap_channels": ("head", [RAINBOW], {}, []),
    "invert": ("head", [RAINBOW], {}, []),
    "weights": ("head", [color("rgb = 0, 0.2, 0.5")], {}, []),
    "uv_to_color": ("sheet", [color("b = 0")], {}, []),
    "grass_tint": ("grass", [], {"terrain": "Terrain"}, []),
    "retro": ("head", [], {}, []),
    "fog": (
        "grass",
        [color("rgb = 0.1, 0.7 + z, 0.1")],
        {"depth": 1.8, "start": 0.3, "viewer": "Viewer"},
        [],
    ),
    "soft_edge": ("sheet", [], {}, [ALPHA]),
    "hidden_offset": ("grass", [], {"per": "part"}, [color("rgb = decode_offset, 0.4")]),
    "wind_corridor": ("sheet", [], {}, [CHECKER]),
    "color_to_uv": ("sheet", [color("r = u + sin(v * 9) / 16; g = v")], {}, [CHECKER]),
    "pivots": ("grass", [], {}, [color("rgb = 0.5 + uv / 2, 0.2")]),
}


def head() -> Any:
    """Suzanne, with a vertex group and four materials."""
    obj = added("Head", "monkey")
    obj.data.shade_smooth()
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    group = obj.vertex_groups.new(name="Group")
    for vertex in obj.data.vertices:
        group.add([vertex.index], abs(vertex.co.x) ** 2, "REPLACE")
    for face in obj.data.polygons:
        face.material_index = (
            1 if abs(face.center.x) > 0.87 else 2 if face.center.z < -0.5 else 3 * (face.index < 64)
        )
    return obj


def sheet() -> Any:
    """An upright ribbon."""
    obj = added("Sheet", "grid", x_subdivisions=300, y_subdivisions=150, rotation=(1.5708, 0, 0.3))
    obj.scale = (1.4, 0.7, 1)
    return obj


def grass() -> Any:
    """Blades on a painted terrain."""
    ground = added(
        "Terrain", "grid", x_subdivisions=60, y_subdivisions=60, size=2.3, location=(0, 0, -0.5)
    )
    patches = """moss = 0.1, 0.35, 0.1; grass = 0.4, 0.55, 0.15; sand = 0.75, 0.55, 0.3
rgb = ramp(perlin(position * 1.3), 0.35, moss, 0.5, grass, 0.65, sand)"""
    api.set_recipe(ground, {"steps": [color(patches)]})
    ops.object.empty_add(location=(0.4, -1.2, 0))
    context.object.name = "Viewer"
    random = np.random.default_rng(1)
    feet = random.uniform(-1.1, 1.1, (700, 1, 3)) * (1, 1, 0) + (0, 0, -0.5)
    blade = np.array(
        [(-0.025, 0, 0), (0.025, 0, 0), (0.02, 0, 0.25), (-0.02, 0, 0.25), (0, 0, 0.45)]
    )
    points = feet + blade + blade[:, 2:] ** 2 * random.normal(0, 0.5, (700, 1, 3))
    faces = [[5 * n + k for k in face] for n in range(700) for face in ((0, 1, 2, 3), (3, 2, 4))]
    obj: Any = bpy.data.objects.new("Grass", bpy.data.meshes.new("Grass"))
    obj.data.from_pydata(points.reshape(-1, 3).tolist(), [], faces)
    context.collection.objects.link(obj)
    return obj


def picture(kind: str, name: str, folder: Path) -> None:
    """Render one preset."""
    model, before, parameters, after = SHOWS[name]
    new_scene()
    obj = {"head": head, "sheet": sheet, "grass": grass}[model]()
    for each in context.scene.objects:
        for slot in range(4 * (each.type == "MESH")):
            each.data.materials.append(unlit(str(slot)))
    api.set_recipe(
        obj, {"steps": [*before, {"type": kind, "preset": name, "parameters": parameters}, *after]}
    )
    context.view_layer.update()
    eye = (1.4, -4, 2.2) if model == "grass" else (1.4, -4.6, 0.5)
    render(folder / f"{name}.jpg", eye, (0, 0, -0.4 * (model == "grass")), (360, 240), 8)


if __name__ == "__main__":
    texel_stack.register()
    try:
        for step in ("color", "uv_script"):
            for preset in preset_scripts(step):
                if preset in (sys.argv[2:] or [preset]):
                    picture(step, preset, Path(sys.argv[1]))
    finally:
        texel_stack.unregister()
