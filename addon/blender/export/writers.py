"""Calling Blender's exporters on a staged scene."""

import re
import shutil
import struct
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy_extras.io_utils import axis_conversion
from mathutils import Matrix

from ...engines import ENGINES
from ...errors import TexelStackError
from ...saving import safe_name
from ..buffers import read_attribute, remove_attribute, write_attribute
from ..files import cause_of
from ..textures import image_nodes
from .animation import add_takes, is_led, moves
from .scratch import Scratch
from .space import bake_space


def _fbx(scene: Any, path: Path, engine: str) -> None:
    objects, wanted, units = list(scene.objects), ENGINES[engine], scene.unit_settings
    turn = axis_conversion(to_forward=wanted.axis_forward, to_up=wanted.axis_up)
    # Without a unit of its own, a file is in centimeters.
    scale = 100 * units.scale_length if wanted.apply_scale_options == "FBX_SCALE_NONE" else 1
    if baked := bake_space(scene, turn, scale):
        units.scale_length /= scale
    takes = add_takes(objects)
    packed = any(image.packed_file for image in _images(objects))
    with TemporaryDirectory() as folder:
        # Engines unpack embedded textures into a folder that is named after the file as written.
        written = Path(folder, safe_name(scene.name) + ".fbx") if packed else path
        _run(
            "fbx",
            filepath=str(written),
            use_mesh_modifiers=False,
            add_leaf_bones=False,
            colors_type="LINEAR",
            prioritize_active_color=True,
            use_space_transform=not baked,
            bake_anim=any(map(moves, objects)),
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=takes,
            path_mode="COPY" if packed else "AUTO",
            embed_textures=packed,
            **wanted._asdict(),
        )
        if packed:
            shutil.move(written, path)


def _glb(scene: Any, path: Path, engine: str) -> None:
    """glTF fixes its axes and units, so it is the same for every engine."""
    meters = scene.unit_settings.scale_length  # The exporter takes units for meters.
    for mesh in {obj.data for obj in scene.objects if obj.type == "MESH"}:
        _disguise_colors(mesh)
    with Scratch() as scratch:
        if not bake_space(scene, Matrix(), meters) and meters != 1:
            root = scratch.object(None)
            root.name, root.scale = "Meters", (meters,) * 3
            for obj in scene.objects:
                if obj.parent is None:
                    obj.matrix_parent_inverse.identity()
                    obj.parent = root
            scene.collection.objects.link(root)
        # Objects learn their world matrices only if this comes before the exporter shows the scene.
        bpy.context.evaluated_depsgraph_get()
        _run(
            "gltf",
            filepath=str(path),
            export_format="GLB",
            use_active_scene=True,
            export_vertex_color="NONE",
            export_all_vertex_colors=False,
            export_attributes=True,
            export_cameras=True,
            export_lights=True,
            export_current_frame=True,
            export_bake_animation=any(map(is_led, scene.objects)),
        )
    with path.open("r+b") as file:
        file.seek(12)
        text = file.read(struct.unpack("<I4x", file.read(8))[0])
        file.seek(20)
        file.write(re.sub(rb'(?<=[{,])"_(COLOR_\d+)":', rb'"\1" :', text))


def _disguise_colors(mesh: Any) -> None:
    """As custom attributes, which get their real names in the file.

    As colors, the exporter would drop alpha or swap sets, by what each material makes of them.
    """
    colors = mesh.color_attributes
    names = sorted(colors.keys(), key=lambda name: name != colors.active_color_name)
    sets = [found for name in names if (found := read_attribute(mesh, name))]
    for name in names:
        remove_attribute(mesh, name)
    for number, found in enumerate(sets):  # Some readers need them in order.
        write_attribute(mesh, f"_COLOR_{number}", found)


def _images(objects: list[Any]) -> list[Any]:
    materials = {slot.material for obj in objects for slot in obj.material_slots if slot.material}
    return [node.image for each in materials for node in image_nodes(each.node_tree)]


def _run(name: str, **options: Any) -> None:
    if not hasattr(bpy.types, f"EXPORT_SCENE_OT_{name}"):
        raise TexelStackError(
            f"Blender's {name.upper()} add-on is disabled. Enable it in the preferences"
        )
    try:
        getattr(bpy.ops.export_scene, name)(**options)
    except RuntimeError as fault:
        raise TexelStackError(f"Blender's exporter failed: {cause_of(fault)}") from fault


WRITERS: dict[str, Callable[[Any, Path, str], None]] = {".fbx": _fbx, ".glb": _glb}
