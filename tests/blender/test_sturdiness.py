"""Random actions, faults, leaks and the size of files. WALKS=N makes N long random runs."""

import gc
import os
import resource
import sys

import bpy
import numpy as np
import pytest

from scenes import UNWRAP, add, add_colors, color_step, shown, stacked
from texel_stack import api
from texel_stack.blender import apply
from walk import walk

pytestmark = pytest.mark.usefixtures("scene")
WALKS = int(os.environ.get("WALKS", "0"))
PAINTED = [*UNWRAP, {"type": "pack", "effort": "fast"}, color_step("r = normal.z")]


@pytest.mark.parametrize("seed", range(WALKS or 3))
def test_random_actions(tmp_path, seed):
    assert len(list(walk(seed, 200 if WALKS else 50, tmp_path))) >= 50


@pytest.mark.parametrize("fault", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("where", ["_prepared", "_replace_mesh", "ensure_active", "remove_stack"])
def test_a_fault_in_the_middle_of_apply_loses_nothing(monkeypatch, where, fault):
    objects = [add("cube"), add("cone")]
    for obj in objects:
        obj.modifiers.new("Subdivision", "SUBSURF")
        stacked(obj, [*UNWRAP, {"type": "pack", "effort": "fast", "atlas": "Both"}])

    def facts():
        return [
            (
                obj.data.name,
                len(obj.data.polygons),
                obj.modifiers.keys(),
                api.get_recipe(obj),
                shown(obj).uv.tobytes(),
            )
            for obj in objects
        ]

    real, calls, before = getattr(apply, where), [], facts()

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise fault
        return real(*arguments)

    monkeypatch.setattr(apply, where, failing)
    with pytest.raises(fault):
        api.apply(objects[0])
    after = facts()
    assert after == before or all(not obj.modifiers for obj in objects), "neither, or both"
    assert [each[-1] for each in after] == [each[-1] for each in before]


@pytest.mark.parametrize("suffix", ["fbx", "glb"])
@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_disk_that_takes_no_file_keeps_the_old_one(tmp_path, monkeypatch, suffix, trouble):
    obj, path = stacked(add("monkey")), tmp_path / f"out.{suffix}"
    api.export([obj], path)
    old, limit, user = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE), os.geteuid()
    monkeypatch.setattr("sys.excepthook", lambda *_: None)  # Blender prints its exporter's fault.
    try:
        if trouble == "full":
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2, limit[1]))
        else:
            tmp_path.chmod(0o555)
            os.seteuid(user or 65534)
        with pytest.raises(api.TexelStackError, match=r"too large|denied"):
            api.export([obj], path)
    finally:
        os.seteuid(user)
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        tmp_path.chmod(0o755)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [old]
    assert [each.name for each in bpy.context.scene.objects] == ["Suzanne"]


def test_a_stack_adds_at_most_64_bytes_a_corner_to_a_file(tmp_path):
    def size():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), compress=False)
        return (tmp_path / "a.blend").stat().st_size

    obj = add("monkey", uvs=True)
    add_colors(obj, "Color", "BYTE_COLOR", "CORNER", 0.5)
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 3
    before = size()
    stacked(obj, PAINTED)
    assert (size() - before) / (2 * len(shown(obj).uv)) <= 64


def test_a_thousand_edits_leak_nothing():
    obj = stacked(add("cube"), PAINTED)

    def edit(times):
        for step in range(times):
            obj.data.vertices[0].co.z = np.sin(step) / 3 - 1
            obj.texel_stack.steps[3].settings.script = f"r = normal.z * {step % 7}"
            bpy.context.view_layer.update()
        gc.collect()
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return sys.getallocatedblocks(), len(bpy.data.user_map())

    (objects, blocks), (later, more) = edit(50), edit(1000)
    assert more == blocks
    assert later - objects < 100, "Python objects, arrays among them"
