import numpy as np
import shapely

from texel_stack.kernels.crossings import crossings


def test_agrees_with_shapely():
    random = np.random.default_rng(0)
    start = random.uniform(0, 10, (2500, 2))
    end = start + random.normal(size=start.shape) * random.choice([0.1, 3], (len(start), 1))
    group = random.integers(0, 3, len(start))
    lines = shapely.linestrings(np.stack([start, end], axis=1))
    a, b = shapely.STRtree(lines).query(lines, predicate="crosses")
    wanted = (a < b) & (group[a] == group[b])
    found = crossings(start @ (1, 1j), end @ (1, 1j), group, 3)
    assert sorted(zip(*found, strict=True)) == sorted(zip(a[wanted], b[wanted], strict=True))
