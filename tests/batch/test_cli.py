import json

import bpy
import assimp_py
import numpy as np
import pytest
from pytest import approx

from judge import Judged
from scenes import UNWRAP, add, stacked
from texel_stack.batch.cli import run_command

pytestmark = pytest.mark.usefixtures("scene")


def run(*arguments):
    return run_command(["run", *map(str, arguments)], "texel-stack")


def through_assimp(path):
    (mesh,) = assimp_py.import_file(str(path), assimp_py.Process_Triangulate).meshes
    corners = np.reshape(mesh.indices, (-1, 3))
    return Judged(
        np.reshape(mesh.vertices, (-1, 3))[corners], np.reshape(mesh.texcoords[0], (-1, 2))[corners]
    )


def test_every_format_in_a_tree(tmp_path):
    folder = tmp_path / "in" / "naïve 模型"
    folder.mkdir(parents=True)
    add("cylinder", vertices=8).data.shade_smooth()
    bpy.ops.export_scene.fbx(filepath=str(folder / "a.fbx"))
    bpy.ops.export_scene.gltf(filepath=str(folder / "b.glb"))
    bpy.ops.export_scene.gltf(filepath=str(folder / "c.gltf"), export_format="GLTF_SEPARATE")
    bpy.ops.wm.obj_export(filepath=str(folder / "d.obj"))
    bpy.ops.wm.ply_export(filepath=str(folder / "e.ply"))
    bpy.ops.wm.stl_export(filepath=str(folder / "f.stl"))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "g.blend"))
    (folder / "f.stl").rename(folder / "f.v2.STL")
    assert run(tmp_path / "in", "--recipe", "atlas", "--out", tmp_path / "out") == 0
    outputs = sorted((tmp_path / "out" / folder.name).iterdir())
    assert [path.name for path in outputs] == [f"{name}.fbx" for name in [*"abcde", "f.v2", "g"]]
    for path in outputs:
        result = through_assimp(path)
        result.assert_valid()
        assert result.islands <= 5
        assert result.gap() >= 4


def test_a_blend_uses_its_own_stacks_unless_given_a_recipe(tmp_path):
    stacked(add("cube"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    (tmp_path / "mine.json").write_text(
        json.dumps({"steps": [*UNWRAP, {"type": "texel_density", "density": 77}]})
    )
    for more, density in (
        ([], 300),
        (["--recipe", tmp_path / "mine.json"], 77),
        (["--recipe", "tiling"], 512),
    ):
        assert run(tmp_path / "a.blend", "--out", tmp_path / "out", *more) == 0
        assert through_assimp(tmp_path / "out" / "a.fbx").density() == approx(density, rel=1e-4)


def test_scripts_in_a_blend_do_not_run(tmp_path):
    add("cube")
    text = bpy.data.texts.new("run.py")
    text.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    text.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert run(tmp_path / "a.blend", "--out", tmp_path / "out") == 0
    assert not (tmp_path / "ran").exists()


def test_a_bad_input_fails_alone(tmp_path, capsys):
    add("cube")
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "good.obj"))
    bad = [
        tmp_path / name
        for name in ("a.fbx", "b.glb", "c.blend", "d.obj", "e.stl", "f.ply", "g.txt")
    ]
    for path in bad:
        path.write_text("torn")
    assert (
        run(*bad, tmp_path / "missing.obj", tmp_path / "good.obj", "--out", tmp_path / "out") == 1
    )
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good.fbx"]
    said = capsys.readouterr().err
    assert all(f"failed  {path}: " in said for path in [*bad, tmp_path / "missing.obj"])


def test_wrong_usage_is_refused_before_any_work(tmp_path, capsys):
    for name in ("a.fbx", "b.obj", "B.stl"):
        (tmp_path / name).write_text("original")
    (tmp_path / "empty").mkdir()
    out = ["--out", tmp_path / "out"]
    for arguments, message in (
        ([tmp_path / "a.fbx"], "--out"),
        ([tmp_path / "a.fbx", "--recipe", "atlass", *out], "neither a file nor a preset"),
        ([tmp_path / "a.fbx", "--out", tmp_path], "overwrite the input"),
        ([tmp_path, *out], "overwrite the export"),
        ([tmp_path / "empty", *out], "found no file"),
        ([tmp_path / "a.fbx", "--out", tmp_path / "b.obj"], "must be a folder"),
    ):
        assert run(*arguments) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    assert (tmp_path / "a.fbx").read_text() == "original"
