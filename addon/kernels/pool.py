"""Computing the parts of surfaces in batches of one size.

No part's result depends on the others. So the parts of many small meshes share one batch, which
spares thousands of short numpy calls, and those of a large mesh are spread over several, which
bounds the memory and keeps the work in the cache.
"""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .arrays import Array, Indices, starts
from .surface import Surface

T = TypeVar("T")
Compute = Callable[[Surface, Any], Sequence[Array]]  # from settings too, to arrays over triangles

_BATCH = 30_000  # triangles


class Order(NamedTuple):
    """Parts to be computed."""

    compute: Compute
    settings: object
    surface: Surface  # part by part
    sizes: Indices  # (parts,) in triangles


Pooled = Generator[Order, Sequence[Array], T]  # work that is sent the result of each order


def pooled(tasks: Sequence[Pooled[T]]) -> list[T]:
    """Run tasks side by side, and give what each returns."""
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while replies:
        alike: dict[object, dict[int, Order]] = defaultdict(dict)
        for number, reply in replies.items():
            try:
                order = tasks[number].send(reply)
                alike[order.compute, order.settings][number] = order
            except StopIteration as end:
                results[number] = end.value
        replies = {}
        for orders in alike.values():
            replies.update(zip(orders, _filled(list(orders.values())), strict=True))
    return [results[number] for number in range(len(tasks))]


def batches(items: Iterable[T], triangles: Callable[[T], int]) -> Iterator[list[T]]:
    """Consecutive items, until they have enough triangles for one batch."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += triangles(item)
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _filled(orders: list[Order]) -> Iterable[Sequence[Array]]:
    compute, settings, *_ = orders[0]
    surface = Surface.joined([each.surface for each in orders])
    first = starts(np.concatenate([each.sizes for each in orders]))
    breaks = first[np.diff(first // _BATCH, prepend=-1) > 0].tolist()
    spans = zip(breaks, [*breaks[1:], surface.size], strict=True)
    computed = [compute(surface.span(*ends), settings) for ends in spans]
    wholes = [np.concatenate(each, axis=-1) for each in zip(*computed, strict=True)]
    ends = np.cumsum([each.surface.size for each in orders])[:-1]
    # As copies, since a cache that kept a view would keep the whole batch.
    shares = ([*map(np.copy, np.split(each, ends, axis=-1))] for each in wholes)
    return zip(*shares, strict=True) if len(ends) else [wholes]
