"""Graph searches over index arrays. SciPy is imported on first use, to keep start-up short."""

from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats, Indices, Mask, group_argmax, order_by


class Forest(NamedTuple):
    """Shortest paths to the nearest source. Nodes out of reach have no parent and no source."""

    distance: Floats
    parent: Indices  # negative at sources
    source: Indices


def adjacency(tail: Indices, head: Indices, count: int, weight: Floats | None = None) -> Any:
    """A sparse matrix of directed links. Parallel links stay apart instead of being summed."""
    from scipy.sparse import csr_matrix

    # One link to a row and transposed, SciPy's counting sort orders the links by tail.
    links = len(tail)
    rows = np.arange(links + 1, dtype=np.int32)
    data = np.ones(links) if weight is None else weight
    by_tail = csr_matrix((data, tail.astype(np.int32), rows), shape=(links, count)).tocsc()
    heads = head.astype(np.int32)[by_tail.indices]
    return csr_matrix((by_tail.data, heads, by_tail.indptr), shape=(count, count))


def regular_adjacency(neighbors: Indices, extra: Indices | None = None) -> Any:
    """The matrix of (degree, n) neighbors, with a last node that links to `extra` if given."""
    from scipy.sparse import csr_matrix

    degree, count = neighbors.shape
    heads = np.ascontiguousarray(neighbors.T, np.int32).ravel()
    rows = np.arange(0, degree * count + 1, degree, dtype=np.int32)
    if extra is not None:
        heads = np.concatenate([heads, extra.astype(np.int32)])
        rows = np.append(rows, np.int32(len(heads)))
    return csr_matrix((np.ones(len(heads)), heads, rows), shape=(len(rows) - 1,) * 2)


def _labels(matrix: Any) -> tuple[Indices, int]:
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(matrix, directed=False)
    return labels.astype(np.intp), count


def components(tail: Indices, head: Indices, count: int) -> tuple[Indices, int]:
    """Label connected nodes, in the order of their lowest node, and count the labels."""
    return _labels(adjacency(tail, head, count))


def listed_components(first: Indices, neighbors: Indices) -> tuple[Indices, int]:
    """`components` where node n links to `neighbors[first[n]:first[n + 1]]`."""
    from scipy.sparse import csr_matrix

    data = np.ones(len(neighbors)), neighbors.astype(np.int32), first.astype(np.int32)
    return _labels(csr_matrix(data, shape=(len(first) - 1,) * 2))


def regular_components(neighbors: Indices) -> tuple[Indices, int]:
    """`components` for (degree, n) neighbors, where a node that lacks one names itself."""
    return _labels(regular_adjacency(neighbors))


def breadth_first(matrix: Any) -> tuple[Indices, Indices]:
    """The visiting order and the parents from the last node, which is left out of both."""
    from scipy.sparse.csgraph import breadth_first_order

    order, parent = breadth_first_order(matrix, matrix.shape[0] - 1)
    return order[1:].astype(np.intp), parent[:-1].astype(np.intp)


def narrow_order(tail: Indices, head: Indices, block: Indices, roots: Indices) -> Indices:
    """Order nodes by block, and within a block so that linked nodes lie close together.

    Cuthill and McKee's idea: breadth first from the far end of each connected block.
    """
    count, blocks = len(block), len(roots)
    top = np.full(blocks, count)
    matrix = adjacency(np.r_[tail, head, top], np.r_[head, tail, roots], count + 1)
    order, _ = breadth_first(matrix)
    matrix.indices[-blocks:] = order[group_argmax(block[order], np.arange(count * 1.0), blocks)]
    order, _ = breadth_first(matrix)
    return order[order_by(block[order], blocks)]


def shortest_paths(
    tail: Indices,
    head: Indices,
    weight: Floats,
    count: int,
    sources: Indices,
    limit: float = np.inf,
) -> Forest:
    """Dijkstra along directed links from all sources at once."""
    from scipy.sparse.csgraph import dijkstra

    matrix = adjacency(tail, head, count, weight)
    return Forest(
        *dijkstra(matrix, indices=sources, return_predecessors=True, min_only=True, limit=limit)
    )


def on_paths(parent: Indices, ends: Indices) -> Mask:
    """Mark the nodes between `ends` and their roots, by pointer doubling."""
    jump = np.where(parent < 0, np.arange(len(parent)), parent)
    reached = np.zeros(len(parent), bool)
    reached[ends] = True
    while True:
        found = jump[reached]
        if reached[found].all():
            return reached
        reached[found] = True
        jump = jump[jump]


def path_sums(parent: Indices, steps: Floats) -> Floats:
    """Sum `steps` from each node to its root. A root is its own parent and has a zero step."""
    while True:
        steps = steps + steps[parent]
        above = parent[parent]
        if np.array_equal(above, parent):
            return steps
        parent = above


def spanning_links(tail: Indices, head: Indices, cost: Floats, count: int) -> Mask:
    """Mark the links of a minimum spanning forest. Ties go to the earlier link."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(cost, kind="stable")
    low, high = np.minimum(tail, head)[order], np.maximum(tail, head)[order]
    _, rank = np.unique(low * count + high, return_index=True)
    matrix = csr_matrix((rank + 1.0, (low[rank], high[rank])), shape=(count, count))
    chosen = np.zeros(len(tail), bool)
    chosen[order[minimum_spanning_tree(matrix).data.astype(int) - 1]] = True
    return chosen
