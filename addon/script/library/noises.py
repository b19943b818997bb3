"""Random numbers and noise

All of these are hashed, so they are the same on every machine and in every run, and lie from 0 to
1.
"""

from typing import Annotated

import numpy as np

from ...kernels import noise
from ...kernels.arrays import Floats, chance, mix_floats
from ...kernels.outside import NAME
from ..scope import Scope
from ..table import Rows, entry, finite, given, plain
from .groups import object_number

Octaves = Annotated[int, (1, 12)]
Roughness = Annotated[float, (0, 1)]
Seed = Annotated[int, (-1e9, 1e9)]


@entry(NAME, cost=20)
def random(scope: Scope, per: Rows = given("vertex"), seed: Rows = plain(0)) -> Floats:
    """One number for each value of `per`. It differs between objects, by their names.

    g = random(face, seed=2)
    """
    salt = mix_floats(np.array([[object_number(scope)]], float))
    return chance(mix_floats(np.vstack([per, seed])) ^ salt)


def _list_noise(kernel: noise.Noise, cost: int, description: str, example: str) -> None:
    def fractal(
        scope: Scope,
        at: Rows = given("position"),
        octaves: Octaves = 1,
        roughness: Roughness = 0.5,
        seed: Seed = 0,
    ) -> Floats:
        scope.spend(cost * octaves)
        points = np.vstack([finite(at[:3], "at"), np.zeros((max(3 - len(at), 0), at.shape[1]))])
        return noise.fractal(kernel, points, octaves, roughness, seed)

    fractal.__doc__ = f"{description}\n\nr = {example}"
    entry(name=kernel.__name__)(fractal)


_list_noise(
    noise.perlin,
    50,
    "Smooth noise with features about 1 apart. "
    "Each octave is twice as fine, and `roughness` times as strong.",
    "perlin(position * 3, octaves=4)",
)
_list_noise(noise.simplex, 50, "The same, with no grain along the axes.", "simplex(uv * 8, seed=1)")
_list_noise(
    noise.worley,
    150,
    "Cells: the distance to the nearest of points about 1 apart.",
    "1 - worley(position * 2)",
)
