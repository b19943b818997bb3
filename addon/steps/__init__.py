"""The steps, one to a file. A new one is listed here and nowhere else."""

from .align import Align
from .color import Color
from .mark_edges import MarkEdges
from .pack import Pack
from .project import Project
from .radial import Radial
from .seams import Seams
from .step import Step
from .texel_density import TexelDensity
from .tile import Tile
from .transform import Transform
from .unwrap import Unwrap
from .uv_script import UvScript

_IN_MENU_ORDER: tuple[type[Step], ...] = (
    Seams,
    Unwrap,
    Project,
    Radial,
    Tile,
    Align,
    TexelDensity,
    Transform,
    Pack,
    MarkEdges,
    Color,
    UvScript,
)
STEPS = {kind.type: kind for kind in _IN_MENU_ORDER}
