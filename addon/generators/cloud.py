"""A puffy cloud."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels import noise
from ..kernels.arrays import Floats, unit3
from ..kernels.blocks import exposed_sides, welded
from ..kernels.mesh import Attribute
from ..steps.settings import Vector3, setting
from .generator import Generator, Made

_SHADE = """top = color_picker(1, 1, 1)
shade = color_picker(0.62, 0.68, 0.85)
falloff = slider(2, 0.2, 6)  # How fast the shells fade

light = saturate(0.2 + bounds.z) * smoothstep(-0.1, 0.9, attribute("puff"))
rgb = mix(shade, top, smoothstep(0, 0.8, light))
a = (1 - attribute("shell")) ** falloff
"""


@dataclass(frozen=True, kw_only=True)
class Cloud(Generator):
    """Add a puffy cloud: an opaque core in shells that fade outwards."""

    operator = "add_cloud"
    label = "Cloud"
    icon = "VOLUME_DATA"

    size: Vector3 = setting(
        (6.0, 3.6, 3.0), "About how long, wide and high it is, in meters", limits=(1e-3, 1e5)
    )
    puffs: float = setting(3.5, "About how many puffs lie along its length", limits=(0.5, 30))
    puffiness: float = setting(0.6, "How far they stand out", limits=(0, 1), unit="factor")
    shells: int = setting(3, "Translucent layers around the core", limits=(0, 8))
    softness: float = setting(
        0.06, "How far the outermost shell stands off, as a share of the height", limits=(1e-3, 1)
    )
    resolution: int = setting(32, "Quads along a quarter of the way around", limits=(2, 128))

    def make(self, source: Floats | None) -> list[Made]:
        """Vertices only move along rays from the middle, so no surface crosses itself or
        another."""
        shape, half = (self.resolution,) * 3, np.array(self.size)[:, None] / 2
        lattice, quads = welded(exposed_sides(np.ones(shape, bool)).corner, shape)
        ray = unit3(np.tan((lattice.T / self.resolution - 0.5) * np.pi / 2))
        place = ray * half * self.puffs / max(self.size)
        large, small = (
            noise.fractal(noise.worley, place * scale, 1, 1, self.seed) for scale in (1, 2.1)
        )
        puff = 0.84 * (1 - large**2) + 0.16 * (1 - small**2)
        swell = 1.3 * (puff - 0.7) + 0.7 * (
            noise.fractal(noise.simplex, 0.45 * place, 2, 0.5, self.seed) - 0.5
        )
        radius = np.maximum(1 + 1.15 * self.puffiness * swell, 0.2)
        radius /= (
            1 + (np.maximum(-ray[2], 0) * radius / 0.5) ** 4
        ) ** 0.25  # The underside is flat.
        core = ray * half * radius
        level = np.arange(self.shells + 1)
        offsets = level / max(self.shells, 1) * self.softness * self.size[2]
        position = core.T + offsets[:, None, None] * unit3(core).T
        attributes = {
            "shell": Attribute("POINT", "FLOAT", np.repeat(level / len(level), len(puff))),
            "puff": Attribute("POINT", "FLOAT", np.tile(puff, len(level))),
        }
        return [
            Made(
                position.reshape(-1, 3),
                (quads + len(puff) * level[:, None, None]).reshape(-1, 4),
                attributes,
            )
        ]

    def recipe(self) -> dict[str, Any]:
        """UVs for a detail texture, and the shading and alpha."""
        return {
            "steps": [
                {"type": "project", "space": "local", "density": 128},
                {"type": "color", "script": _SHADE},
            ]
        }
