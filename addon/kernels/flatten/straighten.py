"""Side lengths that make rectangles of quad strips and grids."""

import numpy as np

from ..arrays import Floats, marked
from ..graph import components
from ..surface import Surface
from ..topology import next_side


def grid_lengths(surface: Surface) -> Floats:
    """(3, triangles) lengths, with every ring of parallel edges at its mean in regular grids.

    A grid has only quads, four around each inner vertex. Other islands keep their own lengths.
    """
    (island, count), (wedge, wedges) = surface.islands, surface.wedges
    size, twin = surface.size, surface.twin.ravel()
    face, faces = surface.faces
    edge = ~surface.diagonal.ravel()
    valence = np.bincount(wedge.ravel(), edge, wedges)
    on_border = marked(surface.border_wedges[0], wedges)
    irregular = marked(surface.wedge_island[np.where(on_border, valence > 3, valence != 4)], count)
    irregular |= marked(island[np.bincount(face, minlength=faces)[face] != 2], count)
    in_grid = np.tile(~irregular[island], 3)

    # A quad's two triangles start at opposite ends of the diagonal, so their sides are parallel.
    diagonal = np.flatnonzero(in_grid & ~edge)
    first, first_across = next_side(diagonal, size), next_side(twin[diagonal], size)
    second, second_across = next_side(first, size), next_side(first_across, size)
    joined = np.flatnonzero(in_grid & edge & (twin >= 0))
    ring, _ = components(
        np.r_[first, second, joined], np.r_[first_across, second_across, twin[joined]], 3 * size
    )
    length = (np.bincount(ring, surface.length.ravel()) / np.bincount(ring))[ring]
    length[diagonal] = np.hypot(length[first], length[second])
    return length.reshape(3, -1)
