"""The hidden object that holds a stack's last input and its results."""

import json
import uuid
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ..kernels.arrays import Floats
from ..kernels.mesh import Active, Attribute
from ..stack.evaluate import Report
from ..stack.source import Source
from .buffers import read_attribute, read_source, remove_attribute, write_attribute, write_source
from .carrier_nodes import ARMED, GATE, private

_NAME = ".Texel Stack Result"
_STATE = "texel_stack_state"
_NOT_A_NUMBER = 3e38  # Nodes find NaN equal to everything, so the copy holds this in its place.


@dataclass
class State:
    """What the result was made from and how that went. It is saved, so opening computes nothing."""

    tap: str = ""  # its name, which tells it from the taps of other objects
    topology: str = ""  # digests of the input
    source: str = ""
    shown: str = ""  # digest of all that the stored results were made from
    team: str = ""  # the same for all objects of its atlas together
    linear: list[list[float]] = field(default_factory=list)
    location: list[float] = field(default_factory=list)
    outside: str = ""  # digest of what the steps asked for from beyond the mesh
    materials: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    uv_maps: list[str] = field(default_factory=list)
    active: list[str] = field(default_factory=list)
    recipe: dict[str, Any] = field(default_factory=dict)  # for a carrier copied without its steps
    reports: list[Report] = field(default_factory=list)
    error: str = ""  # the whole message for the modifier
    draft: bool = False
    in_place: bool = False


def new_result() -> bpy.types.Object:
    """An empty result that asks for the carrier's input."""
    result = bpy.data.objects.new(_NAME, bpy.data.meshes.new(_NAME))
    result.location = ARMED
    save_state(result, State(tap=_tap_name()))
    return result


def own_copy(result: Any) -> bpy.types.Object:
    """A result for a duplicated object, which is valid for it as it stands."""
    copy = result.copy()
    copy.data = result.data.copy()
    copy.use_fake_user = False
    save_state(copy, replace(load_state(copy), tap=_tap_name()))
    return copy


def _tap_name() -> str:
    return private("tap " + uuid.uuid4().hex[:12])


def is_result(obj: Any) -> bool:
    """Whether an object is a result."""
    return obj is not None and _STATE in obj


def is_ours(obj: bpy.types.Object) -> bool:
    """Whether it is a result or the gate, which scripts meet in `bpy.data.objects`."""
    return is_result(obj) or obj.name == GATE


def discard(results: list[Any]) -> None:
    """Delete results that nothing uses."""
    if local := [each for each in results if not each.library]:
        bpy.data.batch_remove([block for each in local for block in (each, each.data)])


def load_state(result: Any) -> State:
    """A result's state."""
    state = State(**json.loads(result[_STATE]))
    state.reports = [
        Report(seconds, tuple(notes), error) for seconds, notes, error in state.reports
    ]
    return state


def save_state(result: Any, state: State) -> None:
    """Store a result's state. This causes no update."""
    result[_STATE] = json.dumps(vars(state))


def switch_tap(result: Any, position: tuple[int, int, int]) -> None:
    """Set the tap's switch, if it differs."""
    if tuple(result.location) != position:
        result.location = position


def seen_source(result: Any, state: State) -> Source:
    """The input that the carrier had when its tap was last read."""
    source = read_source(result.data, state.reads, Active(*state.active))
    return replace(source, uv_maps=tuple(state.uv_maps))


def stored_results(result: Any, state: State) -> dict[str, Attribute]:
    """The attributes that the carrier copies."""
    found = (
        (name, read_attribute(result.data, private(number)))
        for number, name in enumerate(state.writes)
    )
    return {name: attribute for name, attribute in found if attribute}


def store_source(result: Any, source: Source, same_topology: bool) -> None:
    """Keep the carrier's input, for it to compare with."""
    attributes = {
        name: found._replace(values=_comparable(found.values))
        for name, found in source.attributes.items()
    }
    stored = replace(source, position=_comparable(source.position), attributes=attributes)
    kept = write_source(result.data, stored, same_topology)
    for name in set(result.data.attributes.keys()) - kept:
        if not name.startswith(private("")):
            remove_attribute(result.data, name)


def store_results(result: Any, attributes: list[Attribute]) -> None:
    """Keep the attributes for the carrier to copy, and have it do so."""
    mesh = result.data
    stored = {private(number): attribute for number, attribute in enumerate(attributes)}
    for name in mesh.attributes.keys():
        if name.startswith(private("")) and name not in stored:
            remove_attribute(mesh, name)
    for name, attribute in stored.items():
        write_attribute(mesh, name, attribute)
    mesh.update_tag()


def _comparable(values: Floats) -> Floats:
    if values.dtype.kind != "f" or not np.isnan(values).any():
        return values
    return np.where(np.isnan(values), np.float32(_NOT_A_NUMBER), values)
