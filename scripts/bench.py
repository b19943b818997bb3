"""Time Texel Stack beside Blender's own tools, on generated meshes: bench.py [CASE...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, product
from typing import Any

import bpy
import numpy as np
from mathutils import noise

import texel_stack
from texel_stack import api
from texel_stack.blender.operators.generate import new_mesh
from texel_stack.generators.terrain import VoxelTerrain

UNWRAP = [{"type": "seams", "auto": False}, {"type": "unwrap"}]
FAST_PACK = {"type": "pack", "effort": "fast"}
_CUBE = [
    (
        np.roll((side, 0, 0), axis).tolist(),
        np.roll(
            [(side > 0, *at) for at in ((0, 0), (1, 0), (1, 1), (0, 1))[::side]], axis, 1
        ).tolist(),
    )
    for axis in range(3)
    for side in (-1, 1)
]
ops: Any = bpy.ops
context: Any = bpy.context


def timed(action: Callable[[], object]) -> float:
    """Seconds for an action and the update that follows it."""
    context.view_layer.update()
    start = time.perf_counter()
    action()
    context.view_layer.update()
    return time.perf_counter() - start


def quickest(runs: int, *actions: Callable[[], object]) -> list[float]:
    """Each action's best time. They take turns, so that a busy machine slows all alike."""
    return np.min([[timed(each) for each in actions] for _ in range(runs)], axis=0).tolist()


def terrain(triangles: int, cell: int = 0) -> Any:
    """Rolling hills in a new file: one island, or with seams every `cell` quads."""
    ops.wm.read_homefile(use_empty=True)
    side = round((triangles / 2) ** 0.5)
    ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side)
    mesh = context.object.data
    point = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", point.ravel())
    point[:, 2] = 0.12 * np.sin(5 * point[:, 0]) * np.cos(4 * point[:, 1])
    mesh.vertices.foreach_set("co", point.ravel())
    if cell:
        ends = np.empty((len(mesh.edges), 2), np.int32)
        mesh.edges.foreach_get("vertices", ends.ravel())
        on_line = np.round((point[:, :2] + 1) / 2 * side)[ends] % cell == 0
        seams = on_line.all(axis=1) & (point[ends[:, 0], :2] == point[ends[:, 1], :2])
        mesh.edges.foreach_set("use_seam", seams.any(axis=1))
    mesh.update()
    return context.object


def stack_time(obj: Any, steps: list[Any]) -> float:
    """From no stack to its result."""
    return timed(lambda: api.set_recipe(obj, {"steps": steps}))


def angle_based() -> float:
    """Blender's Unwrap on the active object, without the change of mode."""
    ops.object.mode_set(mode="EDIT")
    ops.mesh.select_all(action="SELECT")
    return timed(lambda: ops.uv.unwrap(method="ANGLE_BASED"))


def unwrap() -> None:
    """One huge island, and very many small ones."""
    for name, size, cell in (("1 island of 200k", 200_000, 0), ("50,000 islands of 2", 100_000, 1)):
        ours = statistics.median(stack_time(terrain(size, cell), UNWRAP) for _ in range(3))
        terrain(size, cell)
        theirs = angle_based()
        print(f"unwrap, {name}: {ours:.2f} s, Angle Based {theirs:.2f} s, {theirs / ours:.1f}x")


def nudge(vector: Any) -> float:
    """Seconds for the update after a small move."""
    return timed(lambda: setattr(vector, "z", vector.z + 1e-3))


def live() -> None:
    """One vertex moved under seams, unwrap and a fast pack."""
    for size in (10_000, 100_000):
        obj = terrain(size, 12)
        stack_time(obj, [*UNWRAP, FAST_PACK])
        times = [nudge(obj.data.vertices[index].co) for index in range(0, size // 2, size // 40)]
        print(f"live edit, {size:,} triangles: {1000 * statistics.median(times):.0f} ms")


def crowd_of(count: int) -> list[Any]:
    """Small objects in a new file."""
    first = terrain(200)
    for _ in range(count - 1):
        copy = first.copy()
        copy.data = first.data.copy()
        context.collection.objects.link(copy)
    return list(context.scene.objects)


def crowd() -> None:
    """Moving one of 500 objects."""
    objects, recipe = crowd_of(500), {"steps": [*UNWRAP, FAST_PACK]}
    first = objects[0]
    plain = statistics.median(nudge(first.location) for _ in range(99))
    setup = timed(lambda: [api.set_recipe(obj, recipe) for obj in objects])
    stacked = statistics.median(nudge(first.location) for _ in range(99))
    print(f"500 objects: {setup:.1f} s to give all a stack")
    print(f"500 objects: {1000 * stacked:.2f} ms to move one, {1000 * plain:.2f} ms without stacks")


def colors() -> None:
    """Color presets through the operator, on byte colors on the corners of quads and of
    triangles."""

    def by_face(mesh: Any, change: Callable[[Any], Any]) -> None:
        data = mesh.color_attributes[0].data
        for face in mesh.polygons:
            for index in face.loop_indices:
                data[index].color_srgb = change(data[index].color_srgb)

    def tightest(mesh: Any, change: Callable[[Any], Any]) -> None:
        for corner in mesh.color_attributes[0].data:
            corner.color_srgb = change(corner.color_srgb)

    changes = {
        "fill": lambda _: (1, 0, 0, 1),
        "posterize": lambda old: [round(each * 3) / 3 for each in old],
    }
    peers: list[Any] = [
        (preset, loop.__name__, partial(loop, change=change))
        for preset, change in changes.items()
        for loop in (by_face, tightest)
    ]
    peers.append(("edge_wear", "dirt", lambda _: ops.paint.vertex_color_dirt()))
    for faces in ("quads", "triangles"):
        obj = terrain(100_000)
        if faces == "triangles":
            obj.modifiers.new("Triangulate", "TRIANGULATE")
            ops.object.convert()
        obj.data.color_attributes.new("Color", "BYTE_COLOR", "CORNER")
        for preset, name, peer in peers:
            own = partial(ops.texel_stack.color, preset=preset)
            ours, theirs = quickest(5, own, partial(peer, obj.data))
            print(
                f"{preset}, 100k as {faces}: {1000 * ours:.0f} ms, {name} {1000 * theirs:.0f} ms, "
                f"{theirs / ours:.0f}x"
            )


def occlusion() -> None:
    """Beside a Cycles bake to vertex colors, on a head and on a heap of rings."""
    for name in ("head", "heap"):
        ops.wm.read_homefile(use_empty=True)
        for place in np.random.default_rng(0).uniform(-3, 3, (87 * (name == "heap"), 6)):
            ops.mesh.primitive_torus_add(location=place[:3], rotation=place[3:])
        if name == "head":
            ops.mesh.primitive_monkey_add()
            context.object.modifiers.new("Subdivision", "SUBSURF").levels = 3
        ops.object.select_all(action="SELECT")
        ops.object.convert()
        ops.object.join()
        scene, mesh = context.scene, context.object.data
        mesh.shade_smooth()
        scene.render.engine, scene.cycles.samples, scene.world = (
            "CYCLES",
            128,
            bpy.data.worlds.new("World"),
        )
        scene.world.light_settings.distance = 0.5
        colors, found = (
            mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT"),
            np.empty((2, len(mesh.vertices) * 4), "f"),
        )
        theirs = timed(partial(ops.object.bake, type="AO", target="VERTEX_COLORS"))
        colors.data.foreach_get("color", found[0])
        ours = timed(partial(ops.texel_stack.color, script="r = occlusion(0.5)"))
        mesh.color_attributes[0].data.foreach_get("color_srgb", found[1])
        difference = np.abs(found[0] - found[1])[::4].mean()
        print(
            f"occlusion, {name}: {ours:.2f} s, Cycles {theirs:.2f} s, {theirs / ours:.1f}x, "
            f"differs by {difference:.3f}"
        )


def export() -> None:
    """Our export without layout checks, beside Blender's on the same scene."""

    def hills() -> None:
        stack_time(terrain(100_000, 12), [*UNWRAP, FAST_PACK, {"type": "color", "script": "r = z"}])

    def subdivided() -> None:
        obj = terrain(1500)
        obj.modifiers.new("Subdivision", "SUBSURF").levels = 3
        stack_time(obj, UNWRAP)

    def props() -> None:
        for obj in crowd_of(300):
            api.set_recipe(obj, {"steps": UNWRAP})

    stock = {"fbx": ops.export_scene.fbx, "glb": partial(ops.export_scene.gltf, export_apply=True)}
    for build, (suffix, peer) in product((hills, subdivided, props), stock.items()):
        build()
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/out.{suffix}"
            own = partial(api.export, list(context.scene.objects), path, check=False)
            ours, theirs = quickest(7, own, partial(peer, filepath=path))
        print(
            f"export, {build.__name__} as {suffix}: {ours:.3f} s, stock {theirs:.3f} s, "
            f"{ours / theirs:.2f}x its time"
        )


def tools() -> None:
    """The density and seam tools on 100,000 triangles in 361 islands."""
    stack_time(obj := terrain(100_000, 12), UNWRAP)
    api.apply(obj)
    own, densities = ops.texel_stack, cycle((100, 200))
    actions = {
        "get_density": own.get_density,
        "set_density": lambda: own.set_density(density=next(densities)),
        "set_density, per island": lambda: own.set_density(
            density=next(densities), per_island=True
        ),
        "seams_to_attribute": own.seams_to_attribute,
        "attribute_to_seams": own.attribute_to_seams,
    }
    for mode in ("OBJECT", "EDIT"):
        ops.object.mode_set(mode=mode)
        if mode == "EDIT":
            ops.mesh.select_all(action="SELECT")
            ops.uv.select_all(action="SELECT")
            actions["Average Islands Scale"] = ops.uv.average_islands_scale
        for name, seconds in zip(actions, quickest(25, *actions.values()), strict=True):
            print(f"{name}, {mode.lower()} mode: {1000 * seconds:.1f} ms")


def enabling() -> None:
    """Importing and registering in a new Blender, which has loaded numpy but nothing of ours."""
    program = (
        "import time, bpy, numpy; start = time.perf_counter(); import texel_stack as own; "
        "own.register(); print('took', time.perf_counter() - start); own.unregister()"
    )
    with tempfile.TemporaryDirectory() as folder:
        cached = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        said = [
            subprocess.check_output([sys.executable, "-c", program], env=cached) for _ in range(8)
        ]
    seconds = min(float(each.partition(b"took")[2].split()[0]) for each in said)
    print(f"enabling: {1000 * seconds:.0f} ms")


def voxels() -> None:
    """A terrain of 256 x 256 x 64 with its stack, beside a loop over its blocks."""

    def loop() -> None:
        heights = [
            [int(32 + 40 * noise.fractal((x / 28, y / 28, 0), 1, 2, 3)) for y in range(256)]
            for x in range(256)
        ]
        solid = {
            (x, y, z)
            for x in range(256)
            for y in range(256)
            for z in range(64)
            if z < heights[x][y]
        }
        points, faces = dict[Any, int](), []
        for x, y, z in solid:
            for (i, j, k), corners in _CUBE:
                if (x + i, y + j, z + k) not in solid:
                    faces.append(
                        [
                            points.setdefault((x + a, y + b, z + c), len(points))
                            for a, b, c in corners
                        ]
                    )
        bpy.data.meshes.new("Loop").from_pydata(list(points), [], faces)

    def whole() -> float:
        ops.wm.read_homefile(use_empty=True)
        return timed(partial(ops.texel_stack.add_voxel_terrain, size=size))

    size = (256, 256, 64)
    stacked, theirs = min(whole() for _ in range(3)), timed(loop)
    (bare,) = quickest(3, lambda: new_mesh("Bare", *VoxelTerrain(size=size).make(None)))
    own, other = (len(bpy.data.meshes[name].polygons) for name in ("Bare", "Loop"))
    print(
        f"voxels: {stacked:.2f} s with the stack, {bare:.2f} s for its {own:,} faces; "
        f"a loop's {other:,} faces {theirs:.1f} s, {theirs / bare:.0f}x"
    )


CASES = {
    case.__name__: case
    for case in (unwrap, live, crowd, colors, occlusion, export, tools, enabling, voxels)
}

if __name__ == "__main__":
    texel_stack.register()
    try:
        stack_time(terrain(200), [*UNWRAP, FAST_PACK])  # pays for the imports
        for chosen in sys.argv[1:] or CASES:
            CASES[chosen]()
    finally:
        texel_stack.unregister()
