"""Bringing a stack's result up to date, after Blender has evaluated the modifiers above it."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import bpy

from ..kernels.arrays import Floats, digest
from ..kernels.geometry import stretch_of
from ..kernels.mesh import Mesh
from ..stack.evaluate import Memory, Outcome, evaluate
from ..stack.recipe import Recipe
from ..stack.source import Source
from . import carrier, in_place
from .buffers import active_uv_name, linear_of, material_names, read_source
from .carrier_nodes import OFF, WATCHING, Plan, Write, carrier_group
from .nodes import group_key
from .properties import read_recipe
from .result import (
    State,
    is_result,
    load_state,
    save_state,
    seen_source,
    store_results,
    store_source,
    switch_tap,
)
from .tap import LostTapError, read_tap

_REMEMBERED_CORNERS = 3_000_000  # over all objects; the most recent one is always kept
_memories: OrderedDict[int, tuple[Memory, int]] = OrderedDict()


@dataclass
class _Stack:
    """One object's stack during one refresh."""

    obj: bpy.types.Object
    modifier: Any
    result: Any
    state: State
    recipe: Recipe


def refresh(obj: bpy.types.Object, depsgraph: Any) -> None:
    """Evaluate an object's stack if anything that it reads has changed."""
    modifier = carrier.find(obj)
    result = modifier and carrier.get_input(modifier, "Result")
    evaluated = obj.evaluated_get(depsgraph)
    if not (is_result(result) and evaluated.is_evaluated):
        return
    stack = _Stack(obj, modifier, result, load_state(result), read_recipe(obj))
    state, recipe = stack.state, stack.recipe
    shown = modifier.show_render if depsgraph.mode == "RENDER" else modifier.show_viewport
    if not (shown or state.in_place) or tuple(result.location) == OFF:
        return

    if state.in_place:
        source, materials = _own_source(obj.data, recipe), material_names(obj, obj.data)
    else:
        geometry = evaluated.evaluated_geometry()
        try:
            source = read_tap(evaluated, geometry, depsgraph, recipe)
        except LostTapError:
            _report_lost_tap(stack)
            return
        materials = material_names(obj, geometry.mesh_base)
    if source is None and not state.source:
        return
    changed = source is not None and _keep_source(stack, source)
    linear = linear_of(evaluated, depsgraph.scene)
    setup = _setup_key(recipe, linear, materials)
    if changed or setup != state.setup:
        mesh = (source or seen_source(result, state)).placed(linear, materials)
        state.setup = setup
        _show(stack, evaluate(mesh, recipe, _memory(obj, mesh)))
    if source is not None:
        switch_tap(result, WATCHING)


def forget() -> None:
    """Free every cache."""
    _memories.clear()


def _own_source(mesh: Any, recipe: Recipe) -> Source:
    """A mesh as it was before results were written into it."""
    originals = in_place.originals(mesh)
    active_uv = active_uv_name(mesh)
    if originals.get(active_uv, True) is None:
        active_uv = active_uv_name(None)
    names = [read.name for read in recipe.reads(active_uv)]
    source = read_source(mesh, names, active_uv)
    for name, original in originals.items():
        source.attributes.pop(name, None)
        if original:
            source.attributes[name] = original
    return source


def _keep_source(stack: _Stack, source: Source) -> bool:
    """Store the input in the result if it is new, and say whether it was."""
    state = stack.state
    reads = [read.name for read in stack.recipe.reads(source.active_uv)]
    key = digest(source.key, reads, source.uv_maps)
    if key == state.source:
        return False
    topology = digest(source.topology.key, source.topology.edge_vertices, len(source.position))
    store_source(stack.result, source, topology == state.topology)
    state.topology, state.source, state.reads = topology, key, reads
    state.active_uv, state.uv_maps = source.active_uv, list(source.uv_maps)
    return True


def _setup_key(recipe: Recipe, linear: Floats, materials: tuple[str, ...]) -> str:
    turns = any(step.enabled and step.uses_rotation for step in recipe.steps)
    return digest(recipe, materials, linear if turns else stretch_of(linear))


def _memory(obj: bpy.types.Object, mesh: Mesh) -> Memory:
    memory, _ = _memories.pop(obj.session_uid, (Memory(), 0))
    # Small meshes cost more to remember than their corners say.
    corners = len(mesh.topology.corner_vertex) + 3000
    room = _REMEMBERED_CORNERS - corners - sum(size for _, size in _memories.values())
    while room < 0 and _memories:
        room += _memories.popitem(last=False)[1][1]
    _memories[obj.session_uid] = memory, corners
    return memory


def _show(stack: _Stack, outcome: Outcome) -> None:
    state, mesh = stack.state, outcome.mesh
    results = {name: mesh.attributes[name] for name in mesh.written}
    store_results(stack.result, list(results.values()))
    if state.in_place:
        in_place.write(stack.obj.data, results)  # type: ignore[arg-type]
    reads = stack.recipe.reads(mesh.active_uv)
    writes = tuple(Write(name, found.domain, found.kind) for name, found in results.items())
    plan = Plan(reads, writes, () if state.in_place else _out_of_order(stack.obj, state.uv_maps))
    if group_key(stack.modifier.node_group) != plan.key:
        stack.modifier.node_group = carrier_group(plan)
        carrier.set_input(stack.modifier, "Result", stack.result)
    state.writes = list(results)
    failures = zip(stack.recipe.steps, outcome.reports, strict=True)
    state.recipe, state.reports = stack.recipe.to_data(), list(outcome.reports)
    _report(
        stack, "".join(f"{step.label}: {report.error}" for step, report in failures if report.error)
    )


def _out_of_order(obj: Any, maps: list[str]) -> tuple[str, ...]:
    """The maps to move to the end, so that the mesh's own lead, in their own order.

    The order is that of an engine's UV channels, and Join Geometry shuffles it.
    """
    own = obj.data.uv_layers.keys() if obj.type == "MESH" else []
    wanted = [name for name in own if name in maps] + [name for name in maps if name not in own]
    return () if wanted == maps else tuple(wanted[1:])


def _report_lost_tap(stack: _Stack) -> None:
    below = list(stack.obj.modifiers)[stack.obj.modifiers.find(stack.modifier.name) + 1 :]
    names = " and ".join(f'"{each.name}"' for each in below if each.type == "NODES")
    switch_tap(stack.result, OFF)
    stack.state.setup, stack.state.reports = "", []
    _report(stack, f"The stack cannot read the mesh from here. Move it below {names}")


def _report(stack: _Stack, error: str) -> None:
    stack.state.error = error
    save_state(stack.result, stack.state)
    carrier.set_input(stack.modifier, "Message", error and f'{error} (on "{stack.obj.name}")')
