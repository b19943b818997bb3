"""The inputs and functions of scripts, by subject. A module's docstring heads its reference."""

from ..table import ENTRIES
from . import arithmetic, attributes, colors, groups, noises, positions, scene, shading, surface

SUBJECTS = (positions, attributes, groups, surface, scene, arithmetic, shading, noises, colors)

__all__ = ["ENTRIES", "SUBJECTS"]
