"""The stock FBX exporter's settings for each engine."""

from typing import Any

ENGINES: dict[str, dict[str, Any]] = {
    "unity": {"axis_forward": "-Z", "axis_up": "Y", "apply_scale_options": "FBX_SCALE_ALL"},
    "unreal": {
        "axis_forward": "Y",
        "axis_up": "Z",
        "apply_scale_options": "FBX_SCALE_NONE",
        "mesh_smooth_type": "FACE",
    },
    "godot": {"axis_forward": "-Z", "axis_up": "Y", "apply_scale_options": "FBX_SCALE_UNITS"},
}
