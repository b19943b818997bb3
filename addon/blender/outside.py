"""Finding what steps ask for from beyond their own mesh: other objects, and images."""

import os
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np

from ..errors import TexelStackError, suggestion
from ..kernels.arrays import Floats, digest
from ..kernels.color import COLOR_KINDS, to_srgb
from ..kernels.geometry import transformed
from ..kernels.mesh import Attribute
from ..kernels.outside import Found, Placement, Shape, Want
from ..limits import LARGEST_IMAGE
from .buffers import active_names, read_source
from .carrier import OBJECT_TYPES, block_of
from .textures import texture_sizes

_REMEMBERED_PIXELS = 1 << 25  # over all images; the most recent one is always kept
_images: OrderedDict[int, tuple[Any, Found]] = OrderedDict()

# The attributes that an object's stack has just computed, which Blender has yet to show.
Pending = Callable[[Any], dict[str, Attribute]]


def gather(
    wants: Iterable[Want],
    obj: Any,
    location: Floats,
    materials: Iterable[str],
    depsgraph: Any,
    pending: Pending,
) -> dict[Want, Found]:
    """An answer to each, the object's rotation apart."""
    found = {}
    for want in wants:
        try:
            if want.kind in ("location", "name"):
                value = obj.name if want.kind == "name" else location
                found[want] = Found(digest(value), value)
            elif want.kind == "textures":
                sizes = texture_sizes(materials)
                found[want] = Found(digest(sizes), sizes)
            elif want.kind != "rotation":
                found[want] = _named(want, obj, depsgraph, pending)
        except TexelStackError as fault:
            found[want] = Found(str(fault), fault=str(fault))
    return found


def forget_images(image: Any = None) -> None:
    """Drop the pixels kept of one image, or of all."""
    if image is None:
        _images.clear()
    else:
        _images.pop(image.session_uid, None)


def image_pixels(image: Any) -> Found:
    """(height, width, 4) the numbers in an image's file."""
    path = bpy.path.abspath(image.filepath, library=image.library)
    origin = (
        (image.source, path, os.path.isfile(path) and os.path.getmtime(path)),
        (
            image.packed_file and zlib.crc32(image.packed_file.data),
            image.size[:],
            image.is_float,
            image.is_dirty,
        ),
        (
            image.generated_type,
            image.generated_color[:],
            image.colorspace_settings.name,
            image.alpha_mode,
        ),
    )
    known, found = _images.pop(image.session_uid, (None, Found("")))
    if known != origin or image.is_dirty or image.source not in ("FILE", "GENERATED"):
        pixels = _read_pixels(image)
        found = Found(digest(pixels), pixels)
    _images[image.session_uid] = origin, found
    while (
        len(_images) > 1
        and sum(each.value.size for _, each in _images.values()) > 4 * _REMEMBERED_PIXELS
    ):
        _images.popitem(last=False)
    return found


def _named(want: Want, obj: Any, depsgraph: Any, pending: Pending) -> Found:
    block = block_of(want)
    if block is None:
        noun, known = (
            ("image", bpy.data.images) if want.kind == "image" else ("object", bpy.data.objects)
        )
        raise TexelStackError(
            f'There is no {noun} "{want.name}"{suggestion(want.name, known.keys())}'
        )
    if want.kind == "image":
        return image_pixels(block)
    evaluated, scene = block.evaluated_get(depsgraph), depsgraph.scene
    matrix = np.array(evaluated.matrix_world)
    matrix[:3] *= scene.unit_settings.scale_length
    if not np.isfinite(matrix).all():
        raise TexelStackError(f'The transform of "{block.name}" holds NaN or infinite values')
    if want.kind == "object":
        placement = _placement(evaluated, matrix, depsgraph)
        return Found(digest(*placement), placement)
    if block == obj:
        raise TexelStackError(f'"{obj.name}" is this very object. Choose another')
    if not evaluated.is_evaluated:
        raise TexelStackError(f'"{block.name}" is disabled, so Blender does not compute its faces')
    shape = _shape(evaluated, matrix, pending(block))
    values = (part for name, each in shape.attributes.items() for part in (name, *each))
    return Found(digest(*shape[:3], shape.uv, shape.color, *values), shape)


def _placement(evaluated: Any, matrix: Floats, depsgraph: Any) -> Placement:
    if evaluated.type == "LIGHT":
        return Placement(matrix, evaluated.data.type, evaluated.data.color[:])
    if evaluated.type != "CAMERA":
        return Placement(matrix, evaluated.type)
    render, meters = depsgraph.scene.render, depsgraph.scene.unit_settings.scale_length
    lens = evaluated.calc_matrix_camera(
        depsgraph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    view = np.array(lens @ evaluated.matrix_world.normalized().inverted_safe())
    return Placement(matrix, "CAMERA", view=view / [meters, meters, meters, 1])


def _shape(evaluated: Any, matrix: Floats, pending: dict[str, Attribute]) -> Shape:
    try:
        mesh = evaluated.to_mesh() if evaluated.type in OBJECT_TYPES else None
        if mesh is None or not mesh.polygons:
            raise TexelStackError(
                f'"{evaluated.name}" has no faces. Realize its instances, if it has any'
            )
        active, own = active_names(mesh, evaluated.original), mesh.color_attributes.keys()
        source = read_source(mesh, [active.uv, *own], active)
    finally:
        evaluated.to_mesh_clear()
    topology = source.topology
    sizes = {"POINT": len(source.position), "CORNER": len(topology.corner_vertex)}
    fitting = {
        name: each for name, each in pending.items() if len(each.values) == sizes.get(each.domain)
    }
    attributes = {
        name: each
        for name, each in sorted((source.attributes | fitting).items())
        if each.kind in COLOR_KINDS
        or (name, each.domain, each.kind) == (active.uv, "CORNER", "FLOAT2")
    }
    colors = [name for name in (active.color, *fitting) if name in attributes and name != active.uv]
    point = transformed(matrix[:3, :3], source.position) + matrix[:3, 3:]
    if not np.abs(point).max() < 1e12:
        raise TexelStackError(f'Some vertex positions of "{evaluated.name}" are NaN or infinite')
    order = slice(None, None, -1 if np.linalg.det(matrix) < 0 else 1)
    return Shape(
        point,
        topology.side_vertex[order],
        topology.side_corner[order],
        attributes,
        active.uv,
        next(iter(colors), ""),
    )


def _read_pixels(image: Any) -> Floats:
    width, height = image.size
    if width * height > LARGEST_IMAGE:
        raise TexelStackError(
            f'The image "{image.name}" has more than {LARGEST_IMAGE >> 20} million pixels'
        )
    if not (width and height):
        raise TexelStackError(f'The image "{image.name}" has no pixels. Is its file missing?')
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    if image.channels < 4:
        pixels = np.dstack(
            [np.broadcast_to(pixels, (height, width, 3)), np.ones((height, width), "f")]
        )
    if image.is_float and image.colorspace_settings.name == "sRGB":
        # Blender decodes files of 16 bits as it loads them.
        pixels[..., :3] = to_srgb(pixels[..., :3])
    return pixels
