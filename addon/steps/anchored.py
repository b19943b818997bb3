"""The point about which a step scales or turns a layout."""

from dataclasses import dataclass

import numpy as np

from ..kernels.layout import Layout
from .settings import Vector2, setting
from .step import UvStep

_PLACES = {
    "origin": (0, 0),
    "top_left": (0, 1),
    "top_right": (1, 1),
    "bottom_right": (1, 0),
    "center": (0.5, 0.5),
}


@dataclass(frozen=True, kw_only=True)
class AnchoredStep(UvStep):
    """A step with an anchor."""

    anchor: str = setting(
        "origin",
        "The point that stays where it is",
        choices={
            "origin": "The texture's bottom left corner",
            "top_left": "The texture's top left corner",
            "top_right": "The texture's top right corner",
            "bottom_right": "The texture's bottom right corner",
            "center": "The middle of the texture",
            "bounds": "The middle of the faces",
            "point": "The pivot, which the UV Editor takes from its 2D cursor",
        },
    )
    pivot: Vector2 = setting((0.0, 0.0), "The anchor, as U and V", needs=("anchor", "point"))

    def anchor_in(self, layout: Layout) -> complex:
        """The anchor in pixels."""
        if self.anchor == "bounds":
            points = layout.points[layout.corners]
            return complex(
                *((np.min(each) + np.max(each)) / 2 for each in (points.real, points.imag))
            )
        u, v = _PLACES.get(self.anchor, self.pivot)
        return complex(u * layout.size[0], v * layout.size[1])
