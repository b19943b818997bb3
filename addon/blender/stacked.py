"""One object's stack for the length of one update: taking its input and showing its result."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels.arrays import digest
from ..kernels.geometry import stretch_of
from ..kernels.mesh import Mesh
from ..stack.evaluate import Outcome
from ..stack.recipe import Recipe
from ..stack.source import Source
from . import carrier, in_place
from .buffers import linear_of, material_names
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
from .tap import LostTapError, has_tap, read_tap


@dataclass(eq=False)
class Stacked:
    """Holds Blender references, so it must not outlive the update."""

    obj: Any
    modifier: Any
    result: Any
    state: State
    recipe: Recipe
    stale: bool = False
    _source: Source | None = None

    @classmethod
    def of(cls, obj: Any) -> "Stacked | None":
        """An object's stack, if it has a whole one."""
        modifier = carrier.find(obj)
        result = modifier and carrier.get_input(modifier, "Result")
        if not is_result(result):
            return None
        return cls(obj, modifier, result, load_state(result), read_recipe(obj))

    @property
    def own_key(self) -> str:
        """A digest of all that the result depends on, other objects apart."""
        state, linear = self.state, np.array(self.state.linear)
        turns = any(step.enabled and step.uses_rotation for step in self.recipe.steps)
        return digest(
            state.source, self.recipe, state.materials, linear if turns else stretch_of(linear)
        )

    @property
    def tapped(self) -> bool:
        """Whether the input was read anew in this update."""
        return self._source is not None

    def take_input(self, depsgraph: Any) -> bool:
        """Note what reaches the stack now. False if it is not evaluated, or cannot be read."""
        state, evaluated = self.state, self.obj.evaluated_get(depsgraph)
        shown = getattr(self.modifier, "show_" + depsgraph.mode.lower())
        if (
            not (evaluated.is_evaluated and (shown or state.in_place))
            or tuple(self.result.location) == OFF
        ):
            return False
        if state.in_place:
            mesh = self.obj.data
            if name := in_place.misfit(mesh, self.recipe):
                in_place.restore(mesh)
                self._refuse(f'On a mesh with shape keys, "{name}" must be a UV map')
                return False
            self._source = in_place.original_source(mesh, self.recipe)
        else:
            geometry = evaluated.evaluated_geometry()
            mesh = geometry.mesh_base
            try:
                self._source = read_tap(evaluated, geometry, depsgraph, self.recipe, state.tap)
            except LostTapError:
                self._report_lost_tap()
                return False
        if self._source is not None:
            self._keep(self._source)
            switch_tap(self.result, WATCHING)
        if not state.source:
            return False
        state.materials = list(material_names(self.obj, mesh))
        state.linear = linear_of(evaluated, depsgraph.scene).tolist()
        self.stale = self.own_key != state.shown
        if self.stale:
            save_state(self.result, state)
        return True

    def is_tapped(self, depsgraph: Any) -> bool:
        """Whether the carrier has an input that Python has not seen."""
        evaluated = self.obj.evaluated_get(depsgraph)
        return bool(evaluated.is_evaluated) and has_tap(
            evaluated.evaluated_geometry(), self.state.tap
        )

    def mesh(self) -> Mesh:
        """The input, as last taken."""
        source = self._source or seen_source(self.result, self.state)
        return source.placed(np.array(self.state.linear), tuple(self.state.materials))

    def show(self, outcome: Outcome, draft: bool) -> None:
        """Hand an outcome to the carrier, or write it into the mesh."""
        state, mesh = self.state, outcome.mesh
        results = {name: mesh.attributes[name] for name in mesh.written}
        store_results(self.result, list(results.values()))
        if state.in_place:
            in_place.write(self.obj.data, results)
        writes = tuple(Write(name, found.domain, found.kind) for name, found in results.items())
        # Nodes see a vertex group as an attribute, but Python does not, so no copy could match it.
        groups = self.obj.vertex_groups
        watches = tuple(
            read for read in self.recipe.watches(mesh.active_uv) if read.name not in groups
        )
        plan = Plan(watches, writes, self._maps_to_move(writes))
        if group_key(self.modifier.node_group) != plan.key:
            self.modifier.node_group = carrier_group(plan)
            carrier.set_input(self.modifier, "Result", self.result)
            carrier.set_input(self.modifier, "Tap", state.tap)
        state.shown, state.draft, state.writes = self.own_key, draft, list(results)
        state.recipe, state.reports = self.recipe.to_data(), list(outcome.reports)
        if not self.recipe.teams:
            state.team = ""
        steps = zip(self.recipe.steps, outcome.reports, strict=True)
        self._report(
            "".join(f"{step.label}: {report.error}" for step, report in steps if report.error)
        )

    def _keep(self, source: Source) -> None:
        """Store the input in the result, if it is new."""
        state = self.state
        reads = [read.name for read in self.recipe.reads(source.active_uv)]
        key = digest(source.key, reads)
        if key != state.source:
            topology = digest(
                source.topology.key, source.topology.edge_vertices, len(source.position)
            )
            store_source(self.result, source, topology == state.topology)
            state.topology, state.source, state.reads = topology, key, reads
            state.active_uv, state.uv_maps = source.active_uv, list(source.uv_maps)

    def _maps_to_move(self, writes: tuple[Write, ...]) -> tuple[str, ...]:
        """The maps to move to the end in turn, so that the mesh's own lead, in their own order.

        The order is that of an engine's UV channels, and node modifiers can shuffle it.
        """
        if sum(each.type == "NODES" for each in self.obj.modifiers) == 1:
            return ()
        maps = self.state.uv_maps
        own = self.obj.data.uv_layers.keys() if self.obj.type == "MESH" else []
        added = [name for name, _, kind in writes if kind == "FLOAT2"]
        return tuple(dict.fromkeys([name for name in own if name in maps] + maps + added))[1:]

    def _report_lost_tap(self) -> None:
        below = self.obj.modifiers[self.obj.modifiers.find(self.modifier.name) + 1 :]
        names = " and ".join(f'"{each.name}"' for each in below if each.type == "NODES")
        switch_tap(self.result, OFF)
        self._refuse(f"The stack cannot read the mesh from here. Move it below {names}")

    def _refuse(self, error: str) -> None:
        self.state.shown, self.state.reports = "", []
        self._report(error)

    def _report(self, error: str) -> None:
        self.state.error = error
        save_state(self.result, self.state)
        carrier.set_input(self.modifier, "Message", error and f'{error} (on "{self.obj.name}")')
