import sys

import pytest


@pytest.fixture(scope="session")
def add_on():
    import texel_stack

    texel_stack.register()
    yield texel_stack
    texel_stack.unregister()


@pytest.fixture
def scene(add_on, monkeypatch):
    """An empty file. Blender only prints what a handler raises, so that is made a failure."""
    import bpy

    raised = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, fault, trace: raised.append(fault))
    add_on.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    yield bpy.context.scene
    if raised:
        raise raised[0]


@pytest.fixture
def runs(monkeypatch):
    """The type of every step that really runs, in order."""
    from texel_stack.steps import STEPS

    seen = []
    for kind in STEPS.values():

        def run_team(step, calls, original=kind.run_team):
            seen.append(step.type)
            return original(step, calls)

        monkeypatch.setattr(kind, "run_team", run_team)
    return seen
