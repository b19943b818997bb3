"""The Unwrap step."""

from dataclasses import dataclass, replace

from ..kernels.flatten.valid import LEEWAY, Flattening
from ..kernels.layout import Trait
from ..kernels.mesh import SEAM, Active, Cuts, Mesh
from ..kernels.pool import Pooled
from ..kernels.unwrap import unwrap
from .reading import uv_maps
from .settings import setting
from .step import Job, PooledStep, UvStep


@dataclass(frozen=True, kw_only=True)
class Unwrap(UvStep, PooledStep):
    """Lay the surface flat along its seams, with any more cuts that it needs to be valid."""

    type = operator = "unwrap"
    label = "Unwrap"
    icon = "UV"

    keep: str = setting(
        "areas",
        "What to preserve where the surface is curved",
        choices={
            "areas": "Spread stretch evenly, so that texels are about one size",
            "angles": "Keep shapes, and let texel size vary",
        },
    )
    straighten: bool = setting(
        False, "Make rectangles of islands that are regular strips or grids of quads"
    )
    part_copies: bool = setting(
        True,
        "Of islands with the very same pins, as Array makes them, keep only the first on its pins",
        label="Part Pinned Copies",
        advanced=True,
    )
    second_channel: bool = setting(
        False,
        "Give a mesh without UV maps a first one too: engines take the second as the lightmap",
        label="Never the First Map",
        advanced=True,
    )

    def replaces(self, active: Active) -> str:
        """The map, unless some faces keep their UVs."""
        return "" if self.material else self.uv_map or active.uv

    def run_pooled(self, mesh: Mesh, job: Job) -> Pooled[Mesh]:
        """Unwrap along the Seams steps' edges or, without one, along the marked seams."""
        cuts = mesh.cuts or Cuts(mesh.edge_flags(SEAM))
        wanted = Flattening(self.keep == "areas", self.straighten)
        if cuts.stretch is not None:
            wanted = replace(wanted, most_stretch=1 + LEEWAY * cuts.stretch)
        pins = mesh.pins.get(self.map_name(mesh))
        layout, added, loosened, parted = yield from unwrap(
            self.layout(mesh, create=True), cuts.edges, pins, wanted, job.cache, self.part_copies
        )

        job.notes.append(f"Islands: {layout.islands.count:,}")
        if added.any():
            job.notes.append(f"Added cuts: {added.sum():,} edges")
        if loosened:
            job.notes.append(f"Pins would fold or mirror {loosened} of the islands, which are free")
        if parted:
            job.notes.append(f"Pinned copies laid beside the first: {parted}")
        layout = layout.with_traits(
            Trait.UNWRAPPED | (Trait(0) if cuts.stretch is None else Trait.AUTOMATIC)
        )
        if self.second_channel and not uv_maps(mesh):
            mesh = replace(self, uv_map="").written(mesh, layout)
        return replace(self.written(mesh, layout), cuts=cuts._replace(used=True))
