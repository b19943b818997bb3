"""One object's stack for the length of one update: taking its input and showing its result."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..kernels.arrays import digest
from ..kernels.color import COLOR_KINDS
from ..kernels.geometry import stretch_of
from ..kernels.mesh import Attribute, Mesh
from ..kernels.outside import ROTATION, Found, Want
from ..stack.evaluate import Outcome, failure
from ..stack.recipe import Recipe
from ..stack.source import Source
from . import carrier, in_place
from .buffers import linear_of, location_of, material_names
from .carrier_nodes import OFF, WATCHING, Column
from .outside import gather
from .properties import read_recipe
from .result import (
    State,
    is_result,
    load_state,
    save_state,
    seen_source,
    store_results,
    store_source,
    stored_results,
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
    _outside: dict[Want, Found] | None = None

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
        turned = linear if ROTATION in self.recipe.wants else stretch_of(linear)
        return digest(state.source, self.recipe, state.materials, turned, state.outside)

    @property
    def looks_at(self) -> set[str]:
        """The names of the objects whose faces the steps read."""
        return {want.name for want in self.recipe.wants if want.kind == "shape"}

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
            if name := in_place.misfit(self.obj, self.recipe):
                in_place.restore(mesh)
                self._refuse(f'On a mesh with shape keys, "{name}" must be a UV map')
                return False
            self._source = in_place.original_source(self.obj, self.recipe)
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
        state.location = location_of(evaluated, depsgraph.scene).tolist()
        self._gather(depsgraph)
        self.stale = self.own_key != state.shown
        if self.stale:
            save_state(self.result, state)
        return True

    def is_behind(self, depsgraph: Any) -> bool:
        """Whether the stack has an input that Python has not seen."""
        evaluated, seen = self.obj.evaluated_get(depsgraph), self.state.outside
        if not evaluated.is_evaluated:
            return False
        if self.looks_at:
            self._gather(depsgraph)
        return self.state.outside != seen or has_tap(evaluated.evaluated_geometry(), self.state.tap)

    def mesh(self, depsgraph: Any) -> Mesh:
        """The input, as last taken."""
        source = self._source or seen_source(self.result, self.state)
        return source.placed(
            np.array(self.state.linear), tuple(self.state.materials), self._gather(depsgraph)
        )

    def show(self, source: Mesh, outcome: Outcome, draft: bool) -> None:
        """Hand what became of `source` to the carrier, or write it into the mesh."""
        state, mesh = self.state, outcome.mesh
        results = {name: mesh.attributes[name] for name in mesh.written}
        store_results(self.result, list(results.values()))
        if state.in_place:
            in_place.write(self.obj.data, results)
        writes = tuple(Column(name, found.domain, found.kind) for name, found in results.items())
        plan = carrier.plan_for(self.recipe, mesh.active, source.attributes, writes)
        carrier.use_plan(self.modifier, plan._replace(moved_maps=self._maps_to_move(writes)))
        self._activate(writes)
        state.shown, state.draft, state.writes = self.own_key, draft, list(results)
        state.recipe, state.reports = self.recipe.to_data(), list(outcome.reports)
        if not self.recipe.teams:
            state.team = ""
        self._report(failure(self.recipe, outcome))

    def _gather(self, depsgraph: Any) -> dict[Want, Found]:
        if self._outside is None:
            location = np.array(self.state.location)
            self._outside = gather(
                self.recipe.wants, self.obj, location, self.state.materials, depsgraph, _pending
            )
            self.state.outside = digest(*(found.key for found in self._outside.values()))
        return self._outside

    def _activate(self, writes: tuple[Column, ...]) -> None:
        """Nodes make nothing active, but they pass on the active names of the object's mesh.

        Without an active UV map, Blender 5 exports none to OBJ, and crashes in UV Warp.
        """
        data = self.obj.data
        if self.obj.type != "MESH" or not data.is_editable:
            return
        colors, own = (
            [name for name, _, kind in writes if kind in COLOR_KINDS],
            data.color_attributes,
        )
        if colors and not own and own.active_color_name not in colors:
            own.active_color_name = colors[0]
            data.update_tag()
        maps = [
            name for name, _, kind in writes if kind == "FLOAT2" and name not in data.attributes
        ]
        if (
            maps
            and maps[0] not in self.state.writes
            and not data.uv_layers
            and bpy.app.version >= (5, 0)
        ):
            # Removed as an attribute, a map leaves its name active.
            data.attributes.remove(data.attributes[data.uv_layers.new(name=maps[0]).name])

    def _keep(self, source: Source) -> None:
        """Store the input in the result, if it is new."""
        state = self.state
        reads = [read.name for read in self.recipe.reads(source.active)]
        key = digest(source.key, reads)
        if key != state.source:
            topology = digest(
                source.topology.key, source.topology.edge_vertices, len(source.position)
            )
            store_source(self.result, source, topology == state.topology)
            state.topology, state.source, state.reads = topology, key, reads
            state.active, state.uv_maps = list(source.active), list(source.uv_maps)

    def _maps_to_move(self, writes: tuple[Column, ...]) -> tuple[str, ...]:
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


def _pending(obj: Any) -> dict[str, Attribute]:
    """A stack's newest results, unless a modifier below it may change them."""
    other = Stacked.of(obj)
    if other is None or not (other.state.in_place or other.modifier.show_viewport):
        return {}
    below = obj.modifiers[obj.modifiers.find(other.modifier.name) + 1 :]
    return (
        stored_results(other.result, other.state)
        if all(each.type == "ARMATURE" for each in below)
        else {}
    )
