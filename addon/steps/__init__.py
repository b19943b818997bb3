"""The steps, one to a file. A new one is listed here and nowhere else."""

from .align import Align
from .pack import Pack
from .seams import Seams
from .step import Step
from .texel_density import TexelDensity
from .unwrap import Unwrap

_IN_MENU_ORDER: tuple[type[Step], ...] = (Seams, Unwrap, Align, TexelDensity, Pack)
STEPS = {kind.type: kind for kind in _IN_MENU_ORDER}
