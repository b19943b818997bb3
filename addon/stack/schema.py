"""The JSON Schema of recipes, made from the steps' declarations."""

from typing import Any

from ..limits import MOST_STEPS
from ..steps import STEPS
from ..steps.settings import Setting, description_of, settings_of
from .recipe import TEXTURE_SIZE, VERSION


def schema() -> dict[str, Any]:
    """For editors and validators. Scripts and their parameters are checked only on loading."""
    steps = {
        key: _closed(
            {"type": {"const": key}, **{each.name: _described(each) for each in settings_of(kind)}},
            description=description_of(kind),
            required=["type"],
        )
        for key, kind in STEPS.items()
    }
    listed = {"oneOf": [{"$ref": f"#/$defs/{key}"} for key in steps]}
    top = {
        "$schema": {"type": "string"},
        "version": {"const": VERSION},
        "texture_size": _described(TEXTURE_SIZE),
        "steps": {"type": "array", "maxItems": MOST_STEPS, "items": listed},
    }
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Texel Stack recipe",
    }
    return head | _closed(top) | {"$defs": steps}


def _closed(properties: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"type": "object", **more, "properties": properties, "additionalProperties": False}


def _described(setting: Setting) -> dict[str, Any]:
    return {
        "description": setting.description,
        "default": setting.to_data(setting.default),
        **_shape(setting, setting.default),
    }


def _shape(setting: Setting, sample: Any) -> dict[str, Any]:
    match sample:
        case bool():
            return {"type": "boolean"}
        case str():
            return {"enum": list(setting.choices)} if setting.choices else {"type": "string"}
        case int() | float():
            low, high = setting.limits
            return {
                "type": "integer" if isinstance(sample, int) else "number",
                "minimum": low,
                "maximum": high,
            }
        case ():
            return {"type": "object"}
    items = sample or (0, 0)
    kind = ["array", "null"] if sample is None else "array"
    return {
        "type": kind,
        "items": _shape(setting, items[0]),
        "minItems": len(items),
        "maxItems": len(items),
    }
