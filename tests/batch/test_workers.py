"""Worker processes and clusters, and what their faults leave behind."""

import sys

import pytest

from commands import report, run, statuses, written
from texel_stack.batch.cli import run_command

pytestmark = pytest.mark.usefixtures("scene")

# A worker whose exporter goes wrong, half way through the file, for the input `b`.
SABOTEUR = """
import os, sys, time
import bpy
from texel_stack.batch.cli import main
from texel_stack.blender.export.writers import WRITERS
real = WRITERS[".fbx"]
def write(scene, path, engine):
    real(scene, path, engine)
    print(os.getpid(), file=open({log!r}, "a"))
    if scene.name == "b":
        {fault}
WRITERS[".fbx"] = write
main()
"""


def sabotaged(folder, fault, *more):
    command = [sys.executable, "-c", SABOTEUR.format(fault=fault, log=str(folder / "processes"))]
    arguments = [
        "run",
        folder / "in",
        "--recipe",
        "tiling",
        "--out",
        folder / "out",
        "--jobs",
        1,
        *more,
    ]
    return run_command(list(map(str, arguments)), "texel-stack", command)


@pytest.mark.parametrize(
    ("fault", "cause", "processes"),
    [
        ("os.kill(os.getpid(), 9)", "crashed (Killed)", 2),
        ("time.sleep(99)", "more than 8 s", 2),
        ("1 / 0", "ZeroDivisionError", 1),
    ],
)
def test_a_crash_or_a_hang_fails_one_input(tmp_path, models, fault, cause, processes):
    assert sabotaged(tmp_path, fault, "--timeout", 8) == 1
    assert cause in report(tmp_path / "out")["b.obj"]["error"]
    assert written(tmp_path / "out") == ["a.fbx", "c.fbx"]
    assert len(set((tmp_path / "processes").read_text().split())) == processes, "workers are reused"


def test_ctrl_c_leaves_no_partial_file_and_the_next_run_resumes(tmp_path, models):
    assert sabotaged(tmp_path, "time.sleep(0.5); os.kill(os.getppid(), 2); time.sleep(99)") == 130
    assert written(tmp_path / "out") == ["a.fbx"]
    assert sabotaged(tmp_path, "pass") == 0
    assert statuses(tmp_path / "out") == {"a.obj": "unchanged", "b.obj": "done", "c.obj": "done"}


def test_a_dask_cluster_on_loopback(tmp_path, models):
    from distributed import LocalCluster

    (models / "d.fbx").write_text("torn")
    with LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        dashboard_address=None,
    ) as cluster:
        assert (
            run(
                models,
                "--recipe",
                "tiling",
                "--out",
                tmp_path / "out",
                "--scheduler",
                cluster.scheduler_address,
            )
            == 1
        )
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 4
    assert written(tmp_path / "out") == ["a.fbx", "b.fbx", "c.fbx"]
    assert statuses(tmp_path / "out")["d.fbx"] == "failed"
