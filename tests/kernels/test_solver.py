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


@pytest.mark.parametrize("contrast", [1, 1e9])
def test_a_huge_block_is_solved_closely_even_if_its_weights_are_wild(contrast):
    node = np.arange(250 * 250).reshape(250, 250)
    tail, head = (
        np.r_[node[:-1].ravel(), node[:, :-1].ravel()],
        np.r_[node[1:].ravel(), node[:, 1:].ravel()],
    )
    weight = -(contrast ** np.random.default_rng(0).random(len(tail)))
    diagonal = (node.ravel() == 0) - np.bincount(np.r_[tail, head], np.tile(weight, 2))
    half = coo_matrix((weight, (tail, head)), shape=(node.size,) * 2)
    matrix = half + half.T + diags(diagonal)
    solver = Solver(tail, head, weight, diagonal, np.zeros(node.size, int), node.ravel())
    for wave in (0.02, 0.021):
        wanted = np.sin(wave * (node % 250) * (1 + node // 250 / 100)).ravel()
        error = solver.solve(matrix @ wanted) - wanted
        assert error @ matrix @ error < 2e-3**2 * (wanted @ matrix @ wanted)


def test_a_block_rounds_the_same_whatever_stands_beside_it():
    parts = system([3, 7, 3, 30, 90, 12, 30, 7])
    block = parts[-1]
    right = np.sin(np.arange(len(block)))
    together = Solver(*parts, np.arange(len(block))).solve(right)
    for number in range(8):
        own = np.flatnonzero(block == number)
        assert np.array_equal(Solver(*parts, own).solve(right)[own], together[own])
