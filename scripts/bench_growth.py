"""How time and memory grow with the mesh, and with the length of a batch. Linux only."""

import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import bench
import bench_all
import numpy as np
from bench import context, ops, timed

import texel_stack
from texel_stack import api
from texel_stack.batch.convert import convert
from texel_stack.batch.job import Job


def head(triangles: int) -> Any:
    """Suzanne, subdivided until she has about so many."""
    ops.wm.read_homefile(use_empty=True)
    ops.mesh.primitive_monkey_add()
    context.object.modifiers.new("Subdivision", "SUBSURF").levels = 5
    if triangles < 1_000_000:
        context.object.modifiers.new("Decimate", "DECIMATE").ratio = triangles / 1_007_616
    ops.object.convert()
    return context.object


MESHES: dict[str, Any] = {
    "shell in 49 islands": lambda triangles: bench_all.build(triangles, 1)[0],
    "hills in one island": bench.terrain,
    "head": head,
}


def megabytes(field: str) -> float:
    """VmRSS is this process's memory now, and VmHWM its peak."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def through_atlas(path: str) -> None:
    """Print the seconds, and the peak megabytes above the open file's. For a new process."""
    bench.stack_time(bench.terrain(200), bench.UNWRAP)  # pays for the imports
    ops.wm.open_mainfile(filepath=path)
    before = megabytes("VmRSS")
    seconds = timed(partial(api.set_recipe, context.object, "atlas"))
    print("took", seconds, megabytes("VmHWM") - before)


def meshes(folder: Path) -> None:
    """100,000 and 1,000,000 triangles, in turn: the least of three runs."""

    def measured(path: Path) -> list[float]:
        said = subprocess.check_output([sys.executable, __file__, path])
        return [float(each) for each in re.findall(rb"took (\S+) (\S+)", said)[0]]

    paths = {triangles: folder / f"{triangles}.blend" for triangles in (100_000, 1_000_000)}
    for name, build in MESHES.items():
        for triangles, path in paths.items():
            build(triangles)
            ops.wm.save_as_mainfile(filepath=str(path))
        runs = [list(map(measured, paths.values())) for _ in range(3)]
        (seconds, memory), (longer, more) = np.min(runs, axis=0)
        print(
            f"atlas, {name}: {seconds:.2f} s and {memory:.0f} MB, then {longer:.1f} s and "
            f"{more:.0f} MB; {longer / seconds:.1f}x and {more / memory:.1f}x",
            flush=True,
        )


def files(folder: Path) -> None:
    """What a batch's worker does, 500 times, with each kind of input in turn."""
    bench.terrain(2000)
    writers = {
        "obj": ops.wm.obj_export,
        "fbx": ops.export_scene.fbx,
        "glb": ops.export_scene.gltf,
        "blend": ops.wm.save_as_mainfile,
    }
    for suffix, write in writers.items():
        write(filepath=str(folder / f"in.{suffix}"))
    recipe, start, seen = {"steps": [*bench.UNWRAP, bench.FAST_PACK]}, time.perf_counter(), []
    for suffix in list(writers) * 125:
        paths = str(folder / f"in.{suffix}"), str(folder / "out.fbx")
        convert(Job(*paths, "unity", recipe, [], [], [], {}, pictures=True))
        seen.append(megabytes("VmRSS"))
    after = ", ".join(f"{seen[count - 1]:.0f} MB after {count}" for count in (20, 100, 300, 500))
    print(f"500 files in {time.perf_counter() - start:.0f} s: {after}")


if __name__ == "__main__":
    texel_stack.register()
    try:
        if sys.argv[1:]:
            through_atlas(sys.argv[1])
        else:
            with tempfile.TemporaryDirectory() as name:
                meshes(Path(name))
                files(Path(name))
    finally:
        texel_stack.unregister()
