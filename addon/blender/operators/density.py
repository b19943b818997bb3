"""Measuring and setting texel density."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy import props

from ...errors import TexelStackError
from ...kernels.work import Work
from ...stack.measure import Density, Measured, density_of
from ...steps.texel_density import TexelDensity
from ...steps.transform import Transform
from .. import carrier
from ..modes import object_mode
from ..modified import measured, read_for, with_islands
from ..properties import annotations, in_users_unit, read_step
from ..selection import chosen_objects, has_own_selection
from .one_shot import OneShot, operator_for
from .tool import Tool

SETTINGS = annotations(TexelDensity, in_stack=False)
HOW_TO_MEASURE = {name: SETTINGS[name] for name in ("texture_size", "from_image", "uv_map")} | {
    "from_stack": props.BoolProperty(
        name="Size from Stacks",
        description="Objects with a stack use its texture size",
        options={"SKIP_SAVE"},
    )
}
_ISLANDS = {
    "whole_islands": props.BoolProperty(
        name="Whole Islands",
        description="In Edit Mode, take in the whole island of each selected face",
    )
}
_MEASURES = {name: props.FloatProperty() for name in Density._fields[:-1]}


def _group(name: str, defined: dict[str, Any]) -> type:
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": defined})


TexelStackDensity = _group("TexelStackDensity", SETTINGS | _ISLANDS)
TexelStackMeasured = _group(
    "TexelStackMeasured", _MEASURES | {"texture_size": props.IntVectorProperty(size=2)}
)


class _Measure(Tool):
    types = carrier.OBJECT_TYPES
    remembered = "texel_stack_density"

    def measure(self, context: Any, objects: list[Any]) -> Density:
        """And show the result."""
        own = self.own
        how: Any = read_step(TexelDensity, own)
        selection = has_own_selection(context) if context.mode == "EDIT_MESH" else None

        def measure(obj: Any) -> Measured:
            found = measured(obj, how, selection, own.whole_islands, self.sizes_from_stacks)
            if found.audits:
                density_of([found])
            return found

        with object_mode():
            found = self.for_each(objects, measure).values()
        if not any(each.audits for each in found):
            raise TexelStackError("Select the faces to measure")
        density = density_of(found)
        for name, value in density._asdict().items():
            setattr(context.window_manager.texel_stack_measured, name, value)
        self.report({"INFO"}, "Texel density: " + in_users_unit(density.overall))
        return density


class GetDensity(_Measure):
    """Measure the texel density of the selection, after its modifiers"""

    bl_idname = "texel_stack.get_density"
    bl_label = "Get Texel Density"
    bl_options = {"REGISTER"}
    __annotations__ = HOW_TO_MEASURE | _ISLANDS

    def run(self, context: Any) -> None:
        self.measure(context, chosen_objects(context, self.types))


class PickDensity(_Measure):
    """Make the active object's density the target, to Set it on others"""

    bl_idname = "texel_stack.pick_density"
    bl_label = "Pick Texel Density"
    __annotations__ = HOW_TO_MEASURE | _ISLANDS

    def run(self, context: Any) -> None:
        objects = chosen_objects(context, self.types)
        active = (
            [context.object]
            if context.object in objects and context.mode != "EDIT_MESH"
            else objects
        )
        context.scene.texel_stack_density.density = self.measure(context, active).overall


class _Scaling(OneShot):
    remembered = "texel_stack_density"

    def work(self, context: Any) -> Work[None]:
        context.window_manager.texel_stack_measured.overall = 0  # What Get showed holds no longer.
        return super().work(context)

    def widened(self, step: Any, mesh: Any) -> Any:
        return (
            with_islands(TexelDensity(uv_map=step.uv_map), mesh) if self.own.whole_islands else mesh
        )


class _SetDensity(_Scaling):
    def draw(self, context: Any) -> None:
        super().draw(context)
        layout: Any = self.layout
        layout.prop(self, "whole_islands")

    def adapted(self, step: Any, obj: Any, selection: bool | None) -> Any:
        """Aim so that the modifiers' result gets the density, as Get measures it."""
        if obj.modifiers and not carrier.find(obj):
            with suppress(TexelStackError):  # The step itself names what is wrong.
                own = Measured.of(read_for(obj, obj.data, step, selection), step)
                share = (
                    density_of([own]).overall / density_of([measured(obj, step, selection)]).overall
                )
                return replace(step, density=step.density * share)
        return step


class _ScaleDensity(_Scaling):
    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for name in ("factor", "anchor", "per_island", "whole_islands"):
            layout.prop(self, name)

    def adapted(self, step: Any, obj: Any, selection: bool | None) -> Any:
        return replace(step, scale=(self.own.factor,) * 2)


ScaleDensity = operator_for(
    Transform,
    _ScaleDensity,
    bl_idname="texel_stack.scale_density",
    bl_label="Scale Texel Density",
    bl_description="Halve or double the density of the selection",
    fixed={name: getattr(Transform, name) for name in ("move", "turn", "scale", "scatter", "seed")},
    properties={"factor": props.FloatProperty(name="Factor", default=2, min=1e-6)} | _ISLANDS,
)
SetDensity = operator_for(
    TexelDensity, _SetDensity, bl_label="Set Texel Density", properties=_ISLANDS
)
CLASSES = (TexelStackDensity, TexelStackMeasured, GetDensity, PickDensity, SetDensity, ScaleDensity)
