"""Write the extension zips, SciPy included: build.py FOLDER [PLATFORM...]"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy

ROOT = Path(__file__).parents[1]
WHEEL_CACHE = ROOT / "build" / "wheels"
# The Python of Blender 4.5, of Blender 5.2, and of Linux distributions' own builds.
SCIPY = {"3.11": "1.15.3", "3.13": "1.15.3", "3.14": "1.16.3"}
PLATFORMS = {
    "windows-x64": ("win_amd64", ["3.11", "3.13"]),
    "macos-arm64": ("macosx_12_0_arm64", ["3.11", "3.13"]),
    "macos-x64": ("macosx_10_13_x86_64", ["3.11"]),
    "linux-x64": ("manylinux2014_x86_64", ["3.11", "3.13", "3.14"]),
}


def wheel(tag: str, python: str) -> Path:
    """SciPy for one platform and Python, downloaded once."""
    folder = WHEEL_CACHE / f"{tag}-{python}-{SCIPY[python]}"
    if not any(folder.glob("*.whl")):
        folder.mkdir(parents=True, exist_ok=True)
        # Moved in whole, so that a build running beside this one never sees half a wheel.
        with tempfile.TemporaryDirectory(dir=folder) as download:
            command = [
                sys.executable,
                "-m",
                "pip",
                "download",
                "--quiet",
                "--no-deps",
                "--dest",
                download,
            ]
            command += ["--only-binary=:all:", "--platform", tag, "--python-version", python]
            subprocess.run([*command, f"scipy=={SCIPY[python]}"], check=True)
            for each in Path(download).iterdir():
                each.replace(folder / each.name)
    return next(folder.glob("*.whl"))


def build(platform: str, folder: Path) -> Path:
    """Blender wants the manifest beside `__init__.py`, so the zip is built from a staged copy."""
    tag, pythons = PLATFORMS[platform]
    target = folder / f"texel_stack-{platform}.zip"
    with tempfile.TemporaryDirectory() as name:
        stage = Path(name, "texel_stack")
        shutil.copytree(ROOT / "addon", stage, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "LICENSE", stage)
        (stage / "wheels").mkdir()
        wheels = [Path(shutil.copy(wheel(tag, python), stage / "wheels")) for python in pythons]
        added = f"platforms = {json.dumps([platform])}\n"
        added += f"wheels = {json.dumps([f'./wheels/{each.name}' for each in wheels])}\n"
        (stage / "blender_manifest.toml").write_text(
            added + (ROOT / "blender_manifest.toml").read_text()
        )
        scripts = bpy.utils.system_resource("SCRIPTS")  # type: ignore[attr-defined]
        tool = Path(scripts, "addons_core/bl_pkg/cli/blender_ext.py")
        command = [sys.executable, str(tool), "build", "--source-dir", str(stage)]
        subprocess.run([*command, "--output-filepath", str(target)], check=True)
    return target


if __name__ == "__main__":
    destination = Path(sys.argv[1]).absolute()
    destination.mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or PLATFORMS:
        build(chosen, destination)
