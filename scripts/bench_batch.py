"""Time `texel-stack run` on a folder, beside a script of stock Blender: bench_batch.py FOLDER"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy

from texel_stack.batch.inputs import plan
from texel_stack.blender.files import load

ops: Any = bpy.ops
context: Any = bpy.context


def stock(folder: Path, out: Path) -> None:
    """Import, Smart UV Project, Pack Islands and export. It packs once for each file."""
    for source, target in plan([folder], out, "fbx"):
        load(source)
        objects = context.view_layer.objects
        for obj in objects:
            obj.select_set(obj.type == "MESH" and obj.visible_get() and bool(obj.data.polygons))
        objects.active = context.selected_objects[0]
        ops.object.mode_set(mode="EDIT")
        ops.mesh.select_all(action="SELECT")
        ops.uv.smart_project()
        ops.uv.select_all(action="SELECT")
        ops.uv.pack_islands(margin_method="FRACTION", margin=2 / 2048)
        ops.object.mode_set(mode="OBJECT")
        ops.export_scene.fbx(filepath=str(target))


def ours(folder: Path, out: Path, jobs: int) -> None:
    """The command, with its checks and reports."""
    command = [sys.executable, "-m", "texel_stack", "run", str(folder), "--recipe", "atlas"]
    subprocess.run(
        [*command, "--out", str(out), "--jobs", str(jobs)], check=True, capture_output=True
    )


if __name__ == "__main__":
    models = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as name:
        cases: dict[str, Any] = {
            "--jobs 1": (ours, Path(name, "one"), 1),
            "--jobs 2": (ours, Path(name, "two"), 2),
            "unchanged rerun": (ours, Path(name, "two"), 2),
            "stock": (stock, Path(name)),
        }
        for label, (run, *arguments) in cases.items():
            start = time.perf_counter()
            run(models, *arguments)
            print(f"batch, {label}: {time.perf_counter() - start:.1f} s", flush=True)
