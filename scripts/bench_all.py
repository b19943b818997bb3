"""Time everything through every way in, on small and large meshes: bench_all.py [SCENE|PART...]"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bench import context, ops, timed

import texel_stack
from texel_stack import api
from texel_stack.blender.modified import as_arrays
from texel_stack.script.library import ENTRIES
from texel_stack.stack.looks import MODES, look
from texel_stack.steps import STEPS
from texel_stack.steps.texel_density import TexelDensity

SCENES = {"1k": (1_000, 1), "100k": (100_000, 1), "1M": (1_000_000, 1), "1000x": (100, 1000)}
SETTINGS: dict[str, dict[str, Any]] = {
    "color": {"preset": "height_gradient"},
    "uv_script": {"preset": "wind_corridor"},
    "transform": {"turn": 30},
}
Row = tuple[str, Callable[[], object], Callable[[], list[float]] | None]


def build(triangles: int, count: int) -> list[Any]:
    """Rough, dented shells with seams, a UV map, colors and a vertex group, in a new file."""
    ops.wm.read_homefile(use_empty=True)
    ops.object.camera_add(location=(0, 0, 9))
    ops.object.light_add()
    context.object.name = "Light"
    ops.mesh.primitive_grid_add(size=9, location=(0, 0, -2))
    context.object.name = "Terrain"
    context.object.data.color_attributes.new("Color", "BYTE_COLOR", "POINT")
    bpy.data.images.new("Grass", 512, 512)
    side = round((triangles / 2) ** 0.5)
    ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
    first, mesh = context.object, context.object.data
    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-1, 1, side + 1)] * 2))
    z = (
        0.6 * np.cos(1.3 * x) * np.cos(1.1 * y)
        + 0.05 * np.sin(11 * x + 3 * y) * np.cos(9 * y)
        + 0.01 * np.sin(47 * x * y)
    )
    mesh.vertices.foreach_set("co", np.c_[x, y, z].astype("f").ravel())
    ends = np.empty((len(mesh.edges), 2), np.int32)
    mesh.edges.foreach_get("vertices", ends.ravel())
    on_line = [
        (place % max(side // 7, 3) == 0).all(axis=1) & (place[:, 0] == place[:, 1])
        for place in np.divmod(ends, side + 1)
    ]
    mesh.edges.foreach_set("use_seam", on_line[0] | on_line[1])
    mesh.color_attributes.new("Color", "BYTE_COLOR", "CORNER")
    first.vertex_groups.new(name="Group").add([0], 1, "REPLACE")
    mesh.materials.append(bpy.data.materials.new("Stone"))
    mesh.shade_smooth()
    ops.texel_stack.unwrap()
    objects = [first]
    for number in range(1, count):
        objects.append(copy := first.copy())
        copy.data, copy.scale.z = mesh.copy(), 1 + number / count
        context.collection.objects.link(copy)
    for obj in objects:
        obj.select_set(True)
    return objects


def in_edit_mode(action: Callable[[], object]) -> list[float]:
    """Seconds for a stock operator with the changes of mode that ours do not need, and without."""
    start = time.perf_counter()
    ops.object.mode_set(mode="EDIT")
    entering = time.perf_counter() - start
    ops.mesh.select_all(action="SELECT")
    ops.uv.select_all(action="SELECT")
    seconds = timed(action)
    start = time.perf_counter()
    ops.object.mode_set(mode="OBJECT")
    context.view_layer.update()
    return [entering + seconds + time.perf_counter() - start, seconds]


def _alone(action: Callable[[], object]) -> list[float]:
    return [timed(action)]


def operators(objects: list[Any], folder: Path) -> Iterator[Row]:
    """Each step once, and the tools."""
    own, uv = ops.texel_stack, ops.uv
    rows: dict[str, tuple[Any, Any]] = {
        "get_density": (own.get_density, None),
        "set_density, per island": (
            partial(own.set_density, per_island=True),
            uv.average_islands_scale,
        ),
        "align": (own.align, partial(uv.align_rotation, method="GEOMETRY", axis="Z")),
        "transform": (
            partial(own.transform, scatter=(1, 1)),
            partial(uv.randomize_uv_transform, loc=(1, 1)),
        ),
        "pack, fast": (
            partial(own.pack, effort="fast"),
            partial(uv.pack_islands, shape_method="AABB"),
        ),
        "select_by_fault, overlap": (
            partial(own.select_by_fault, fault="overlap"),
            uv.select_overlap,
        ),
        "select_by_density": (own.select_by_density, None),
        "select_by_size": (own.select_by_size, None),
        "select_by_material": (own.select_by_material, ops.object.material_slot_select),
        "seams_to_attribute": (own.seams_to_attribute, None),
        "attribute_to_seams": (own.attribute_to_seams, None),
        "mark_edges": (own.mark_edges, uv.seams_from_islands),
        "unwrap": (own.unwrap, partial(uv.unwrap, method="ANGLE_BASED")),
        "pack": (own.pack, None),
        "seams": (own.seams, uv.smart_project),
        "project, box": (own.project, uv.cube_project),
        "project, sphere": (
            partial(own.project, shape="spherical"),
            partial(uv.sphere_project, direction="ALIGN_TO_OBJECT"),
        ),
        "radial": (own.radial, None),
        "tile": (own.tile, uv.reset),
        "color": (partial(own.color, **SETTINGS["color"]), None),
        "uv_script": (partial(own.uv_script, **SETTINGS["uv_script"]), None),
    }
    return (
        (name, ours, peer and partial(in_edit_mode, peer)) for name, (ours, peer) in rows.items()
    )


def stacks(objects: list[Any], folder: Path) -> Iterator[Row]:
    """A stack of each step, from cold and after one vertex has moved."""

    def give(recipe: Any) -> None:
        for obj in objects:
            api.set_recipe(obj, recipe)

    def nudge() -> None:
        objects[0].data.vertices[40].co.z += 1e-4

    recipes = {key: {"steps": [{"type": key, **SETTINGS.get(key, {})}]} for key in STEPS}
    for name, recipe in (recipes | {"atlas": "atlas"}).items():
        yield f"{name}, cold", partial(give, recipe), None
        yield f"{name}, an edit", nudge, None
        give(None)


def functions(objects: list[Any], folder: Path) -> Iterator[Row]:
    """The example of each script function, through the Color operator."""
    return (
        (name, partial(ops.texel_stack.color, script=entry.example), None)
        for name, entry in ENTRIES.items()
    )


def previews(objects: list[Any], folder: Path) -> Iterator[Row]:
    """Making each preview's arrays."""

    def make(mode: str) -> None:
        for obj in objects:
            look(as_arrays(obj, obj.data, ["UVMap", "Color"]), mode, TexelDensity(), "r")

    return ((mode, partial(make, mode), None) for mode in MODES if mode != "none")


def files(objects: list[Any], folder: Path) -> Iterator[Row]:
    """Export and the command line, with stacks that unwrap and pack."""
    for obj in objects:
        api.set_recipe(obj, {"steps": [{"type": "unwrap"}, {"type": "pack", "effort": "fast"}]})
    stock = {"fbx": ops.export_scene.fbx, "glb": partial(ops.export_scene.gltf, export_apply=True)}
    for suffix, peer in stock.items():
        path = str(folder / f"out.{suffix}")
        yield (
            f"export {suffix}",
            partial(api.export, objects, path, check=False),
            partial(_alone, partial(peer, filepath=path, use_selection=True)),
        )
    yield "export fbx, with checks", partial(api.export, objects, folder / "out.fbx"), None
    ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"), copy=True)
    for command in (["check"], ["run", "--out", str(folder / "out")]):
        whole = [sys.executable, "-m", "texel_stack", *command, str(folder / "in.blend")]
        yield (
            f"command {command[0]}",
            partial(subprocess.run, whole, check=True, capture_output=True),
            None,
        )


PARTS = {each.__name__: each for each in (operators, stacks, functions, previews, files)}


def main(words: list[str]) -> None:
    """Print one line for each measurement."""
    for scene in [each for each in SCENES if each in words] or SCENES:
        for part in [each for each in PARTS if each in words] or PARTS:
            with tempfile.TemporaryDirectory() as folder:
                for name, ours, peer in PARTS[part](build(*SCENES[scene]), Path(folder)):
                    theirs, seconds = peer() if peer else [], timed(ours)
                    beside = (
                        f"; {label} {1000 * each:,.0f} ms, {each / seconds:.1f}x"
                        for label, each in zip(("stock", "in Edit Mode"), theirs, strict=False)
                    )
                    line = f"{scene}, {part}, {name}: {1000 * seconds:,.0f} ms{''.join(beside)}"
                    print(line, flush=True)


if __name__ == "__main__":
    texel_stack.register()
    try:
        build(1000, 1)  # pays for the imports
        main(sys.argv[1:])
    finally:
        texel_stack.unregister()
