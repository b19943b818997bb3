"""A soft 2D blob."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels.arrays import Floats, Indices, Points, chance, cross
from ..kernels.mesh import Attribute
from ..steps.settings import setting
from .generator import Generator, Made

CURVE_MAP = "Curve"
_ON_CURVE, _INSIDE = np.array([(0, 0, 0), (0, 0.5, 0), (1, 1, 0)]), (1, 0, 0)


@dataclass(frozen=True, kw_only=True)
class Blob(Generator):
    """Add a flat, soft blob that faces the front, with a texture that holds as its rim moves."""

    operator = "add_blob"
    label = "Blob"
    icon = "META_BALL"

    radius: float = setting(1.0, "In meters", limits=(1e-3, 1e5))
    points: int = setting(10, "Control points on the rim", limits=(3, 256))
    wobble: float = setting(0.3, "How far they stray from a circle", limits=(0, 0.9), unit="factor")
    outline: str = setting(
        "subdivided",
        "How the rim becomes smooth",
        choices={
            "subdivided": "With more vertices",
            "curve_triangles": "With a ring of triangles that a shader cuts",
        },
    )
    segments: int = setting(
        6, "Edges for each control point", limits=(1, 64), needs=("outline", "subdivided")
    )

    def make(self, source: Floats | None) -> list[Made]:
        """Each control point bends one quadratic Bezier curve, between the middles of its edges."""
        index = np.arange(self.points)
        length = 1 + self.wobble * (2 * chance(index + 256 * self.seed) - 1)
        control = self.radius * length * np.exp(2j * np.pi * index / self.points)
        start = (np.roll(control, 1) + control) / 2
        if self.outline == "curve_triangles":
            return [_with_curve_triangles(start, control)]
        t = np.arange(self.segments)[:, None] / self.segments
        rim = (
            (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * np.roll(start, -1)
        ).T.ravel()
        return [Made(_upright(rim), _fan(1 + np.arange(len(rim))), {})]

    def recipe(self) -> dict[str, Any]:
        """Radial UVs and, for the shader that cuts, a second map and a flag."""
        cut = [
            {"type": "uv_script", "uv_map": CURVE_MAP, "script": 'uv = attribute("curve").xy'},
            {"type": "color", "script": 'rgb = attribute("concave"), 0, 0'},
        ]
        return {
            "texture_size": [512, 512],
            "steps": [{"type": "radial"}, *cut * (self.outline == "curve_triangles")],
        }


def _with_curve_triangles(start: Points, control: Points) -> Made:
    """Loop and Blinn, Resolution Independent Curve Rendering, 2005."""
    count = len(control)
    concave = cross(control - start, np.roll(start, -1) - control) < 0
    first, middle = 1 + np.arange(count), 1 + count + np.arange(count)
    ring = np.stack([first, middle, np.roll(first, -1)], axis=1)
    # The fan leaves a concave corner's triangle out, which then holds what is beyond its curve.
    fan = _fan(ring[:, :2][np.stack([np.ones(count, bool), concave], axis=1)])
    order = np.where(concave[:, None], (2, 1, 0), (0, 1, 2))
    curve = np.r_[np.tile(_INSIDE, (fan.size, 1)), _ON_CURVE[order.ravel()]]
    attributes = {
        "curve": Attribute("CORNER", "FLOAT_VECTOR", curve),
        "concave": Attribute("FACE", "BOOLEAN", np.r_[np.zeros(len(fan), bool), concave]),
    }
    return Made(
        _upright(np.r_[start, control]), np.r_[fan, np.take_along_axis(ring, order, 1)], attributes
    )


def _fan(rim: Indices) -> Indices:
    return np.stack([0 * rim, rim, np.roll(rim, -1)], axis=1)


def _upright(rim: Points) -> Floats:
    """The center and the rim in the XZ plane."""
    points = np.append(0, rim)
    return np.stack([points.real, np.zeros(len(points)), points.imag], axis=1)
