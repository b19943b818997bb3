"""Clicks and types in a real window under Xvfb. Screenshots are left in build/window."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "scenario",
    [
        "panel",
        "editing",
        "search",
        "idle",
        "render",
        "dragging",
        "best",
        "scripts",
        "previews",
        "previews_in_edit_mode",
        "failing_operator",
        "summary",
        "density",
        "uv_editor",
        "exporting",
        "every_step",
        "generators",
        "random_actions",
        "readme",
    ],
)
def test_in_a_window(scenario, tmp_path):
    folder = HERE.parents[1] / "build" / "window" / scenario
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command = [
        "xvfb-run",
        "-a",
        "-s",
        "-screen 0 1400x900x24",
        "timeout",
        "1200" if "WALKS" in os.environ else "120",
        os.environ["BLENDER"],
    ]
    command += [
        "--factory-startup",
        "--enable-event-simulate",
        "--window-geometry",
        "0",
        "0",
        "1400",
        "900",
    ]
    command += ["--python-exit-code", "1", "--python", HERE / "drive.py", "--", scenario, folder]
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    _, failed, trace = (done.stdout + done.stderr).partition("Traceback")
    assert not failed, trace
    assert (folder / "passed").exists(), done.stderr
