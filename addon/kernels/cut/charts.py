"""Automatic seams: lay small patches flat, then sew them together while the cloth allows.

A seam is sewn by moving the smaller chart rigidly onto the larger. What the two sides then still
lack of meeting estimates the stretch that closing them will cause, and their outlines show
whether they would overlap. So tubes and other developable shapes come out in one piece, curved
ones in pieces as large as the stretch allows, and what stays open is where seams show least.
"""

import numpy as np

from ..arrays import Floats, Indices, Mask, group_argmax, group_max, marked
from ..surface import Surface
from .cloth import Cloth, Seams
from .patches import patches
from .smooth import smooth_cuts

# The least score that a seam needs in each round, so that the most visible are sewn first.
_BARS = (0.2,) * 2 + (0.12,) * 3 + (0.06,) * 4 + (0.02,) * 3 + (0.0,) * 14
USUAL_STRETCH = 0.01
_LOCAL = 10.0  # how many times the allowed stretch the smaller chart may take alone
_FILL = 0.75  # the least `Moments.fill` to which a chart may sprawl
_CLOSED = 1e-4  # of a seam's length: a gap this small is none
_DART = 0.25  # of its length: the widest gap at which a dart on smooth ground is closed
_FIRM = 0.1  # of the smaller chart's outline: a seam this long makes no tendril
_RAGGED = 1.1  # the outline, over that of a like rectangle, that a looser seam may leave
_TRIFLE = 0.02  # of the stretch that a chart has to spare


def chart_cuts(surface: Surface, stretch: float) -> Mask:
    """(3, triangles) cuts that should keep every island's stretch under 1 + `stretch`."""
    patch = patches(surface)
    cloth = Cloth(surface, surface.cut(patch != patch[surface.neighbor]), _looseness(stretch))
    seams = None
    for bar in _BARS:
        if seams is None:
            if not len(cloth.open_sides()):
                break
            seams = cloth.seams()
            score, darts = _scores(cloth, seams, stretch), _darts(cloth, seams, stretch)
        joins = _matched(seams, np.where(score > bar, score, 0), cloth.count)
        if len(joins) or len(darts):
            cloth.sew(seams, joins, score, darts)
            seams = None
        elif not bar:
            break
    return smooth_cuts(surface, surface.mask(cloth.open_sides()))


def _looseness(stretch: float) -> float:
    """Above the usual stretch, tidiness is what keeps charts apart, so its rules give too."""
    return float(max(stretch / USUAL_STRETCH, 1))


def _scores(cloth: Cloth, seams: Seams, stretch: float) -> Floats:
    """How much joining at each seam is worth; zero where it would stretch or sprawl too much."""
    mover, host = cloth.shape.take(seams.mover), cloth.shape.take(seams.host)
    joined = mover.moved(seams.turn, seams.shift).joined(host)
    spare = stretch * joined.area - cloth.strain[seams.mover] - cloth.strain[seams.host]
    # A seam in a crease hardly shows, so it is not worth bending flat faces to close it.
    shows = seams.worth / seams.length
    allowed = (
        stretch
        * np.minimum(joined.area, _LOCAL * _looseness(stretch) * mover.area)
        * np.minimum(shows, 2) ** 3
    )
    fits = seams.strain < np.minimum(allowed, np.maximum(spare, 0)) + (_CLOSED * seams.length) ** 2
    fits &= ~seams.pinched
    fill, before = joined.fill(), host.fill()
    # Area moments hardly feel a thin tendril, but the length of the outline does.
    perimeter = cloth.perimeter()
    small, large = perimeter[seams.mover], perimeter[seams.host]
    ragged = (small + large - 2 * seams.length) / joined.girth()
    tidy = (seams.length > _FIRM / _looseness(stretch) * small) | (
        ragged < np.maximum(large / host.girth(), _RAGGED)
    )
    fits &= (
        tidy & ((fill > _FILL / _looseness(stretch) ** 0.2) | (fill > before)) | (shows > 2)
    ) & (seams.mover != seams.host)
    score = seams.worth / small * np.minimum(fill / before, 1) ** 2
    return np.where(fits, score * (1 - 0.9 * np.minimum(seams.strain / allowed, 1)), 0)


def _darts(cloth: Cloth, seams: Seams, stretch: float) -> Indices:
    """The darts to close: those that are nearly shut, overlap, or are too small to matter."""
    spare = stretch * cloth.shape.area[seams.mover] - cloth.strain[seams.mover]
    shows = np.where(seams.opening < 0, 1, np.minimum(seams.worth / seams.length, 2) ** 3)
    narrow = seams.strain < np.minimum((_DART * seams.length) ** 2, spare / 2) * shows
    trifling = seams.strain < np.maximum(_TRIFLE * spare * shows**2, (_CLOSED * seams.length) ** 2)
    return np.flatnonzero((seams.mover == seams.host) & (narrow | trifling) & ~seams.pinched)


def _matched(seams: Seams, score: Floats, charts: int) -> Indices:
    """Each chart's best seam, less those that would move a chart which others are joining."""
    best = group_argmax(seams.mover, score, charts)
    best = best[best >= 0]
    best = best[score[best] > 0]
    wanted = group_max(seams.host[best], score[best], charts, 0)
    best = best[score[best] >= wanted[seams.mover[best]]]
    return best[~marked(seams.mover[best], charts)[seams.host[best]]]
