"""Texel density over several meshes, and the faces that meet a test."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Mask
from ..kernels.audit import Audit
from ..kernels.density import densities
from ..kernels.mesh import Mesh
from ..limits import LARGEST_TEXTURE
from ..steps.reading import by_texture, layout_of
from ..steps.settings import Size
from ..steps.texel_density import TexelDensity


class Density(NamedTuple):
    """In pixels per meter."""

    overall: float
    lowest: float  # of the islands
    highest: float
    ratio: float  # of the density along U to that along V
    coverage: float  # the UV area, as a share of one texture
    texture_size: Size  # the largest that was measured on

    def size_for(self, target: float) -> Size:
        """The smallest power-of-two texture of this shape that reaches a density."""
        needed = np.array(self.texture_size) * target / self.overall * (1 - 1e-6)
        width, height = (
            (2 ** np.ceil(np.log2(needed.clip(1, LARGEST_TEXTURE)))).astype(int).tolist()
        )
        return width, height


@dataclass(frozen=True)
class Measured:
    """One mesh's UV map, on each of its textures."""

    audits: list[Audit]

    @classmethod
    def of(cls, mesh: Mesh, how: TexelDensity) -> "Measured":
        """Of the map, the faces and the texture size that the step would work on."""
        whole = how.layout(mesh)
        parts = by_texture(mesh, whole, how.from_image)
        same = (
            whole if size == whole.size else layout_of(mesh, how.map_name(mesh), size)
            for size, _ in parts
        )
        return cls(
            [Audit(layout.only(faces)) for layout, (_, faces) in zip(same, parts, strict=True)]
        )

    def face_density(self, islands: bool) -> Floats:
        """(faces,) each one's own, or its island's."""
        return densities(
            self._summed("face_texels", islands), self._summed("face_surface", islands)
        )

    def face_share(self, islands: bool) -> Floats:
        """(faces,) the share of its texture that each one, or its island, covers."""
        return np.sum(
            [
                self._own(each, each.face_texels, islands) / np.prod(each.layout.size)
                for each in self.audits
            ],
            axis=0,
        )

    def with_islands(self, faces: Mask) -> Mask:
        """The faces, and the rest of their islands."""
        return np.any(
            [self._own(each, faces & each.layout.faces, True) for each in self.audits], axis=0
        )

    def _summed(self, measure: str, islands: bool) -> Floats:
        return np.sum(
            [self._own(each, getattr(each, measure), islands) for each in self.audits], axis=0
        )

    @staticmethod
    def _own(audit: Audit, per_face: Floats, islands: bool) -> Floats:
        return audit.over_islands(per_face) * audit.layout.faces if islands else per_face


def density_of(meshes: Iterable[Measured]) -> Density:
    """Of all together. Raises TexelStackError if they have no area."""
    audits = [audit for each in meshes for audit in each.audits if audit.density]
    if not audits:
        raise TexelStackError("The UV map has no area. Unwrap the mesh first")
    texels, surface = (
        np.array([getattr(each, name).sum() for each in audits])
        for name in ("face_texels", "face_surface")
    )
    islands = np.concatenate([each.island_densities for each in audits])
    along_u, along_v = surface @ [each.axis_densities for each in audits]
    return Density(
        float(densities(texels.sum(), surface.sum())),
        float(islands.min()),
        float(islands.max()),
        float(along_u / along_v) if along_v else 1,
        sum(each.coverage for each in audits),
        max(each.layout.size for each in audits),
    )
