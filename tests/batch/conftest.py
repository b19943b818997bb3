import bpy
import pytest

from scenes import add


@pytest.fixture
def models(tmp_path):
    (tmp_path / "in").mkdir()
    add("cube", uvs=True)
    for name in "abc":
        bpy.ops.wm.obj_export(filepath=str(tmp_path / "in" / f"{name}.obj"))
    return tmp_path / "in"
