"""A gust of wind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, cross3, dot3, unit3
from ..kernels.mesh import Active, Attribute
from ..steps.settings import setting
from .generator import Generator, Made

_GAP = 0.01  # of the width, between the front and the back
_CORRIDOR = """depth = slider(0.25, 0, 2)  # How far the middle is shifted along U

u += (-depth if attribute("back") else depth) * sin(pi * v)
"""
_EDGES = """ends = slider(0.2, 0, 0.5)  # The share of the length over which each end fades

along = attribute("along")
a = sin(pi * v) * smoothstep(0, ends, min(along, 1 - along))
"""


@dataclass(frozen=True, kw_only=True)
class Gust(Generator):
    """Add a ribbon that reads as a tube of wind when its texture scrolls along U."""

    operator = "add_gust"
    label = "Gust"
    icon = "FORCE_WIND"

    length: float = setting(6.0, "In meters, unless it follows a curve", limits=(1e-3, 1e5))
    width: float = setting(0.8, "In meters", limits=(1e-3, 1e5))
    tile: float = setting(
        3.0,
        "Meters of length to one repeat of the texture",
        label="Repeat Every",
        limits=(1e-3, 1e5),
    )
    segments: int = setting(32, "Quads along it", limits=(2, 4096))
    rows: int = setting(8, "Quads across it, which the sine needs", limits=(2, 64))
    curve: str = setting("", "A curve to follow; empty for a straight ribbon", lookup="curve")

    def make(self, source: Floats | None) -> list[Made]:
        """Two sheets, back to back."""
        path = np.array([(-0.5, 0, 0), (0.5, 0, 0)]) * self.length if source is None else source
        distance = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
        if not 0 < distance[-1] < np.inf:
            raise TexelStackError(f'The curve "{self.curve}" has no length')
        along, across = np.linspace(0, 1, self.segments + 1), np.linspace(0, 1, self.rows + 1)
        spine = np.stack([np.interp(along * distance[-1], distance, each) for each in path.T])
        tangent = unit3(np.gradient(spine, axis=1))
        # It is widest along the direction that the path runs least, so it never flips. Z wins ties.
        axis = np.linalg.eigh(tangent @ tangent.T / len(along) - np.diag([0, 0.01, 0.1]))[1][:, :1]
        axis = axis * np.sign(axis[np.abs(axis).argmax()])
        up = unit3(axis - tangent * dot3(tangent, axis))
        sheet = spine.T[:, None] + up.T[:, None] * (across[:, None] - 0.5) * self.width
        lift = cross3(tangent, up).T[:, None] * _GAP / 2 * self.width

        vertex = np.arange(sheet.size // 3).reshape(len(along), -1)
        front = np.stack(
            [vertex[:-1, :-1], vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:]], axis=2
        ).reshape(-1, 4)
        faces = np.r_[front, front[:, ::-1] + vertex.size]
        u, v = (np.tile(each.ravel(), 2) for each in np.meshgrid(along, across, indexing="ij"))
        attributes = {
            Active().uv: Attribute(
                "CORNER", "FLOAT2", np.c_[u * distance[-1] / self.tile, v][faces.ravel()]
            ),
            "along": Attribute("POINT", "FLOAT", u),
            "back": Attribute("FACE", "BOOLEAN", np.arange(len(faces)) >= len(front)),
        }
        return [Made(np.r_[sheet + lift, sheet - lift].reshape(-1, 3), faces, attributes)]

    def recipe(self) -> dict[str, Any]:
        """The corridor, the soft edges and the hidden offset."""
        offset = {
            "type": "color",
            "preset": "hidden_offset",
            "parameters": {"seed": self.seed % 729},
        }
        return {
            "steps": [
                {"type": "uv_script", "script": _CORRIDOR},
                {"type": "color", "script": _EDGES},
                offset,
            ]
        }
