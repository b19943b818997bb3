"""The mesh as a running script sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Indices, group_means
from ..kernels.geometry import transformed
from ..kernels.layout import Layout
from ..kernels.mesh import Mesh
from ..kernels.neighbors import Neighbors
from ..kernels.outside import Want
from ..limits import MOST_WORK
from .values import CONSTANT, CORNER, FACE, POINT, Field, common_domain, spread


class Groups(NamedTuple):
    """The elements of a domain, sorted into groups."""

    domain: str
    member: Indices  # the group of each element
    size: int


@dataclass(eq=False)
class Scope:
    """One run of a script on one mesh."""

    mesh: Mesh
    layout: Callable[[], Layout]  # of the step's UV map
    lines: int  # how many directions rays are cast along
    remembered: Callable[[str, Callable[[], Any]], Any]  # keeps slow results from run to run
    _work: float = field(default=0, init=False)

    def spend(self, passes: float) -> None:
        """Account for work before doing it."""
        self._work += passes
        if self._work > MOST_WORK:
            raise TexelStackError(
                f"The script needs more than {MOST_WORK:,} passes over the mesh. "
                "Split it into steps"
            )

    def size(self, domain: str) -> int:
        """The number of elements."""
        topology = self.mesh.topology
        sizes = {POINT: len(self.mesh.geometry.position), FACE: topology.face_count}
        return (sizes | {CORNER: len(topology.corner_vertex), CONSTANT: 1})[domain]

    def on(self, number: Field, domain: str) -> Floats:
        """A number for every element of a domain. Going to a smaller one takes the mean."""
        topology = self.mesh.topology
        if number.domain in (domain, CONSTANT) or domain == CORNER:
            return np.broadcast_to(spread(number, domain, topology), self.size(domain))
        element = topology.corner_vertex if domain == POINT else topology.corner_face
        return group_means(element, self.on(number, CORNER)[None], self.size(domain))[0]

    def aligned(self, fields: Sequence[Field]) -> tuple[str, list[Floats]]:
        """Their common domain, and their values there."""
        domain = common_domain(fields)
        return domain, [spread(each, domain, self.mesh.topology) for each in fields]

    def groups(self, ids: Field) -> Groups:
        """The elements that have the same number."""
        if ids.count is not None:
            return Groups(ids.domain, ids.values.astype(np.intp), ids.count)
        self.spend(20)
        distinct, index = np.unique(ids.values, return_inverse=True)
        return Groups(ids.domain, index, len(distinct))

    def group_of(self, groups: Groups, domain: str) -> Indices:
        """The group of each element of the groups' own domain, or of corners."""
        return self.on(Field(groups.domain, groups.member), domain)

    def outside(self, want: Want) -> Any:
        """Something that the script's step asked for."""
        found = self.mesh.outside[want]
        if found.fault:
            raise TexelStackError(found.fault)
        return found.value

    @cached_property
    def offset(self) -> Floats:
        """(3, vertices) from the object's origin along world axes, in meters."""
        return transformed(self.mesh.linear, self.mesh.geometry.position)

    @cached_property
    def neighbors(self) -> Neighbors:
        """The mesh's edges as a graph."""
        return Neighbors(self.mesh.geometry)
