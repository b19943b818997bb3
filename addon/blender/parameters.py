"""A script's parameters as custom properties, which can have ranges and tooltips of their own."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..errors import TexelStackError
from ..script.parameters import Parameter
from ..steps.settings import Pairs, title

_BLOCKS = {"object_field": ("objects", "OBJECT"), "image_field": ("images", "IMAGE")}
_DECLARED = "as declared"  # a key that no parameter can have


class TexelStackParameters(bpy.types.PropertyGroup):
    """Holds nothing but custom properties."""


def read(holder: Any, declared: Mapping[str, Parameter] | None) -> Pairs:
    """The values of the declared parameters or, while the script has a fault, of all that are
    kept."""
    names = (
        name for name in (holder.keys() if declared is None else declared) if name != _DECLARED
    )
    return tuple((name, _value(holder, name)) for name in names if name in holder)


def write(holder: Any, values: Pairs) -> None:
    """Replace all values."""
    for name in list(holder.keys()):
        del holder[name]
    for name, value in values:
        holder[name] = value


def declare(holder: Any, declared: Mapping[str, Parameter], pointers: bool) -> None:
    """Give each parameter its widget. A value that the user chose stays, if it is still possible.

    With `pointers`, objects and images are held themselves, so that they can be renamed.
    """
    before = holder[_DECLARED].to_dict() if _DECLARED in holder else {}
    now = {name: [repr(each), repr(each.default)] for name, each in declared.items()}
    for name, each in declared.items():
        unresolved = pointers and each.kind in _BLOCKS and isinstance(holder.get(name), str)
        if before.get(name) == now[name] and name in holder and not unresolved:
            continue
        value = each.default
        if name in holder and repr(_value(holder, name)) != before.get(name, ["", ""])[1]:
            with suppress(TexelStackError):
                value = each.checked(_value(holder, name))
        holder.pop(name, None)
        _store(holder, each, value, pointers)
    for name in before.keys() - now.keys():
        if name in holder and repr(_value(holder, name)) == before[name][1]:
            del holder[name]  # or a later script would take that default for the user's choice
    if before != now:
        holder[_DECLARED] = now


def draw(layout: Any, holder: Any, declared: Mapping[str, Parameter]) -> None:
    """One widget for each parameter."""
    for name, each in declared.items():
        if name not in holder:
            continue
        path, label = f'["{name}"]', title(name)
        if each.kind in ("slider", "counter", "checkbox"):
            layout.prop(holder, path, text=label, slider=_has_bar(each))
            continue
        row = layout.split(factor=0.4)
        row.label(text=label, translate=False)
        if each.kind in _BLOCKS and isinstance(holder[name], str):
            row.prop_search(holder, path, bpy.data, _BLOCKS[each.kind][0], text="")
        else:
            row.prop(holder, path, text="")


def _has_bar(parameter: Parameter) -> bool:
    """A bar across a very wide range could not be set near its default."""
    low, high = parameter.limits
    return parameter.kind == "slider" and high - low <= 20 * max(abs(parameter.default), 1)


def _store(holder: Any, parameter: Parameter, value: Any, pointers: bool) -> None:
    name, kind, default, (low, high), choices, description = parameter
    widget: dict[str, Any] = {"default": default}
    if kind == "menu":
        value = choices.index(value)
        widget = {"items": [(each, title(each), "") for each in choices]}
    elif kind in _BLOCKS and pointers:
        blocks, id_type = _BLOCKS[kind]
        if (block := getattr(bpy.data, blocks).get(value)) or not value:
            value, widget = block, {"id_type": id_type}
    elif not isinstance(default, str | bool):
        low, high = (int(low), int(high)) if kind == "counter" else (low, high)
        widget |= {"min": low, "max": high, "soft_min": low, "soft_max": high}
        widget |= {"subtype": "COLOR_GAMMA"} if kind == "color_picker" else {}
    holder[name] = value
    holder.id_properties_ui(name).update(description=description, **widget)


def _value(holder: Any, name: str) -> Any:
    value = holder[name]
    if value is None or isinstance(value, bpy.types.ID):
        return value.name if value else ""
    if type(value) is int:
        return holder.path_resolve(f'["{bpy.utils.escape_identifier(name)}"]')  # a menu's text
    return tuple(map(_typed, value.to_list())) if hasattr(value, "to_list") else _typed(value)


def _typed(value: Any) -> Any:
    """The decimal that was typed, where a widget has rounded it to float32."""
    return (
        float(str(np.float32(value)))
        if isinstance(value, float) and float(np.float32(value)) == value
        else value
    )
