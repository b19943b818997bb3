"""Our files in headless Godot. GODOT names the executable."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
import texel_stack
from scenes import add, add_rig, color_step, from_faces, paint, stacked
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


def in_godot(folder):
    """What `read.gd` finds in each file of a folder."""
    (folder / "project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("read.gd"), folder)
    command = [os.environ["GODOT"], "--headless", "--path", folder]
    environment = os.environ | {"HOME": str(folder / ".home")}
    for more in (["--import"], ["--script", "read.gd"]):
        done = subprocess.run(
            [*command, *more], env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "found.json").read_text())


def test_uvs_colors_scale_and_rotation(tmp_path):
    obj = from_faces(*shapes.split(shapes.dome(8)))
    paint(obj, "A", []), paint(obj, "B", range(30))
    bpy.ops.object.empty_add()
    obj.parent = bpy.context.object
    steps = [
        {"type": "uv_script", "script": "uv = local.xy / 4 + 0.3"},
        {"type": "uv_script", "uv_map": "A Second", "script": "uv = vertex / 256, local.z"},
        color_step("rgba = vertex / 255, 1 - vertex / 255, 0.125, vertex / 255"),
    ]
    for name in ("out.fbx", "out.glb"):
        api.export([obj.parent, stacked(obj, steps)], tmp_path / name, "godot")
    found = in_godot(tmp_path)
    assert sorted(found) == ["out.fbx", "out.glb"]
    for nodes in found.values():
        for name in ("Empty", "Mesh"):
            assert nodes[name]["basis"] == approx(np.eye(3).ravel(), abs=1e-5), "no scale, no turn"
        point, uv, second, color = (
            np.array(nodes["Mesh"][key]) for key in ("points", "uv", "uv2", "bytes")
        )
        x, z, y = (point * [1, 1, -1]).T  # Godot has Y up, and counts V from the top.
        assert (np.ptp(x), z.max()) == approx((2, 0.6), abs=1e-4)
        assert uv == approx(np.c_[x / 4 + 0.3, 0.7 - y / 4], abs=1e-4)
        assert second[:, 1] == approx(1 - z, abs=1e-4)
        vertex = np.round(second[:, 0] * 256)
        assert set(vertex) == set(range(256))
        assert np.array_equal(color, np.c_[vertex, 255 - vertex, np.full(len(vertex), 32), vertex])


def test_a_character_and_the_decoders(tmp_path):
    obj = add("cube")
    bone = add_rig(obj)
    obj.parent = bone.id_data
    for frame in (1, 5):
        bone.location.x = frame - 1
        bone.keyframe_insert("location", frame=frame)
    obj.shape_key_add()
    obj.shape_key_add(name="Smile").data[0].co.x = -2
    obj.modifiers.new("Subdivision", "SUBSURF")
    for name in ("out.fbx", "out.glb"):
        api.export([stacked(obj)], tmp_path / name, "godot")
    decoders = (
        Path(texel_stack.__file__).parent / "presets/shaders/hidden_offset.gdshaderinc"
    ).read_text()
    use = """uniform float compiled;
        void vertex() { UV += hidden_offset(COLOR.rgb) + hidden_offset_classic(COLOR.rgb); }"""
    (tmp_path / "good.gdshader").write_text(f"shader_type spatial;\n{decoders}{use}")
    (tmp_path / "bad.gdshader").write_text(f"shader_type spatial;\n{use}")
    found = in_godot(tmp_path)
    assert (found.pop("good.gdshader"), found.pop("bad.gdshader")) == (1, 0)
    assert len(found) == 2
    for nodes in found.values():
        assert (nodes["Cube"]["shapes"], nodes["Cube"]["skinned"]) == (["Smile"], True)
        assert nodes["AnimationPlayer"]["animations"]
