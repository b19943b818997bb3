"""The steps, one to a file. A new one is listed here and nowhere else."""

from .align import Align
from .color import Color
from .pack import Pack
from .seams import Seams
from .step import Step
from .texel_density import TexelDensity
from .unwrap import Unwrap
from .uv_script import UvScript

_IN_MENU_ORDER: tuple[type[Step], ...] = (Seams, Unwrap, Align, TexelDensity, Pack, Color, UvScript)
STEPS = {kind.type: kind for kind in _IN_MENU_ORDER}
