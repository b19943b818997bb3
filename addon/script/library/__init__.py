"""The inputs and functions of scripts, by subject. A module's docstring heads its reference."""

from ..table import ENTRIES
from . import arithmetic, colors, elements, noises, scene, shading, surface

SUBJECTS = (elements, surface, scene, arithmetic, shading, noises, colors)

__all__ = ["ENTRIES", "SUBJECTS"]
