"""What users install works, in a process of its own."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"

FROM_THE_ZIP = """
import sys, bpy
archive, out = sys.argv[1:]
install = bpy.ops.extensions.package_install_files
install(filepath=archive, repo="user_default", enable_on_install=True)
assert "scipy" not in sys.modules
sys.path.sort(key=lambda folder: "extensions" not in folder)  # ahead of the tests' own SciPy
bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
bpy.ops.texel_stack.use_preset(preset="atlas")
bpy.ops.export_scene.fbx(filepath=out)
print("scipy:", sys.modules["scipy"].__file__)
assert "texel_stack" not in sys.modules
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.texel_stack")
"""


def run(*command, **environment):
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_unwrapped(path):
    from scenes import imported, own

    result = own(*imported(path))
    result.assert_valid()
    assert result.coverage > 0.4


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, ROOT / "scripts" / "build.py", folder, "linux-x64")
    return folder / "texel_stack-linux-x64.zip"


@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux zip")
def test_the_zip_runs_the_main_job_on_its_own_scipy(scene, archive, tmp_path):
    assert not [name for name in zipfile.ZipFile(archive).namelist() if "numpy" in name]
    user = tmp_path / "user"
    user.mkdir()
    said = run(
        sys.executable,
        "-c",
        FROM_THE_ZIP,
        archive,
        tmp_path / "a.fbx",
        BLENDER_USER_RESOURCES=str(user),
    )
    assert f"scipy: {user}" in said
    assert_unwrapped(tmp_path / "a.fbx")


@pytest.mark.skipif("BLENDER" not in os.environ, reason="needs BLENDER, an executable")
def test_the_command_inside_a_blender_executable(scene, archive, tmp_path):
    (tmp_path / "user").mkdir()
    (tmp_path / "a.obj").write_text(TETRAHEDRON)
    (tmp_path / "b.obj").write_text(TETRAHEDRON)
    blender, user = os.environ["BLENDER"], {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    run(
        blender,
        "--command",
        "extension",
        "install-file",
        "-r",
        "user_default",
        "-e",
        archive,
        **user,
    )
    command = [
        "--background",
        "--command",
        "texel_stack",
        "run",
        tmp_path / "a.obj",
        tmp_path / "b.obj",
    ]
    run(blender, *command, "--out", tmp_path / "out", **user)
    assert_unwrapped(tmp_path / "out" / "b.fbx")


def test_the_wheel_gives_the_package_and_the_command(scene, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "addon", source / "addon")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, source)
    (tmp_path / "a.obj").write_text(TETRAHEDRON)
    question = (
        "import sys, texel_stack; print(texel_stack.__file__, {'bpy', 'scipy'} & {*sys.modules})"
    )
    assert run(sys.executable, "-c", question, PYTHONPATH=str(site)).split() == [
        f"{site}/texel_stack/__init__.py",
        "set()",
    ]
    run(
        site / "bin" / "texel-stack",
        "run",
        tmp_path / "a.obj",
        "--out",
        tmp_path / "out",
        PYTHONPATH=str(site),
    )
    assert_unwrapped(tmp_path / "out" / "a.fbx")


def test_the_demo(scene, tmp_path):
    from scenes import imported, own

    run(sys.executable, ROOT / "scripts" / "demo.py", tmp_path)
    pipe, statue, wall = map(own, imported(tmp_path / "demo.fbx"))
    statue.assert_valid()
    assert [pipe.density(), wall.density()] == pytest.approx([512, 512], rel=1e-4)


def test_both_packages_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text())
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]
