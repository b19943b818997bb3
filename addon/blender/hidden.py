"""The hidden copies that `in_place.py` keeps of an attribute: its original, and what was
written."""

from typing import Any

import numpy as np

from ..kernels.arrays import digest
from ..kernels.color import BYTE, COLOR_KINDS, FLOAT
from ..kernels.mesh import Attribute
from .buffers import read_attribute, write_attribute

KEPT, SHOWN = ".texel_stack.kept.", ".texel_stack.shown."
FOURTH = {BYTE: "+", FLOAT: "*"}  # ends the name of a color's alpha, and so tells its kind


def tag_of(name: str) -> str:
    """What stands for an attribute in the names of its copies."""
    return digest(name)[:12]


def tags_on(mesh: Any) -> list[str]:
    """Of all attributes that have been written."""
    shown = (name.removeprefix(SHOWN) for name in mesh.attributes.keys() if name.startswith(SHOWN))
    return [tag for tag in shown if tag.isalnum()]


def hide(mesh: Any, name: str, attribute: Attribute) -> None:
    """As 3D vectors, copies count neither as UV maps nor as colors, so no exporter takes them."""
    domain, kind, values = attribute
    if kind in COLOR_KINDS:
        write_attribute(mesh, name + FOURTH[kind], Attribute(domain, "FLOAT", values[:, 3]))
    if values.ndim > 1:
        attribute = Attribute(domain, "FLOAT_VECTOR", np.pad(values, ((0, 0), (0, 1)))[:, :3])
    write_attribute(mesh, name, attribute)


def hidden(mesh: Any, name: str) -> Attribute | None:
    """A copy, as it was given to `hide`."""
    found = read_attribute(mesh, name)
    if found is None or found.values.ndim == 1:
        return found
    for kind, suffix in FOURTH.items():
        if alpha := read_attribute(mesh, name + suffix):
            return Attribute(found.domain, kind, np.c_[found.values, alpha.values])
    return Attribute(found.domain, "FLOAT2", found.values[:, :2])
