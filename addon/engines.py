"""What each engine wants of an FBX file."""

from typing import Literal, NamedTuple


class Engine(NamedTuple):
    """In the words of Blender's FBX exporter."""

    axis_forward: Literal["-Z", "Y"]
    axis_up: Literal["Y", "Z"]
    apply_scale_options: str
    mesh_smooth_type: str = "OFF"


ENGINES = {
    "unity": Engine("-Z", "Y", "FBX_SCALE_ALL"),
    "unreal": Engine("Y", "Z", "FBX_SCALE_NONE", "FACE"),
    "godot": Engine("-Z", "Y", "FBX_SCALE_UNITS"),
}
