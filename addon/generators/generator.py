"""What every generator is: frozen settings, and a pure function that makes meshes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from ..kernels.arrays import Floats, Indices
from ..kernels.mesh import Attribute
from ..steps.settings import setting, settings_of


class Made(NamedTuple):
    """One mesh."""

    position: Floats  # (vertices, 3) in meters
    faces: Indices  # (faces, 3) or (faces, 4) vertices
    attributes: dict[str, Attribute]
    smooth: bool = True


@dataclass(frozen=True, kw_only=True)
class Generator(ABC):
    """The base of all generators. A subclass's docstring is its tooltip and its reference entry."""

    operator: ClassVar[str]
    label: ClassVar[str]
    icon: ClassVar[str]

    seed: int = setting(0, "Another number gives another one", limits=(0, 1e6))

    def check(self) -> None:
        """Raise TexelStackError for a setting past its limits."""
        for each in settings_of(type(self)):
            each.checked(getattr(self, each.name))

    @abstractmethod
    def make(self, source: Floats | None) -> list[Made]:
        """`source` is the pixels of the image, or the points of the curve, that a setting names."""

    @abstractmethod
    def recipe(self) -> dict[str, Any]:
        """The stack for those meshes."""
