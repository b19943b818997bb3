"""Building node groups in few words."""

from collections.abc import Callable
from typing import Any

import bpy

_KEY = "texel_stack"


class Builder:
    """Adds nodes to a geometry node group."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def inputs(self, **kinds: str) -> Any:
        """Declare the group's inputs by socket type, and give their sockets."""
        for name, kind in kinds.items():
            socket = self.tree.interface.new_socket(name, socket_type="NodeSocket" + kind)
            if kind in ("Object", "Image", "String"):
                socket.hide_in_modifier = True
        return self.tree.nodes.new("NodeGroupInput").outputs[: len(kinds)]

    def output(self, name: str, kind: str, value: Any) -> None:
        """Declare the group's one output and feed it."""
        self.tree.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocket" + kind)
        self.node("NodeGroupOutput", {0: value})

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        """Add a node and give its outputs. An input is a socket, a list of sockets or a value."""
        node = self.tree.nodes.new(kind if "Node" in kind else "GeometryNode" + kind)
        for name, value in properties.items():
            if getattr(node, name) != value:
                setattr(node, name, value)
        for key, value in (inputs or {}).items():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, bpy.types.NodeSocket):
                    self.tree.links.new(each, node.inputs[key])
                else:
                    node.inputs[key].default_value = each
        return node.outputs

    def call(self, group: Any, *inputs: Any) -> Any:
        """Add a group node and give its output."""
        return self.node("Group", dict(enumerate(inputs)), node_tree=group)[0]

    def vector(self, *parts: Any) -> Any:
        """Up to three numbers as one vector."""
        return self.node("ShaderNodeCombineXYZ", dict(enumerate(parts)))[0]

    def distance(self, a: Any, b: Any) -> Any:
        """The distance between vectors, which as a boolean says that they differ."""
        return self.node("ShaderNodeVectorMath", {0: a, 1: b}, operation="DISTANCE")["Value"]

    def attribute(self, name: str, kind: str = "FLOAT") -> Any:
        """The outputs of a Named Attribute node."""
        return self.node("InputNamedAttribute", {"Name": name}, data_type=kind)

    def store(self, geometry: Any, name: Any, value: Any, domain: str, kind: str) -> Any:
        """The geometry with an attribute stored."""
        inputs = {"Geometry": geometry, "Name": name, "Value": value}
        return self.node("StoreNamedAttribute", inputs, data_type=kind, domain=domain)[0]

    def switch(self, condition: Any, no: Any, yes: Any) -> Any:
        """One of two geometries. The other is not evaluated."""
        return self.node("Switch", {0: condition, 1: no, 2: yes}, input_type="GEOMETRY")[0]


def group_key(tree: Any) -> str:
    """The key of a group made by `shared_group`, or nothing."""
    return str(tree.get(_KEY, "")) if tree else ""


def shared_group(key: str, build: Callable[[Builder], None]) -> Any:
    """The file's one group for a key, built on first use."""
    tree: Any
    for tree in bpy.data.node_groups:
        if tree.get(_KEY) == key and not tree.library:
            return tree
    tree = bpy.data.node_groups.new(".Texel Stack", "GeometryNodeTree")
    build(Builder(tree))
    tree[_KEY] = key
    return tree


def discard_unused_groups() -> None:
    """Blender would drop only the outermost of them with each save."""
    own = [tree for tree in bpy.data.node_groups if group_key(tree) and not tree.library]
    # Blender 5.2 still counts a removed modifier as a user, so the real users are looked up.
    users: Any = bpy.data.user_map(subset=own) if own else {}
    unused: set[Any] = set()
    while more := {tree for tree in users.keys() - unused if users[tree] <= unused}:
        unused |= more
    if unused:
        bpy.data.batch_remove(list(unused))
