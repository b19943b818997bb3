"""Reading UV maps and numbers from a mesh, with a message for whatever does not fit."""

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Mask
from ..kernels.layout import Layout, to_pixels
from ..kernels.mesh import Mesh
from ..kernels.outside import TEXTURES
from .settings import Size

_FARTHEST = 1e30


def layout_of(
    mesh: Mesh, name: str, size: Size, faces: Mask | None = None, create: bool = False
) -> Layout:
    """A UV map on some faces, or on all."""
    faces = np.ones(mesh.topology.face_count, bool) if faces is None else faces
    uv, known = corner_uv(mesh, name, create), mesh.islands.get(name)
    if known and not np.array_equal(known.faces, faces):
        known = None
    traits = mesh.traits.get(name, np.zeros(len(faces), np.int8))
    return Layout(mesh.geometry, to_pixels(uv, size), size, faces, traits, known)


def by_texture(mesh: Mesh, layout: Layout, from_image: bool) -> list[tuple[Size, Mask]]:
    """A layout's faces by the size of their material's image, or else of the layout's texture."""
    known = mesh.outside[TEXTURES].value if from_image else {}
    sizes = [known.get(name, layout.size) for name in mesh.materials] or [layout.size]
    if len(set(sizes)) == 1:
        return [(sizes[0], layout.faces)] if layout.faces.any() else []
    parts = (
        (size, layout.faces & np.array([each == size for each in sizes])[mesh.material_index()])
        for size in dict.fromkeys(sizes)
    )
    return [(size, faces) for size, faces in parts if faces.any()]


def uv_maps(mesh: Mesh) -> set[str]:
    """The names of the mesh's UV maps, those that steps added included."""
    return {
        *mesh.uv_maps,
        *(name for name in mesh.written if mesh.attributes[name].kind == "FLOAT2"),
    }


def numbers_on(mesh: Mesh, name: str, domain: str) -> Floats:
    """A boolean, integer or float attribute of one domain, as floats."""
    found = mesh.attributes.get(name)
    noun = domain.lower()
    if found is None:
        raise TexelStackError(f'There is no {noun} attribute "{name}" on this mesh')
    if found.domain != domain or found.values.ndim != 1:
        raise TexelStackError(f'The attribute "{name}" must hold one boolean or number per {noun}')
    return np.nan_to_num(found.values.astype(float))


def corner_uv(mesh: Mesh, name: str, create: bool) -> Floats:
    """(corners, 2) a UV map. `create` allows a missing or damaged one."""
    found = mesh.attributes.get(name)
    if found is None:
        if create:
            return np.zeros((len(mesh.topology.corner_vertex), 2))
        raise TexelStackError(f'There is no UV map "{name}". Unwrap the mesh first')
    if (
        name == "position"
        or found.kind not in ("FLOAT2", "FLOAT_VECTOR")
        or found.domain not in ("CORNER", "POINT")
    ):
        raise TexelStackError(f'The attribute "{name}" is no UV map. Choose another name')
    uv = found.values[mesh.topology.corner_vertex] if found.domain == "POINT" else found.values
    if name in mesh.written or is_sane(uv):
        return uv
    if create:
        return np.where(np.abs(uv) < _FARTHEST, uv, 0)
    raise TexelStackError(
        f'The UV map "{name}" holds NaN or infinite values. Unwrap the mesh again'
    )


def is_sane(values: Floats) -> bool:
    """Whether all values are finite, and small enough to be multiplied."""
    return bool(values.min(initial=0) > -_FARTHEST and values.max(initial=0) < _FARTHEST)
