"""Every generator as an operator of the Add menu."""

from typing import Any

import bpy
import numpy as np
from bpy_extras.object_utils import AddObjectHelper, object_data_add

from ...errors import TexelStackError
from ...generators import GENERATORS
from ...generators.generator import Generator, Made
from ...kernels.arrays import Floats
from ...kernels.mesh import Attribute
from ...stack.recipe import Recipe
from ...steps.settings import description_of, settings_of
from ..buffers import POSITION, ensure_active, read_positions, write_attribute
from ..materials import preview_material
from ..outside import image_pixels
from ..properties import annotations, read_settings
from ..ui.settings import draw_setting
from ..upkeep import set_stack
from .base import Operator


class _Generate(Operator, AddObjectHelper):
    bl_options = {"REGISTER", "UNDO", "PRESET"}
    generator: type[Generator]

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Go to Object Mode first")
        return bool(context.mode == "OBJECT" and context.collection.is_editable)

    def invoke(self, context: Any, event: Any) -> Any:
        """A ribbon follows the selected curve."""
        if hasattr(self.own, "curve"):
            active = context.object
            self.own.curve = (
                active.name if active and active.type == "CURVE" and active.select_get() else ""
            )
        return self.execute(context)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for each in settings_of(self.generator):
            if each.applies(self.own):
                draw_setting(layout, each, self.own, None)
        for name in ("align", "location", "rotation") if not getattr(self.own, "curve", "") else ():
            layout.prop(self, name)

    def run(self, context: Any) -> None:
        generator = self.generator(**read_settings(self.generator, self.own))
        generator.check()
        image, curve = (
            _named(generator, "image", bpy.data.images),
            _named(generator, "curve", bpy.data.objects),
        )
        meters = context.scene.unit_settings.scale_length
        source = image_pixels(image).value if image else _path(curve) * meters if curve else None
        meshes, recipe = generator.make(source), Recipe.from_data(generator.recipe())
        material, objects = preview_material(generator), []
        for made in meshes:
            mesh = new_mesh(generator.label, made._replace(position=made.position / meters))
            mesh.materials.append(material)
            objects.append(obj := object_data_add(context, mesh, operator=self))
            if curve:
                obj.location, obj.rotation_euler = curve.matrix_world.translation, (0, 0, 0)
        for obj in objects:
            set_stack(obj, recipe)
            obj.select_set(True)


def _named(generator: Generator, lookup: str, blocks: Any) -> Any:
    name = next(
        (
            getattr(generator, each.name)
            for each in settings_of(type(generator))
            if each.lookup == lookup
        ),
        "",
    )
    if name and name not in blocks:
        raise TexelStackError(f'There is no {lookup} "{name}"')
    return blocks.get(name)


def _path(curve: Any) -> Floats:
    """(n, 3) the line of a curve's first spline, from its origin along the world's axes."""
    if curve.type != "CURVE" or not curve.data.splines:
        raise TexelStackError(f'"{curve.name}" is not a curve with a spline')
    bare = curve.data.copy()
    probe: Any = bpy.data.objects.new("Path", bare)
    try:
        bare.dimensions, bare.bevel_object, bare.bevel_depth, bare.extrude = "3D", None, 0, 0
        for spline in bare.splines[1:]:
            bare.splines.remove(spline)
        points = read_positions(probe.to_mesh())
        closed = bare.splines[0].use_cyclic_u
    finally:
        bpy.data.batch_remove([probe, bare])
    return np.r_[points, points[: int(closed)]] @ np.array(curve.matrix_world.to_3x3()).T


def new_mesh(name: str, made: Made) -> Any:
    """What a generator made, as a data-block."""
    mesh: Any = bpy.data.meshes.new(name)
    count, sides = made.faces.shape
    mesh.vertices.add(len(made.position))
    mesh.loops.add(made.faces.size)
    mesh.polygons.add(count)
    mesh.polygons.foreach_set("loop_start", np.arange(0, made.faces.size, sides, dtype=np.uint32))
    own = {
        POSITION: Attribute("POINT", "FLOAT_VECTOR", made.position),
        ".corner_vert": Attribute("CORNER", "INT", made.faces.ravel()),
        "sharp_face": Attribute("FACE", "BOOLEAN", np.full(count, not made.smooth)),
    }
    for key, attribute in (own | made.attributes).items():
        write_attribute(mesh, key, attribute)
    mesh.update(calc_edges=True)
    ensure_active(mesh)
    return mesh


CLASSES = tuple(
    type(
        kind.__name__,
        (_Generate,),
        {
            "bl_idname": "texel_stack." + kind.operator,
            "bl_label": "Add " + kind.label,
            "bl_description": description_of(kind),
            "generator": kind,
            "__annotations__": annotations(kind, in_stack=False, clamped=False),
        },
    )
    for kind in GENERATORS
)
