import numpy as np
import pytest
from scipy.sparse import coo_matrix, diags

from texel_stack.kernels.flatten.solver import Solver


def system(widths, seed=0):
    """One block for each width, in which every node links to the next and to one that far on."""
    random = np.random.default_rng(seed)
    tail, head, block = [], [], []
    for number, width in enumerate(widths):
        nodes = len(block) + np.arange(3 * width + 5)
        tail += [*nodes[:-1], *nodes[:-width]]
        head += [*nodes[1:], *nodes[width:]]
        block += [number] * len(nodes)
    weight = -random.uniform(0.1, 1, len(tail))
    diagonal = 0.01 - np.bincount(tail + head, np.tile(weight, 2))
    return np.array(tail), np.array(head), weight, diagonal, np.array(block)


@pytest.mark.parametrize("widths", [[2], [3, 7, 3, 30, 90, 400, 12]])
def test_solves_every_kind_of_block(widths):
    tail, head, weight, diagonal, block = system(widths)
    right = np.exp(1j * np.arange(len(block)))
    solution = Solver(tail, head, weight, diagonal, block, np.arange(len(block))).solve(right)
    half = coo_matrix((weight, (tail, head)), shape=(len(block),) * 2)
    assert np.allclose((half + half.T + diags(diagonal)) @ solution, right)


def test_a_block_rounds_the_same_whatever_stands_beside_it():
    parts = system([3, 7, 3, 30, 90, 12, 30, 7])
    block = parts[-1]
    right = np.sin(np.arange(len(block)))
    together = Solver(*parts, np.arange(len(block))).solve(right)
    for number in range(8):
        own = np.flatnonzero(block == number)
        assert np.array_equal(Solver(*parts, own).solve(right)[own], together[own])
