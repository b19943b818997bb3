"""What every step is: frozen settings and a pure function from mesh to mesh."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from ..kernels.density import areas
from ..kernels.layout import Layout
from ..kernels.mesh import Active, Attribute, Mesh, Read
from ..kernels.outside import Want
from ..kernels.pool import Pooled, pooled
from ..kernels.reuse import PartCache
from ..kernels.work import Work
from ..limits import LARGEST_TEXTURE, MOST_UV_MAPS
from .reading import layout_of, uv_maps
from .settings import Size, setting

DEFAULT_TEXTURE_SIZE = (2048, 2048)


@dataclass
class Job:
    """What a step is lent for one run. None of it changes the result."""

    cache: PartCache = field(default_factory=PartCache)
    notes: list[str] = field(default_factory=list)  # for the user, shown under the step


@dataclass(frozen=True, kw_only=True)
class Step(ABC):
    """The base of all steps. A subclass's docstring is its tooltip and its reference entry."""

    type: ClassVar[str]  # its name in recipes
    label: ClassVar[str]
    icon: ClassVar[str]
    operator: ClassVar[str]  # the name of its one-shot operator

    enabled: bool = setting(True, "Run this step")
    material: str = setting(
        "",
        "Work only on the faces with this material; empty for all faces",
        label="Limit to Material",
        lookup="material",
        advanced=True,
    )

    @abstractmethod
    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """The mesh after this step. Raises TexelStackError for what the user must fix."""

    def reads(self, active: Active) -> Iterable[Read]:
        """The attributes that `run` looks at, beyond seams, sharp edges and materials."""
        return ()

    def wants(self) -> Iterable[Want]:
        """What `run` looks at beyond the mesh and its size: `mesh.linear`, or `mesh.outside`."""
        return ()

    def completed(self) -> "Step":
        """A step from a recipe, spelled out. Raises TexelStackError if its settings conflict."""
        return self

    def check(self) -> None:  # noqa: B027
        """Raise TexelStackError if the step would fail on any mesh."""

    def replaces(self, active: Active) -> str:
        """The attribute, if any, that this step overwrites whole whatever it held."""
        return ""

    def paints_over(self, active: Active) -> str:
        """The color attribute, if any, of which this step keeps and reads no value."""
        return ""

    @property
    def team(self) -> str:
        """Steps of one type and team, on different objects, run as one. Empty for none."""
        return ""

    def run_team(self, calls: Sequence["Call"]) -> Work[list[Mesh]]:
        """The meshes after their steps. Override it for a step that has teams or is lengthy."""
        yield 0.0
        return [call.step.run(call.mesh, call.job) for call in calls]

    @property
    def lengthy(self) -> bool:
        """Whether it takes long enough to need a progress display and Esc."""
        return False

    def draft(self) -> "Step":
        """A quick stand-in to show while the user drags."""
        return self

    def hurried(self) -> "Step":
        """What a lengthy step becomes when the user stops it."""
        return self

    def faces(self, mesh: Mesh) -> Mask:
        """(faces,) those that this step may touch."""
        faces = (
            np.ones(mesh.topology.face_count, bool) if mesh.selection is None else mesh.selection
        )
        return faces & mesh.material_faces(self.material) if self.material else faces


@dataclass(frozen=True, kw_only=True)
class PooledStep(Step):
    """A step that works part by part, so that equal ones on small meshes are quicker together."""

    @abstractmethod
    def run_pooled(self, mesh: Mesh, job: Job) -> Pooled[Mesh]:
        """`run`, handing its parts to a pool."""

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """In a pool of its own."""
        return pooled([self.run_pooled(mesh, job)])[0]

    def run_team(self, calls: Sequence["Call"]) -> Work[list[Mesh]]:
        """In one pool. Each mesh comes out as it would alone."""
        yield 0.0
        return pooled([self.run_pooled(call.mesh, call.job) for call in calls])


class Call(NamedTuple):
    """A step with all that it runs on."""

    step: Step
    mesh: Mesh
    job: Job


@dataclass(frozen=True)
class Promise:
    """What steps say of the UV map that they leave, for the checks to hold them to."""

    size: Size
    density: float = 0
    unique: bool = False  # no overlap, and within the texture
    margin: float = 0
    material: str = ""  # the only one that is unique
    per_material: bool = False
    udim: bool = False
    data: bool = False  # the map holds numbers for a shader, not a layout


@dataclass(frozen=True, kw_only=True)
class UvStep(Step):
    """A step that writes a UV map."""

    uv_map: str = setting(
        "",
        "The UV map to work on; empty for the active one, or UVMap if there is none",
        label="UV Map",
        lookup="uv_map",
        advanced=True,
    )
    texture_size: Size | None = setting(
        None,
        "Width and height of the texture in pixels, if not the stack's",
        limits=(1, LARGEST_TEXTURE),
        advanced=True,
    )

    def reads(self, active: Active) -> Iterable[Read]:
        """The UV map."""
        return [Read(self.uv_map or active.uv, "CORNER")]

    def promised(self, before: Promise) -> Promise:
        """What holds of the map after this step. Unless it says more, nothing does."""
        return Promise(self.texture_size or before.size)

    def map_name(self, mesh: Mesh) -> str:
        """The name of the map that this step works on."""
        return self.uv_map or mesh.active.uv

    def layout(self, mesh: Mesh, create: bool = False) -> Layout:
        """The map's islands on this step's faces. `create` allows a missing or damaged map."""
        return layout_of(
            mesh,
            self.map_name(mesh),
            self.texture_size or DEFAULT_TEXTURE_SIZE,
            self.faces(mesh),
            create,
        )

    def check_areas(self, mesh: Mesh, layout: Layout) -> tuple[float, float]:
        """The layout's area in pixels and in meters. Raises TexelStackError if either is zero."""
        texels, surface = areas(layout)
        if not surface:
            raise TexelStackError("The faces have no area. Check the object's scale")
        if not texels:
            name = self.map_name(mesh)
            raise TexelStackError(f'The UV map "{name}" has no area. Unwrap the mesh first')
        return texels, surface

    def written(self, mesh: Mesh, layout: Layout) -> Mesh:
        """The mesh with a layout as this step's map."""
        name = self.map_name(mesh)
        if name not in (maps := uv_maps(mesh)) and len(maps) >= MOST_UV_MAPS:
            raise TexelStackError(
                f'Blender allows {MOST_UV_MAPS} UV maps. Remove one to add "{name}"'
            )
        mesh = mesh.with_attribute(name, Attribute("CORNER", "FLOAT2", layout.uv()))
        mesh = replace(mesh, traits={**mesh.traits, name: layout.traits})
        return replace(mesh, islands={**mesh.islands, name: layout.known}) if layout.known else mesh
