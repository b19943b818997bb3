"""Selecting faces by what the modifiers' result is like."""

from dataclasses import replace
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy import props

from ...errors import TexelStackError
from ...kernels.arrays import Mask
from ...kernels.mesh import Mesh
from ...stack.checks import Thresholds, judge
from ...stack.measure import Measured
from ...steps.texel_density import TexelDensity
from ..modes import object_mode
from ..modified import as_its_stack, read_for, tracing
from ..properties import SHOWN, enum_items, read_recipe, read_step
from ..selection import chosen_objects, has_own_selection, select_faces, selected_faces
from .density import HOW_TO_MEASURE, SETTINGS
from .tool import Tool

FAULTS = {
    "flipped": "Faces that are folded over",
    "overlap": "Faces that share texels",
    "collapsed": "Faces that have no area in the map",
    "stretch": "Faces whose texels are far from square, or from their island's size",
    "padding": "Faces nearer to another island than the stack's margin",
    "outside": "Faces outside the texture",
    "far": "Faces so far out that half floats are coarse",
}
_EXTEND = {
    "show": props.BoolProperty(description="Go to Edit Mode", options={"HIDDEN", "SKIP_SAVE"}),
    "extend": props.BoolProperty(name="Extend", description="Keep the selection, and add to it"),
}
_ISLANDS = {
    "islands": props.BoolProperty(
        name="Islands", description="Take whole islands, not single faces", default=True
    )
}


class _Select(Tool):
    remembered = "texel_stack_density"

    def faces(self, obj: Any, mesh: Mesh, how: Any, own: Any) -> Mask:
        """Those of the modifiers' result to select."""
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> Any:
        """A selection of faces shows only in Edit Mode."""
        self.own.show = True
        return super().invoke(context, event)

    def run(self, context: Any) -> None:
        objects, in_uv_editor = chosen_objects(context), has_own_selection(context)
        own = self.own
        how: Any = read_step(TexelDensity, own, {"material": ""})

        def choose(obj: Any, data: Any) -> Mask:
            mesh = read_for(obj, data, how)
            size = (
                as_its_stack(obj, mesh, how).texture_size
                if self.sizes_from_stacks
                else how.texture_size
            )
            return self.faces(obj, mesh, replace(how, texture_size=size), own)

        def find(obj: Any) -> Mask:
            if not obj.data.is_editable:
                raise TexelStackError("Its mesh is linked from another file")
            faces = trace(obj, partial(choose, obj))
            return faces | selected_faces(obj.data, in_uv_editor) if own.extend else faces

        with object_mode():
            with tracing(objects, "FACE") as trace:
                found = self.for_each(objects, find)
            meshes: dict[Any, Mask] = {}
            for obj, faces in found.items():
                meshes[obj.data] = faces | meshes.get(obj.data, False)
            count = sum(select_faces(*each, in_uv_editor) for each in meshes.items())
            if not in_uv_editor:  # Otherwise faces between selected ones would be selected too.
                context.scene.tool_settings.mesh_select_mode = (False, False, True)
        if own.show and context.mode == "OBJECT" and context.object in objects:
            bpy.ops.object.mode_set(mode="EDIT")
        self.report({"INFO"}, f"Faces selected: {count:,}")


class SelectByDensity(_Select):
    """Select faces or islands by their texel density"""

    bl_idname = "texel_stack.select_by_density"
    bl_label = "Select by Density"
    __annotations__ = (
        {
            "compare": props.EnumProperty(
                name="Compare",
                items=enum_items(
                    {
                        "below": "Under the target",
                        "near": "Within the tolerance",
                        "above": "Over the target",
                    }
                ),
            ),
            "density": SETTINGS["density"],
            "density" + SHOWN: SETTINGS["density" + SHOWN],
            "tolerance": props.FloatProperty(
                name="Tolerance",
                description="How far from the target is still near",
                default=5,
                min=0,
                max=100,
                subtype="PERCENTAGE",
            ),
        }
        | _ISLANDS
        | HOW_TO_MEASURE
        | _EXTEND
    )

    def faces(self, obj: Any, mesh: Mesh, how: Any, own: Any) -> Mask:
        off = 100 * (Measured.of(mesh, how).face_density(own.islands) / how.density - 1)
        allowed = own.tolerance + 1e-3
        return {"below": off < -allowed, "near": np.abs(off) <= allowed, "above": off > allowed}[
            own.compare
        ]


class SelectBySize(_Select):
    """Select faces or islands by how much of the texture they cover"""

    bl_idname = "texel_stack.select_by_size"
    bl_label = "Select by Size"
    __annotations__ = (
        {
            "compare": props.EnumProperty(
                name="Compare", items=enum_items({"below": "Smaller", "above": "Larger"})
            ),
            "size": props.FloatProperty(
                name="Size",
                description="The share of the texture",
                default=0.1,
                min=0,
                soft_max=100,
                precision=3,
                subtype="PERCENTAGE",
            ),
        }
        | _ISLANDS
        | {"uv_map": SETTINGS["uv_map"]}
        | _EXTEND
    )

    def faces(self, obj: Any, mesh: Mesh, how: Any, own: Any) -> Mask:
        size = 100 * Measured.of(mesh, how).face_share(own.islands)
        return size < own.size if own.compare == "below" else size > own.size


class SelectByFault(_Select):
    """Select the faces whose UVs have a fault"""

    bl_idname = "texel_stack.select_by_fault"
    bl_label = "Select by Fault"
    __annotations__ = (
        {
            "fault": props.EnumProperty(name="Fault", items=enum_items(FAULTS)),
            "stretch": props.FloatProperty(
                name="Stretch",
                description="How many times too long or too short a texel may be",
                default=1.25,
                min=1,
            ),
            "islands": props.BoolProperty(
                name="Islands", description="Take the whole island of each such face"
            ),
        }
        | HOW_TO_MEASURE
        | _EXTEND
    )

    def faces(self, obj: Any, mesh: Mesh, how: Any, own: Any) -> Mask:
        measured, none = Measured.of(mesh, how), np.zeros(mesh.topology.face_count, bool)
        if own.fault == "stretch":
            found = [each.face_stretch > own.stretch for each in measured.audits]
        else:
            limits = Thresholds(unique=own.fault in ("overlap", "padding", "outside"))
            _, findings = judge(
                replace(mesh, uv_maps=(how.map_name(mesh),)), read_recipe(obj), limits
            )
            found = [
                each.faces for each in findings if each.kind == own.fault and each.faces is not None
            ]
        faces = np.any([none, *found], axis=0)
        return measured.with_islands(faces) if own.islands else faces


class SelectByMaterial(_Select):
    """Select the faces with one material, on the chosen objects only"""

    bl_idname = "texel_stack.select_by_material"
    bl_label = "Select by Material"
    remembered = ""
    __annotations__ = {
        "material": props.StringProperty(
            name="Material",
            description="Empty for the active object's active material",
            options={"SKIP_SAVE"},
        )
    } | _EXTEND

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop_search(self, "material", bpy.data, "materials")
        layout.prop(self, "extend")

    def run(self, context: Any) -> None:
        own = self.own
        active = context.object and context.object.active_material
        own.material = own.material or (active.name if active else "")
        if own.material not in bpy.data.materials:
            raise TexelStackError(
                f'There is no material "{own.material}"'
                if own.material
                else "The active object has no material"
            )
        super().run(context)

    def faces(self, obj: Any, mesh: Mesh, how: Any, own: Any) -> Mask:
        return (
            mesh.material_faces(own.material)
            if own.material in mesh.materials
            else np.zeros(mesh.topology.face_count, bool)
        )


CLASSES = (SelectByDensity, SelectBySize, SelectByFault, SelectByMaterial)
