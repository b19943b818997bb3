"""Reading a written file again, and comparing it with the meshes that went in."""

import json
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import TexelStackError
from ...kernels.arrays import Array, Floats
from ..buffers import read_attribute
from .fbx_records import Record

Facts = dict[str, Any]  # by what the user would call each
_GLTF_TYPES = {5121: np.uint8, 5123: np.uint16, 5125: np.uint32, 5126: np.float32}


def verify(scene: Any, path: Path) -> None:
    """Raise TexelStackError unless the file holds every mesh of the scene whole."""
    read, expect = _FORMATS[path.suffix]
    try:
        found = read(path)
    except (OSError, ValueError, LookupError, struct.error, zlib.error) as fault:
        raise TexelStackError(f"The written file cannot be read back: {fault}") from fault
    for mesh, obj in {
        obj.data: obj for obj in scene.objects if obj.type == "MESH" and obj.data.polygons
    }.items():
        keys = mesh.shape_keys.key_blocks.keys()[1:] if mesh.shape_keys else []
        for noun, value in ({"shape keys": keys} | expect(mesh)).items():
            if not np.array_equal(found.get(mesh.name, {}).get(noun, -1), value):
                raise TexelStackError(
                    f'The {noun} of "{obj.name}" did not arrive in the file, so it was not kept'
                )


def _bytes(colors: Floats) -> Array:
    """(n, 4) colors as one number each, cut to bytes as the least forgiving engines do."""
    return (
        np.ascontiguousarray((colors.astype("f").clip(0, 1) * np.float32(255)), np.uint8)
        .view(np.uint32)
        .ravel()
    )


def _corner_colors(mesh: Any) -> Floats | None:
    found = (
        read_attribute(mesh, mesh.color_attributes.active_color_name)
        if mesh.color_attributes
        else None
    )
    if found and found.domain == "POINT" and (vertex := read_attribute(mesh, ".corner_vert")):
        return found.values[vertex.values]
    return found.values if found else None


def _expect_in_fbx(mesh: Any) -> Facts:
    colors = _corner_colors(mesh)
    return {
        "faces": len(mesh.polygons),
        "UV channels": mesh.uv_layers.keys(),
        "color sets": len(mesh.color_attributes),
        "colors": [] if colors is None else _bytes(colors),
    }


def _read_fbx(path: Path) -> dict[str, Facts]:
    sections = Record.top_level(path.read_bytes())
    objects = {
        each.values[0]: each for each in sections[b"Objects"].children(b"Geometry", b"Deformer")
    }
    keys = {
        key: each.values[1]
        for key, each in objects.items()
        if each.values[2] == "BlendShapeChannel"
    }
    below = defaultdict(list)
    for link in sections[b"Connections"].children(b"C") if keys else ():
        below[link.values[2]].append(link.values[1])
    found = {}
    for key, geometry in objects.items():
        if geometry.values[2] != "Mesh":
            continue
        sets = geometry.children(b"LayerElementColor")
        found[geometry.values[1]] = {
            "faces": np.count_nonzero(geometry.value(b"PolygonVertexIndex") < 0),
            "UV channels": [each.value(b"Name") for each in geometry.children(b"LayerElementUV")],
            "color sets": len(sets),
            "colors": _bytes(sets[0].value(b"Colors").reshape(-1, 4))[sets[0].value(b"ColorIndex")]
            if sets
            else [],
            "shape keys": [
                keys[each] for deformer in below[key] for each in below[deformer] if each in keys
            ],
        }
    return found


def _expect_in_glb(mesh: Any) -> Facts:
    """The exporter reorders corners, so UVs and colors are compared by sums that ignore order."""
    corners = np.empty(3 * len(mesh.loop_triangles), np.uint32)
    mesh.loop_triangles.foreach_get("loops", corners)
    maps = [found.values for name in mesh.uv_layers.keys() if (found := read_attribute(mesh, name))]
    colors = _corner_colors(mesh)
    return {
        "faces": len(corners) // 3,
        "UV channels": [_checksum(each[:, 0], corners) for each in maps],
        "colors": 0 if colors is None else _checksum(_bytes(colors), corners),
    }


def _checksum(values: Array, corners: Array) -> int:
    bits = (values + values.dtype.type(0)).view(np.uint32)
    return int(bits[corners].sum(dtype=np.uint64))


def _read_glb(path: Path) -> dict[str, Facts]:
    data = path.read_bytes()
    whole, length = struct.unpack_from("<II", data, 8)
    if whole != len(data):
        raise ValueError("it is cut short")
    document = json.loads(data[20 : 20 + length])

    def array(index: int) -> Array:
        accessor = document["accessors"][index]
        start = 28 + length + document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][-1])
        values = np.frombuffer(
            data, _GLTF_TYPES[accessor["componentType"]], accessor["count"] * width, start
        ).reshape(-1, width)
        return values

    found = {}
    for mesh in document.get("meshes", []):
        faces, colors, maps = 0, 0, defaultdict[str, int](int)
        for primitive in mesh["primitives"]:
            corners, attributes = array(primitive["indices"]).ravel(), primitive["attributes"]
            faces += len(corners) // 3
            colors += (
                _checksum(_bytes(array(attributes["COLOR_0"])), corners)
                if "COLOR_0" in attributes
                else 0
            )
            for name in sorted(name for name in attributes if name.startswith("TEXCOORD_")):
                maps[name] += _checksum(array(attributes[name])[:, 0], corners)
        keys = mesh.get("extras", {}).get("targetNames", [])
        found[mesh["name"]] = {
            "faces": faces,
            "UV channels": [*maps.values()],
            "colors": colors,
            "shape keys": keys,
        }
    return found


_FORMATS: dict[str, tuple[Callable[[Path], dict[str, Facts]], Callable[[Any], Facts]]] = {
    ".fbx": (_read_fbx, _expect_in_fbx),
    ".glb": (_read_glb, _expect_in_glb),
}
