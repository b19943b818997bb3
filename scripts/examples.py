"""Build the example scenes, export them and render them: examples.py FOLDER PICTURES [NAME...]"""

import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from studio import added, color, context, new_scene, ops, render, unlit

import texel_stack
from texel_stack import api
from texel_stack.blender.materials import new_material
from texel_stack.kernels import noise
from texel_stack.kernels.arrays import chance

View = tuple[Any, Any, float]  # eye, target and lens


def sun(strength: float, rotation: Any, tint: Any = (1, 0.95, 0.85)) -> None:
    """A sun with soft shadows."""
    ops.object.light_add(type="SUN", rotation=rotation)
    lamp = context.object.data
    lamp.energy, lamp.angle, lamp.color = strength, 0.08, tint


def modifier(obj: Any, kind: str, **settings: Any) -> None:
    """Add a modifier."""
    made = obj.modifiers.new(kind.title(), kind)
    for name, value in settings.items():
        setattr(made, name, value)


def box(name: str, location: Any, size: Any, **options: Any) -> Any:
    """A cuboid with a scale of one."""
    obj = added(name, "cube", size=1, location=location, **options)
    obj.data.transform(np.diag([*size, 1]).tolist())
    return obj


def select(objects: list[Any]) -> None:
    """Just these, the first active."""
    for obj in context.scene.objects:
        obj.select_set(obj in objects)
    context.view_layer.objects.active = objects[0]


def joined(objects: list[Any]) -> Any:
    """The first, with the others in it."""
    select(objects)
    ops.object.join()
    return objects[0]


def cut(obj: Any, cutter: Any) -> None:
    """Subtract a hidden object."""
    cutter.hide_render = True
    cutter.hide_set(True)
    modifier(obj, "BOOLEAN", object=cutter)


def image_of(name: str, rgb: Any) -> Any:
    """A packed image of (height, width, 3) pixels."""
    image: Any = bpy.data.images.new(name, rgb.shape[1], rgb.shape[0])
    image.pixels.foreach_set(
        np.dstack([rgb.clip(0, 1), np.ones(rgb.shape[:2])]).astype("f").ravel()
    )
    image.filepath_raw = f"//{name}.png"
    image.pack()
    return image


def tinted(image: Any, lit: bool = True, interpolation: str = "Linear") -> Any:
    """A material of an image times the vertex colors."""

    def build(nodes: Any) -> dict[str, Any]:
        texture = nodes.node("ShaderNodeTexImage", image=image, interpolation=interpolation)[0]
        inputs = {0: 1, 6: texture, 7: nodes.node("ShaderNodeVertexColor")[0]}
        mixed = nodes.node("ShaderNodeMix", inputs, data_type="RGBA", blend_type="MULTIPLY")[2]
        return (
            {"Base Color": mixed}
            if lit
            else {"Base Color": (0, 0, 0, 1), "Emission Color": mixed, "Emission Strength": 1}
        )

    return new_material(image.name, build)


def matte(obj: Any, rgb: Any) -> None:
    """Give an object a plain color."""
    obj.data.materials.append(new_material(obj.name, lambda _: {"Base Color": (*rgb, 1)}))


def bricks(size: int, rows: int, clay: Any, drips: float) -> Any:
    """A repeating texture of bricks, with stains that run down."""
    y, x = np.mgrid[:size, :size]
    row, height = y * rows // size, size // rows
    shifted = (x + row % 2 * height) % size
    mortar = (y % height < max(height // 10, 1)) | (shifted % (2 * height) < max(height // 10, 1))
    shade = 0.78 + 0.3 * chance(row * 99 + shifted // (2 * height)) + 0.1 * chance(y * size + x)
    rgb = np.where(
        mortar[..., None], np.multiply(clay, 0.3) + 0.36, np.multiply(clay, shade[..., None])
    )
    turn = 2 * np.pi * x[0] / size
    reach = noise.fractal(
        noise.perlin, np.stack([np.cos(turn), np.sin(turn), 0 * turn]) * 4, 3, 0.7, 1
    )
    fall = (size - y) % (size // 2) / (size / 2)
    stain = drips * (1 - fall / (3.2 * (reach - 0.36)).clip(0.03, 1)).clip(0, 1)[..., None] ** 0.6
    return rgb * (1 - stain) + np.array([0.16, 0.2, 0.14]) * stain


def wall() -> View:
    """Arches from an Array and a Boolean, a tower and a fallen slab. The drips stay upright."""
    new_scene((0.55, 0.68, 0.9))
    arch = added("Arch", "cylinder", radius=0.75, location=(-6, 0, 1.5), rotation=(np.pi / 2, 0, 0))
    for vertex in arch.data.vertices:
        vertex.co.y -= 2 * (vertex.co.y < -1e-4)
    modifier(arch, "ARRAY", count=8, relative_offset_displace=(1.6, 0, 0))
    obj = box("Wall", (2.4, 0, 1.5), (19.2, 0.7, 3))
    cut(obj, arch)
    modifier(obj, "BEVEL", width=0.04, segments=2)
    tower = added("Tower", "cylinder", vertices=24, radius=1.3, depth=4.6, location=(-8, 0, 2.3))
    modifier(tower, "BEVEL", width=0.06, segments=2)
    fallen = box("Slab", (-3, -1.3, 0.62), (1.5, 0.4, 1.5), rotation=(-0.25, 0.4, 0.1))
    modifier(fallen, "BEVEL", width=0.04, segments=2)
    material = tinted(image_of("bricks", bricks(512, 16, (0.72, 0.45, 0.33), 0.7)))
    unwrap = [
        {"type": "seams", "by_angle": True, "angle": 20},
        {"type": "unwrap"},
        {"type": "align"},
    ]
    damp = color("rgb = mix((0.6, 0.72, 0.5), 1, smoothstep(0, 1.5, z))")
    for each in (obj, tower, fallen):
        each.data.materials.append(material)
        api.set_recipe(
            each,
            {
                "texture_size": [512, 512],
                "steps": [*unwrap, {"type": "texel_density", "density": 150}, damp],
            },
        )
    matte(added("Ground", "plane", size=400), (0.17, 0.24, 0.09))
    sun(3, (1.0, 0, 0.7))
    return (-9.5, -10.5, 2.2), (-3.6, 0, 1.9), 38


def prop() -> View:
    """A well with a packed second map. Its lighting is baked into that, and shown beside it."""
    scene = new_scene((0.5, 0.6, 0.8))
    turns = [(k + course % 2 / 2) * np.pi / 5 for course in range(3) for k in range(10)]
    stones = [
        box(
            "Well",
            (0.75 * np.cos(turn), 0.75 * np.sin(turn), 0.13 + n // 10 * 0.26),
            (0.28, 0.43, 0.24),
            rotation=(0, 0, turn),
        )
        for n, turn in enumerate(turns)
    ]
    timber = [box("Post", (x, 0, 1.4), (0.13, 0.13, 1.3)) for x in (-0.75, 0.75)]
    timber.append(
        added(
            "Axle",
            "cylinder",
            vertices=10,
            radius=0.08,
            depth=1.8,
            location=(0, 0, 1.45),
            rotation=(0, np.pi / 2, 0),
        )
    )
    tiles = [
        box("Tile", (x * 0.4, side * 0.36, 2.05), (0.37, 0.95, 0.06), rotation=(-side * 0.62, 0, 0))
        for x in range(-2, 3)
        for side in (-1, 1)
    ]
    lawn = added("Lawn", "cylinder", vertices=24, radius=1.5, depth=0.16, location=(0, 0, -0.08))
    for group, rgb in (
        (stones, (0.42, 0.41, 0.4)),
        (timber, (0.3, 0.15, 0.06)),
        (tiles, (0.55, 0.12, 0.07)),
        ([lawn], (0.2, 0.38, 0.08)),
    ):
        matte(group[0], rgb)
        for each in group[1:]:
            each.data.materials.append(group[0].active_material)
    obj = joined([lawn, *stones, *timber, *tiles])
    obj.name = "Well"
    modifier(obj, "BEVEL", width=0.02)
    api.set_recipe(obj, "lightmap")
    sun(2.6, (0.9, 0, -0.6))

    baked = obj.copy()
    baked.data = obj.data.copy()
    scene.collection.objects.link(baked)
    api.apply(baked)
    lightmap = bpy.data.images.new("lightmap", 1024, 1024)
    for material in baked.data.materials:
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = lightmap
    obj.hide_render, scene.cycles.samples = True, 32
    select([baked])
    ops.object.bake(type="DIFFUSE", uv_layer="Lightmap", margin=1)
    lightmap.pack()
    bpy.data.objects.remove(baked)
    obj.hide_render = False
    board = added("Lightmap", "plane", size=2.7, location=(3.2, 0.2, 1.15), rotation=(1.42, 0, 0))
    board.data.materials.append(tinted(lightmap, lit=False))
    board.visible_shadow = False
    api.set_recipe(board, {"steps": [color("rgb = 1")]})
    return (1.6, -9, 2.6), (1.6, 0, 1.05), 47


def level() -> View:
    """A hall lit in its vertex colors, at 5 bits a channel, with fog."""
    new_scene((0.012, 0.012, 0.035))
    parts = [box("Hall", (0, 6, -0.25), (9, 20, 0.5)), box("End", (0, 15.5, 2.5), (9, 1, 5))]
    parts += [
        box("Step", (0, 9.5 + n * 0.4, 0.12 + n * 0.25), (4.4 - n * 0.7, 5 - n * 1.4, 0.25))
        for n in range(3)
    ]
    parts.append(box("Altar", (0, 10.4, 1.2), (1.3, 0.9, 0.9)))
    for side in (-1, 1):
        parts.append(box("Side", (side * 4.7, 6, 2.5), (0.4, 20, 5)))
        for y in range(0, 15, 4):
            parts += [
                box("Pillar", (side * 2.9, y, 2.3), (0.7, 0.7, 4.6)),
                box("Foot", (side * 2.9, y, 0.25), (1.1, 1.1, 0.5)),
            ]
    parts += [box("Beam", (0, y, 4.6), (9, 0.9, 0.7)) for y in range(0, 15, 4)]
    obj = joined(parts)
    modifier(obj, "SUBSURF", subdivision_type="SIMPLE", levels=4, render_levels=4)
    ops.object.light_add(location=(0.6, 6.5, 2.6))
    context.object.data.color, context.object.name = (1, 0.62, 0.3), "Torch"
    steps = [
        {"type": "project", "density": 24},
        {
            "type": "color",
            "preset": "retro",
            "parameters": {"light": "Torch", "reach": 1.6, "ambient": [0.3, 0.36, 0.6]},
        },
        {
            "type": "color",
            "preset": "fog",
            "parameters": {"viewer": "Torch", "start": 3, "depth": 11, "color": [0.1, 0.1, 0.22]},
        },
        color("rgb = dither(rgb, 32)"),
    ]
    obj.data.materials.append(
        tinted(image_of("stone", bricks(64, 8, (0.95, 0.92, 0.88), 0)), False, "Closest")
    )
    api.set_recipe(obj, {"texture_size": [64, 64], "steps": steps})
    return (-1.2, -3.5, 1.7), (0.4, 9, 1.9), 24


def gusts() -> View:
    """A dozen gusts over a meadow. Each has its own offset."""
    new_scene((0.2, 0.42, 0.8))
    random = np.random.default_rng(4)
    ground = added(
        "Meadow", "grid", x_subdivisions=160, y_subdivisions=160, size=120, location=(0, 40, 0)
    )
    for vertex in ground.data.vertices:
        x, y, _ = vertex.co
        vertex.co.z = (np.sin(x / 7 + 1) * np.cos(y / 9) + 0.5 * np.sin(x / 3.1 + y / 5)) * (
            0.5 + (y + 50) / 40
        ) - 1
    ground.data.materials.append(unlit("Meadow"))
    ground.data.shade_smooth()
    grass = """patches = smoothstep(0.3, 0.7, perlin(position / 6, 3))
green = mix((0.25, 0.5, 0.2), (0.62, 0.72, 0.28), patches)
light = 0.25 + dot(normal, (0.55, -0.2, 0.75))
rgb = mix(green * light, (0.55, 0.72, 0.85), smoothstep(15, 150, y))"""
    api.set_recipe(ground, {"steps": [{"type": "project", "density": 64}, color(grass)]})
    t = np.linspace(-1, 1, 60)
    for number in range(12):
        curve = bpy.data.curves.new("Path", "CURVE")
        spline, wave = curve.splines.new("POLY"), random.uniform(2, 4.5) * t + random.uniform(0, 6)
        spline.points.add(len(t) - 1)
        spline.points.foreach_set(
            "co", np.c_[6 * t, 1.5 * np.cos(wave), 0.55 * np.sin(wave), np.ones(len(t))].ravel()
        )
        path = bpy.data.objects.new("Path", curve)
        context.collection.objects.link(path)
        path.location = (
            random.uniform(-1, 1) * (4 + number),
            1.8 * number,
            random.uniform(0.8, 3 + number / 4),
        )
        ops.texel_stack.add_gust(curve=path.name, width=1.1, segments=64)
        bpy.data.objects.remove(path)
    for seed, place in enumerate([(-24, 70, 14), (4, 85, 20), (29, 66, 12)]):
        ops.texel_stack.add_cloud(seed=seed, size=(20, 10, 9), location=place)
    return (0, -13, 2.6), (0, 10, 3.2), 35


def voxels() -> View:
    """Voxel terrain with caves, under clouds."""
    new_scene((0.4, 0.6, 0.9))
    ops.texel_stack.add_voxel_terrain(size=(56, 56, 26), caves=0.7, seed=5)
    for seed, place in enumerate([(-20, 10, 33), (16, 22, 31), (31, -2, 25)]):
        ops.texel_stack.add_cloud(seed=seed + 3, size=(17, 11, 8), location=place)
    sun(3, (0.85, 0, 1.0))
    return (70, -94, 58), (0, 0, 13.5), 40


def blobs() -> View:
    """Subdivided blobs above, and the same cut from triangles by their shader below."""
    new_scene()
    for row, outline in enumerate(("subdivided", "curve_triangles")):
        for seed in range(4):
            place = (2.6 * seed - 3.9, 0, 1.35 - 2.7 * row)
            ops.texel_stack.add_blob(
                seed=seed, outline=outline, wobble=0.15 + 0.12 * seed, location=place
            )
    return (0, -14, 0), (0, 0, 0), 45


EXAMPLES = {each.__name__: each for each in (voxels, wall, prop, level, gusts, blobs)}


def main(folder: Path, pictures: Path, names: list[str]) -> None:
    """Write each scene as .blend, as FBX and as a picture."""
    for name in names or EXAMPLES:
        eye, target, lens = EXAMPLES[name]()
        api.export([obj for obj in context.scene.objects if obj.modifiers], folder / f"{name}.fbx")
        context.scene.cycles.use_denoising = name in ("voxels", "wall", "prop")
        render(pictures / f"{name}.jpg", eye, target, (960, 540), 24, lens)
        ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"))


if __name__ == "__main__":
    texel_stack.register()
    try:
        main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]), sys.argv[3:])
    finally:
        texel_stack.unregister()
