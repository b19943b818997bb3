"""The legend of a heat map, and why an object shows no preview."""

from typing import Any

import blf

from ...stack.looks import DENSITY_STOPS, HEAT, STRETCH_STOPS
from ..properties import in_users_unit

_FONT, _WHITE, _MOST_FAULTS = 0, (1, 1, 1), 3


def draw(context: Any, mode: str, made: list[Any]) -> None:
    """`made` holds, for each object, the settings that it is drawn with or a fault."""
    shown = [each for each in made if not isinstance(each, str)]
    rows: list[tuple[Any, str]] = [(None, each) for each in made if isinstance(each, str)][
        :_MOST_FAULTS
    ]
    targets = {each.density for each in shown}
    if mode == "density" and shown:
        labels = [
            in_users_unit(stop * min(targets)) if len(targets) == 1 else f"{stop:g} x target"
            for stop in DENSITY_STOPS
        ]
        rows += zip(HEAT, labels, strict=True)
    elif mode == "stretch" and shown:
        rows += zip(HEAT, (f"{stop - 1:.0%} stretch" for stop in STRETCH_STOPS), strict=True)
    elif mode == "checker" and shown:
        rows.append((None, "Each arrow's cell is 128 px"))
    scale = context.preferences.system.ui_scale
    left = 12 * scale + next(each.width for each in context.area.regions if each.type == "TOOLS")
    blf.size(_FONT, 13 * scale)
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 6, 0, 0, 0, 1)
    for number, (color, text) in enumerate(rows):
        height = (48 + 19 * number) * scale
        if color is not None:
            _write("\u2588\u2588", color, left, height)
        _write(text, _WHITE, left + 30 * scale * (color is not None), height)
    blf.disable(_FONT, blf.SHADOW)


def _write(text: str, color: Any, x: float, y: float) -> None:
    blf.color(_FONT, color[0], color[1], color[2], 1)
    blf.position(_FONT, x, y, 0)
    blf.draw(_FONT, text)
