"""The node group that lets Python act as a modifier. `docs/architecture.md` has the whole story.

It compares its input with the copy in the result object. If they match, it copies the stored
results over. If not, it also outputs the input as a hidden instance, the tap, for Python to read.

Every edit of a node group costs time in proportion to its size, so it is built of small groups.
"""

import json
from functools import partial
from typing import Any, NamedTuple

import bpy

from ..kernels.arrays import digest
from ..kernels.color import COLOR_KINDS
from ..kernels.mesh import INSTANCE, INSTANCE_ORIGIN, MATERIAL, NORMAL, SEAM, SHARP
from .buffers import POSITION
from .nodes import Builder, group_key, shared_group

_IN_TAP = "texel_stack:in_tap"  # marks the vertices of every tap
# Node modifiers below the carrier also work on instances, so the tap holds spare copies of these.
GUARDED = {
    POSITION: ("POINT", "FLOAT_VECTOR"),
    SHARP: ("EDGE", "BOOLEAN"),
    MATERIAL: ("FACE", "INT"),
}

# The result object's location is the tap's switch, since setting it copies no geometry.
WATCHING, ARMED, OFF = (0, 0, 0), (1, 0, 0), (0, 1, 0)

_PREFIX = "carrier "
_REVISION = "3 "  # raise this when a group changes, and files get the new one as they open
GATE = ".Texel Stack Gate"
_STALE = "The mesh has changed. Enable the Texel Stack add-on to update it"
_NOISE = 2e-5  # Bevel's UVs differ a little from one evaluation to the next
_FIELD_TYPES = {"FLOAT2": "FLOAT_VECTOR", "BYTE_COLOR": "FLOAT_COLOR"}


class Column(NamedTuple):
    """An attribute that the carrier watches or sets."""

    name: str
    domain: str
    kind: str


class Plan(NamedTuple):
    """All that tells carrier groups apart. Nodes cannot loop over names, so each has its own."""

    captures: tuple[str, ...]  # what only nodes can read, or may turn out to be a vertex group
    links: tuple[str, ...]  # the socket types of the data-blocks that it depends on
    reads: tuple[Column, ...]
    writes: tuple[Column, ...]
    moved_maps: tuple[str, ...] = ()  # UV maps to move to the end of the list

    @property
    def key(self) -> str:
        """The plan as text."""
        return _PREFIX + _REVISION + json.dumps(self)


def private(name: str | int) -> str:
    """The name under which the tap guards an attribute, or the result holds its nth write."""
    return f"texel_stack:{name}"


def captured(name: str) -> str:
    """The name under which the tap holds an attribute's value and whether it exists."""
    return private("copy " + digest(name)[:12])


def link_name(number: int | str) -> str:
    """The carrier's input for the nth data-block that it depends on."""
    return f"Link {number}"


def is_carrier(modifier: Any) -> bool:
    """Whether a modifier is ours."""
    return modifier.type == "NODES" and group_key(modifier.node_group).startswith(_PREFIX)


def can_serve(tree: Any, captures: tuple[str, ...], links: tuple[str, ...]) -> bool:
    """Whether a carrier group was built by this version, and hands Python all that it needs."""
    stamp, bracket, plan = group_key(tree).partition("[")
    return stamp == _PREFIX + _REVISION and json.loads(bracket + plan)[:2] == [
        [*captures],
        [*links],
    ]


def carrier_group(plan: Plan) -> Any:
    """The group for stacks with this plan."""
    return shared_group(plan.key, partial(_carrier, plan=plan))


def open_gates() -> None:
    """Let taps run. They depend on an object that is never saved, so only with the add-on."""
    for tree in bpy.data.node_groups:
        if group_key(tree) == _REVISION + "tap":
            socket: Any = tree.nodes["Gate"].inputs["Object"]
            if socket.default_value != (gate := _gate()):
                socket.default_value = gate


def close_gates() -> None:
    """Stop all taps."""
    if gate := bpy.data.objects.get(GATE):
        bpy.data.objects.remove(gate)


def _gate() -> bpy.types.Object:
    gate = bpy.data.objects.get(GATE) or bpy.data.objects.new(GATE, None)
    gate.is_runtime_data = True
    return gate


def _carrier(nodes: Builder, plan: Plan) -> None:
    captures, links, reads, writes, moved_maps = plan
    # The links feed nothing. They make Blender compute those objects, and this one after them.
    source, result, message, tap, *_ = nodes.inputs(
        Geometry="Geometry",
        Result="Object",
        Message="String",
        Tap="String",
        **{link_name(number): kind for number, kind in enumerate(links)},
    )
    mesh, watched = realized(nodes, source, captures)
    written = mesh
    info = nodes.node("ObjectInfo", {"Object": result})
    seen = info["Geometry"]
    misfit = nodes.call(_part("misfit", _misfit), mesh, seen)
    index = nodes.node("InputIndex")[0]
    for number, (name, domain, kind) in enumerate(writes):
        field_type = _FIELD_TYPES.get(kind, kind)
        stored = nodes.attribute(private(number), field_type)[0]
        inputs = {"Geometry": seen, "Value": stored, "Index": index}
        value = nodes.node("SampleIndex", inputs, data_type=field_type, domain=domain)[0]
        written = nodes.store(written, name, value, domain, kind)
    for name in moved_maps:
        written = _renamed(
            nodes, _renamed(nodes, written, name, private("map")), private("map"), name
        )

    changes = nodes.call(
        _part("changes " + json.dumps(reads), partial(_changes, reads=reads)), watched, seen, misfit
    )
    shown = nodes.switch(misfit, written, mesh)
    for name in captures:
        found = nodes.attribute(name)
        value = nodes.vector(found["Attribute"], found["Exists"])
        watched = nodes.store(watched, captured(name), value, "POINT", "FLOAT_VECTOR")
    tapped = nodes.call(_part("tap", _tap), shown, watched, changes, info["Location"], tap)
    nodes.output("Geometry", "Geometry", tapped)
    failed = nodes.node("FunctionNodeStringLength", {0: message})[0]
    nodes.node("Warning", {"Show": failed, "Message": message}, warning_type="ERROR")
    nodes.node("Warning", {"Show": misfit, "Message": _STALE}, warning_type="WARNING")
    nodes.tree.is_modifier = True


def realized(nodes: Builder, source: Any, captures: tuple[str, ...]) -> tuple[Any, Any]:
    """The input as one mesh, and the same with the instances and the normals as attributes."""
    if INSTANCE in captures:
        number = nodes.node("ShaderNodeMath", {0: nodes.node("InputIndex")[0], 1: 1})[0]
        source = nodes.store(source, INSTANCE, number, "INSTANCE", "INT")
    if INSTANCE_ORIGIN in captures:
        source = nodes.store(
            source, INSTANCE_ORIGIN, nodes.node("InputPosition")[0], "INSTANCE", "FLOAT_VECTOR"
        )
    mesh = watched = nodes.call(_part("input", _input), source)
    for name in {INSTANCE, INSTANCE_ORIGIN}.intersection(captures):
        # Storing it first spares the warning for removing what is not there.
        mesh = nodes.store(mesh, name, False, "POINT", "BOOLEAN")
        mesh = nodes.node("RemoveAttribute", {"Geometry": mesh, "Name": name})[0]
    if NORMAL in captures:
        watched = nodes.store(
            watched, NORMAL, nodes.node("InputNormal")[0], "CORNER", "FLOAT_VECTOR"
        )
    return mesh, watched


def _renamed(nodes: Builder, mesh: Any, old: str, new: str) -> Any:
    mesh = nodes.store(mesh, new, nodes.attribute(old, "FLOAT_VECTOR")[0], "CORNER", "FLOAT2")
    return nodes.node("RemoveAttribute", {"Geometry": mesh, "Name": old})[0]


def _part(name: str, build: Any) -> Any:
    return shared_group(_REVISION + name, build)


def _input(nodes: Builder) -> None:
    (source,) = nodes.inputs(Geometry="Geometry")
    # Exporters miss unrealized instances, and attributes would be stored onto each original.
    mesh = nodes.node("RealizeInstances", {0: source})[0]
    # Another stack's tap comes along when nodes above read that object.
    foreign = nodes.attribute(_IN_TAP, "BOOLEAN")[0]
    nodes.output("Mesh", "Geometry", nodes.node("DeleteGeometry", {0: mesh, 1: foreign})[0])


def _misfit(nodes: Builder) -> None:
    """Nonzero if two meshes are connected differently. Counts alone miss a rotated edge."""
    mesh, seen = nodes.inputs(Mesh="Geometry", Seen="Geometry")
    sizes = (nodes.node("AttributeDomainSize", {0: each}) for each in (mesh, seen))
    resized = nodes.distance(*(nodes.vector(size[0], size[1], size[3]) for size in sizes))
    links = (nodes.node(kind)[0] for kind in ("VertexOfCorner", "EdgesOfCorner", "FaceOfCorner"))
    misfit = _compared(nodes, "CORNER", mesh, seen, nodes.vector(*links), resized)
    nodes.output("Misfit", "Float", misfit)


def _changes(nodes: Builder, reads: tuple[Column, ...]) -> None:
    """Nonzero if two meshes differ in anything that the steps read."""
    mesh, seen, total = nodes.inputs(Mesh="Geometry", Seen="Geometry", Before="Float")
    fields = [
        ("POINT", nodes.node("InputPosition")[0]),
        ("EDGE", nodes.vector(nodes.attribute(SEAM)[0], nodes.attribute(SHARP)[0])),
        ("FACE", nodes.node("InputMaterialIndex")[0]),
    ]
    for name, domain, kind in reads:
        if kind in ("BOOLEAN", "INT8", "INT", "FLOAT"):
            found = nodes.attribute(name)
            fields.append((domain, nodes.vector(found["Attribute"], found["Exists"])))
        else:
            fields.append((domain, nodes.attribute(name, "FLOAT_VECTOR")[0]))
        if kind in COLOR_KINDS:
            color = nodes.attribute(name, "FLOAT_COLOR")[0]
            fields.append((domain, nodes.node("FunctionNodeSeparateColor", {0: color})["Alpha"]))
    for domain, field in fields:
        total = _compared(nodes, domain, mesh, seen, field, total)
    nodes.output("Changes", "Float", total)


def _compared(nodes: Builder, domain: str, *inputs: Any) -> Any:
    return nodes.call(_part("compare " + domain, partial(_compare, domain=domain)), *inputs)


def _compare(nodes: Builder, domain: str) -> None:
    """Adds one to `Before` if a field differs anywhere between two meshes."""
    mesh, seen, field, before = nodes.inputs(
        Mesh="Geometry", Seen="Geometry", Field="Vector", Before="Float"
    )
    inputs = {"Geometry": seen, "Value": field, "Index": nodes.node("InputIndex")[0]}
    old = nodes.node("SampleIndex", inputs, data_type="FLOAT_VECTOR", domain=domain)[0]
    differs = nodes.distance(field, old)
    if domain == "CORNER":
        differs = nodes.node("ShaderNodeMath", {0: differs, 1: _NOISE}, operation="SUBTRACT")[0]
    # Curves and points beside the mesh have no copy to be compared with.
    only_mesh = nodes.node("SeparateComponents", {0: mesh})["Mesh"]
    inputs = {"Geometry": only_mesh, "Selection": differs, "Attribute": differs}
    found = nodes.node("AttributeStatistic", inputs, domain=domain)["Max"]
    nodes.output("Total", "Float", nodes.node("ShaderNodeMath", {0: before, 1: found})[0])


def _tap(nodes: Builder) -> None:
    shown, mesh, changes, state, name = nodes.inputs(
        Shown="Geometry", Mesh="Geometry", Changes="Float", State="Vector", Name="String"
    )
    gate = nodes.node("ObjectInfo", {"Object": _gate()}, name="Gate")["Scale"]
    armed, off, _ = nodes.node("ShaderNodeSeparateXYZ", {0: state})
    tapped = nodes.call(_part("instance", _with_instance), shown, mesh, name)
    # Switches are lazy, so an armed tap spares the comparison.
    live = nodes.switch(armed, nodes.switch(changes, shown, tapped), tapped)
    nodes.output("Geometry", "Geometry", nodes.switch(gate, shown, nodes.switch(off, live, shown)))


def _with_instance(nodes: Builder) -> None:
    """`Name` names the tap, and on it the attribute that numbers its corners."""
    shown, mesh, name = nodes.inputs(Shown="Geometry", Mesh="Geometry", Name="String")
    index = nodes.node("InputIndex")[0]
    mesh = nodes.store(nodes.call(_part("guard", _guard), mesh), name, index, "CORNER", "INT")
    named = nodes.node("SetGeometryName", {0: mesh, "Name": name})[0]
    instance = nodes.node("GeometryToInstance", {0: named})[0]
    hidden = nodes.node("Transform", {0: instance, "Scale": (0, 0, 0)})[0]
    # The mark on the mesh itself tells Python of a tap that a later modifier threw away.
    marked = nodes.store(shown, name, index, "CORNER", "INT")
    nodes.output("Geometry", "Geometry", nodes.node("JoinGeometry", {0: [hidden, marked]})[0])


def _guard(nodes: Builder) -> None:
    (mesh,) = nodes.inputs(Mesh="Geometry")
    for name, (domain, kind) in GUARDED.items():
        mesh = nodes.store(mesh, private(name), nodes.attribute(name, kind)[0], domain, kind)
    nodes.output("Mesh", "Geometry", nodes.store(mesh, _IN_TAP, True, "POINT", "BOOLEAN"))
