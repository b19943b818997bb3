import base64
import json
import re

import bpy
import assimp_py
import numpy as np
import pytest
from pytest import approx

from commands import report, run, statuses, written
from judge import Judged
from scenes import UNWRAP, add, color_step, engine_bytes, imported, own, shown, stacked
from texel_stack import api
from texel_stack.batch.cli import run_command

pytestmark = pytest.mark.usefixtures("scene")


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
    assert written(tmp_path / "out") == ["good.fbx"]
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


def test_a_second_run_does_only_what_has_changed(tmp_path, models):
    def again(*more):
        assert run(models, "--recipe", "tiling", "--out", tmp_path / "out", *more) == 0
        return sorted(
            name for name, status in statuses(tmp_path / "out").items() if status == "done"
        )

    assert len(again()) == 3
    (models / "a.obj").touch()
    assert again() == []
    assert report(tmp_path / "out")["a.obj"]["objects"][0]["uv_maps"][0]["density"] == approx(512)
    (models / "a.mtl").write_text("newmtl Other\n")
    (tmp_path / "out" / "b.fbx").write_bytes(b"torn")
    assert again() == ["a.obj", "b.obj"]
    assert len(again("--set", "texel_density.density=64", "--set", "texture_size=512")) == 3
    assert through_assimp(tmp_path / "out" / "c.fbx").density((512, 512)) == approx(64, rel=1e-4)


def test_formats_filters_and_overrides_of_a_files_own_stacks(scene, tmp_path):
    scene.collection.children.link(props := bpy.data.collections.new("Props"))
    for kind in ("cube", "cone", "torus"):
        stacked(add(kind))
    props.objects.link(bpy.data.objects["Cone"]), props.objects.link(bpy.data.objects["Torus"])
    bpy.data.objects["Cone"].hide_set(True)
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "a.blend"))
    saved, out = source.read_bytes(), ["--out", tmp_path / "out", "--set", "3.density=50"]
    assert run(source, *out, "--format", "GLB", "--collection", "props", "--name", "c*") == 0
    assert [(obj.name, own(obj).density()) for obj in imported(tmp_path / "out" / "a.glb")] == [
        ("Cone", approx(50))
    ]
    assert run(source, *out, "--name", "Nothing") == 1
    assert run(source, *out, "--format", "blend") == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out" / "a.blend"))
    assert shown(bpy.data.objects["Cube"]).density() == approx(50)
    assert source.read_bytes() == saved


def test_colors_of_a_gltf_file_stay_the_shaders_numbers(tmp_path):
    api.export([stacked(add("cube"), [color_step("rgba = 0.125")])], tmp_path / "a.glb")
    assert run(tmp_path / "a.glb", "--recipe", "tiling", "--out", tmp_path / "out") == 0
    assert (engine_bytes(tmp_path / "out" / "a.fbx") == 32).all()


def test_check_changes_nothing_and_fails_on_a_finding(tmp_path, models, capsys):
    def check(*more):
        return run_command(["check", str(models / "a.obj"), *map(str, more)], "texel-stack")

    before = sorted(tmp_path.rglob("*"))
    assert check("--density", 256, "--unique") == 0
    assert check("--density", 256, "--set", "texture_size=1024") == 1
    assert "Density is 128 px/m, not 256" in capsys.readouterr().out
    assert check("--unique", "--min-coverage", 50) == 1
    assert check("--recipe", "tiling", "--max-stretch", 1.01) == 0
    assert sorted(tmp_path.rglob("*")) == before


def test_each_object_of_a_file_has_its_own_picture(tmp_path):
    for kind in ("cone", "cube", "cone"):
        add(kind)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    assert run(tmp_path / "in.blend", "--recipe", "tiling", "--out", tmp_path / "out") == 0
    pictures = re.findall(r'src="([^"]*)"', (tmp_path / "out" / "report.html").read_text())
    assert sorted(map(pictures.count, pictures)) == [1, 2, 2]


def test_the_page_has_failures_first_and_names_as_text(tmp_path, models):
    add("cone", uvs=True).name = "<script>$x</script>"
    bpy.ops.wm.save_as_mainfile(filepath=str(models / "d & e.blend"))
    (models / "z.fbx").write_text("torn")
    assert run(models, "--recipe", "tiling", "--out", tmp_path / "out") == 1
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.index("z.fbx") < page.index("a.obj")
    assert "<script>" not in page
    assert "&lt;script&gt;$x" in page
    pictures = re.findall(r'src="([^"]*)"', page)
    assert len(pictures) == 5
    assert all(
        base64.b64decode(each.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")
        for each in pictures
    )


@pytest.mark.parametrize(
    ("recipe", "more", "message"),
    [
        (
            {"steps": [{"type": "pack", "margn": 2}]},
            [],
            r'r\.json: Step 1 \(pack\): unknown key "margn". Did you mean "margin"',
        ),
        (
            {"steps": [{"type": "color", "script": "r = nromal"}]},
            [],
            r"r\.json: Step 1 \(color\): Line 1, column 5",
        ),
        ({"version": 2}, [], "version 2"),
        ({"steps": []}, ["--set", "pack.margin=2"], "has no step pack"),
        ({"steps": [{"type": "pack"}]}, ["--set", "pack.margin=-2"], "from 0 to 4096"),
        ({"steps": []}, ["--set", "margin"], "STEP.KEY=VALUE"),
        ({"steps": []}, ["--jobs", "0"], "from 1 to 256"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_work(tmp_path, capsys, recipe, more, message):
    (tmp_path / "r.json").write_text(json.dumps(recipe))
    assert (
        run(tmp_path / "a.obj", "--recipe", tmp_path / "r.json", "--out", tmp_path / "out", *more)
        == 2
    )
    assert re.search(message, capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


def test_text_files_that_are_cut_short_and_inputs_beside_the_exports(tmp_path, models):
    (models / "out").mkdir()
    bpy.ops.wm.stl_export(filepath=str(models / "out" / "whole.stl"), ascii_format=True)
    (models / "half.stl").write_bytes((models / "out" / "whole.stl").read_bytes()[:700])
    (models / "a.obj").write_text((models / "a.obj").read_text().rstrip().rsplit(" ", 2)[0])
    (models / "b.obj").write_text((models / "b.obj").read_text().rstrip())
    for _ in range(2):
        assert run(models, "--recipe", "tiling", "--out", models / "out", "--force") == 1
        assert statuses(models / "out") == {
            "a.obj": "failed",
            "half.stl": "failed",
            "b.obj": "done",
            "c.obj": "done",
            "whole.stl": "done",
        }
    assert run(models, "--out", tmp_path / "out", "--set", "9.angle=8") == 2
