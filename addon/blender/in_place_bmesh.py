"""Undoing `in_place.py` in Edit Mode. BMesh has no buffers, so this loops, once on entering it."""

from typing import Any

import bpy
import bmesh

from ..kernels.color import BYTE, FLOAT
from ..kernels.mesh import SEAM, SHARP
from .hidden import FOURTH, KEPT, SHOWN, tag_of

_COLORS = {"color": BYTE, "float_color": FLOAT}
_EDGE_KINDS = ("bool", "int", "float")


def restore_in_edit_mode(mesh: bpy.types.Mesh) -> None:
    """Put the originals back, and drop the copies."""
    editable: Any = bmesh.from_edit_mesh(mesh)
    domains = (editable.verts, editable.edges, editable.loops)
    stores = [
        getattr(each.layers, kind) for each in domains for kind in ("float_vector", *_EDGE_KINDS)
    ]
    copies = [
        (store, name) for store in stores for name in store.keys() if name.startswith((KEPT, SHOWN))
    ]
    if not copies:
        return
    names = {name for _, name in copies}
    for domain, kind in (
        ("loops", "uv"),
        *((each, kind) for each in ("verts", "loops") for kind in _COLORS),
    ):
        for name in getattr(getattr(editable, domain).layers, kind).keys():
            if SHOWN + tag_of(name) in names:
                _restore_layer(editable, domain, kind, name)
    _restore_edges(editable)
    for store, name in copies:
        if name in store:
            store.remove(store[name])
    bmesh.update_edit_mesh(mesh)


def _restore_layer(editable: Any, domain: str, kind: str, name: str) -> None:
    layers, kept, shown = (
        getattr(editable, domain).layers,
        KEPT + tag_of(name),
        SHOWN + tag_of(name),
    )
    store = getattr(layers, kind)
    if kept not in layers.float_vector:
        store.remove(store[name])
        if kept not in editable.verts.layers.float_vector:
            return
        # The step made a corner attribute of one on points.
        domain, layers, shown = "verts", editable.verts.layers, ""
        store = getattr(layers, kind)
        store.new(name)
    elements = (
        editable.verts
        if domain == "verts"
        else [each for face in editable.faces for each in face.loops]
    )
    layer, old, new = store[name], layers.float_vector[kept], layers.float_vector.get(shown)
    for each in elements:
        if kind != "uv":
            each[layer] = (*each[old], each[layers.float[kept + FOURTH[_COLORS[kind]]]])
        elif each[layer].uv[:] == each[new][:2]:
            each[layer].uv = each[old][:2]


def _restore_edges(editable: Any) -> None:
    for name, flag, inverted in ((SEAM, "seam", False), (SHARP, "smooth", True)):
        if (kept := editable.edges.layers.bool.get(KEPT + tag_of(name))) is not None:
            for edge in editable.edges:
                setattr(edge, flag, edge[kept] != inverted)
    for store in (getattr(editable.edges.layers, kind) for kind in _EDGE_KINDS):
        for name in [name for name in store.keys() if SHOWN + tag_of(name) in store]:
            if (kept := store.get(KEPT + tag_of(name))) is None:
                store.remove(store[name])
                continue
            for edge in editable.edges:
                edge[store[name]] = edge[kept]
