"""What the steps that run a script share."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ..errors import TexelStackError
from ..kernels.color import COLOR_KINDS, shader_values
from ..kernels.mesh import ANY, Active, Attribute, Mesh, Read
from ..kernels.outside import Want
from ..script.interpret import run
from ..script.library.surface import RAY_CASTERS
from ..script.parameters import with_defaults
from ..script.program import CHANNELS, COLOR, UV, Program, compiled, hint_for
from ..script.scope import Scope
from ..script.values import CORNER, Field, constant
from .reading import corner_uv
from .settings import Pairs, setting
from .step import Job, Step, UvStep

CUSTOM = "custom"
_LINES = {"fast": 12, "good": 48, "best": 192}


@cache
def preset_scripts(folder: str) -> dict[str, str]:
    """The scripts that come with the add-on, by name."""
    paths = sorted(Path(__file__).parents[1].glob(f"presets/{folder}/*.txt"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def preset_setting(folder: str) -> Any:
    """The choice among one folder's scripts. The first line of each describes it."""
    choices = {
        name: text.splitlines()[0].strip("# .") for name, text in preset_scripts(folder).items()
    }
    return setting(CUSTOM, "A ready-made script", choices={CUSTOM: "Your own script", **choices})


@dataclass(frozen=True, kw_only=True)
class ScriptStep(UvStep):
    """A step that runs a script. Subclasses declare `preset` and `attribute` anew."""

    output: ClassVar[str]  # COLOR or UV
    example: ClassVar[str]  # shown in an empty field

    preset: str = CUSTOM
    attribute: str = ""
    script: str = setting(
        "", "Assignments, parted by semicolons or on lines of their own", lookup="script"
    )
    text: str = setting("", "A Text block that holds the script", label="Text Block", lookup="text")
    parameters: Pairs = setting((), "Values for the parameters that the script declares")
    quality: str = setting(
        "good",
        "How many rays occlusion and thickness cast from each vertex",
        choices={name: f"{count} rays" for name, count in _LINES.items()},
        advanced=True,
    )

    @property
    def source(self) -> str:
        """The script that runs."""
        return self.script if self.preset == CUSTOM else preset_scripts(self.type)[self.preset]

    @cached_property
    def program(self) -> Program | None:
        """The script, unless it has a fault."""
        with suppress(TexelStackError):
            return compiled(self.source, self.output)
        return None

    def completed(self) -> Step:
        """A script with a fault may be loaded, to be mended in the panel."""
        if self.script and self.preset != CUSTOM:
            raise TexelStackError('give either "script" or "preset"')
        if self.program and (self.source or not self.text):
            return replace(self, parameters=tuple(self._values().items()))
        return self

    def check(self) -> None:
        """The script too."""
        compiled(self.source, self.output)

    def reads(self, active: Active) -> Iterable[Read]:
        """What the script names, and the colors or UVs that it keeps or reads."""
        channels = {self.output, *(self.program.channels if self.program else ())}
        uv = Read(self.uv_map or active.uv, CORNER)
        reads = [uv] * (UV in channels) + [Read(self.attribute or active.color, ANY)] * (
            COLOR in channels
        )
        return reads + [need if need.name else uv for need in self.needs if isinstance(need, Read)]

    def wants(self) -> Iterable[Want]:
        """What the script looks at beyond the mesh."""
        return [need for need in self.needs if isinstance(need, Want)]

    def draft(self) -> Step:
        """Few rays."""
        casts = self.program and self.program.entries.keys() & RAY_CASTERS
        return replace(self, quality="fast") if casts else self

    def assigned(self, mesh: Mesh, job: Job) -> dict[int, Field]:
        """Run the script, and give the channels that it assigns."""
        program = compiled(self.source, self.output)
        if self.text and not self.source:
            job.notes.append(f'The Text block "{self.text}" is empty or missing')
        job.notes += [
            f"`{name}` is never used{hint_for(name, CHANNELS)}" for name in program.unused
        ]
        unlimited, unselected = replace(self, material=""), replace(mesh, selection=None)
        layout = cache(lambda: unlimited.layout(unselected))
        scope = Scope(mesh, layout, _LINES[self.quality], job.cache.remembered)
        return run(
            program, self._values(), scope, cache(partial(self._channel, mesh)), self.corners(mesh)
        )

    def corners(self, mesh: Mesh) -> Any:
        """(corners,) those that this step may touch, or None for all."""
        faces = self.faces(mesh)
        return None if faces.all() else mesh.topology.corners_of(faces)

    def color_name(self, mesh: Mesh) -> str:
        """The name of the attribute that holds `rgba`."""
        return self.attribute or mesh.active.color

    def colors(self, mesh: Mesh) -> Attribute | None:
        """That attribute, if it exists."""
        name = self.color_name(mesh)
        found = mesh.attributes.get(name)
        if found and (found.kind not in COLOR_KINDS or found.domain == "EDGE"):
            raise TexelStackError(f'"{name}" is no color attribute. Choose another name')
        return found

    def _channel(self, mesh: Mesh, whole: str, channel: int) -> Field:
        if whole == UV:
            return Field(
                CORNER,
                np.array(
                    corner_uv(mesh, self.map_name(mesh), self.output == UV)[:, channel], float
                ),
            )
        if found := self.colors(mesh):
            return Field(found.domain, shader_values(found, channel))
        if self.output != COLOR:
            raise TexelStackError(f'There is no color attribute "{self.color_name(mesh)}"')
        return constant(1)[0]

    def _values(self) -> dict[str, Any]:
        return with_defaults(compiled(self.source, self.output).parameters, dict(self.parameters))

    @cached_property
    def needs(self) -> list[Want | Read]:
        """What the script names."""
        with suppress(TexelStackError):
            return compiled(self.source, self.output).needs(self._values())
        return []
