"""Blender properties made from the steps' settings, and the way between them and recipes."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy import props

from ..stack.recipe import TEXTURE_SIZE, Recipe
from ..steps import STEPS
from ..steps.scripted import CUSTOM, ScriptStep
from ..steps.settings import Setting, settings_of, title
from ..steps.step import DEFAULT_TEXTURE_SIZE, Step
from . import context, parameters

# Each unit's label and its length in meters.
DENSITY_UNITS = {
    "M": ("px/m", 1.0),
    "CM": ("px/cm", 0.01),
    "IN": ("px/in", 0.0254),
    "FT": ("px/ft", 0.3048),
}
SHOWN = "_shown"  # ends the name of a density in the user's unit

_SUBTYPES = {"factor": "FACTOR", "pixels": "PIXEL"}
_listeners: list[Callable[[bpy.types.Object], None]] = []


def is_registered() -> bool:
    """Whether Texel Stack is enabled."""
    return hasattr(bpy.types.Object, "texel_stack")


def stack_of(obj: Any) -> Any:
    """An object's stack properties."""
    return obj.texel_stack


def has_stack(obj: Any) -> bool:
    """Whether an object has a stack. Merely reading `stack_of` adds empty properties to it."""
    return bool(obj.is_property_set("texel_stack") and obj.texel_stack.exists)


def is_editable(obj: bpy.types.Object) -> bool:
    """Whether the object is this file's own."""
    return obj.is_editable and not obj.override_library


def may_look_around(obj: Any) -> bool:
    """Whether a stack may depend on more than its mesh and its 3x3 matrix. A quick look."""
    return any(STEPS[slot.type].wants is not Step.wants for slot in stack_of(obj).steps)


def read_recipe(obj: bpy.types.Object) -> Recipe:
    """An object's stack as a recipe."""
    if not has_stack(obj):
        return Recipe()
    stack = stack_of(obj)
    steps = tuple(read_step(STEPS[slot.type], slot.settings) for slot in stack.steps)
    return Recipe(steps, tuple(stack.texture_size))


def read_step(kind: type[Step], holder: Any, fixed: dict[str, Any] | None = None) -> Step:
    """A step from a property group or an operator that has its settings, and from `fixed`."""
    step = kind(**read_settings(kind, holder) | (fixed or {}))
    if not isinstance(step, ScriptStep):
        return step
    if step.preset != CUSTOM:
        step = replace(step, script="", text="")
    elif step.text:
        text = bpy.data.texts.get(holder.text) if isinstance(holder.text, str) else holder.text
        step = replace(step, script=text.as_string() if text else "")
    return replace(
        step,
        parameters=parameters.read(
            holder.parameters, step.program.parameters if step.program else None
        ),
    )


def read_settings(kind: type, holder: Any) -> dict[str, Any]:
    """The values of those of a class's settings that a holder has."""
    present = (each for each in settings_of(kind) if hasattr(holder, each.name))
    return {each.name: _from_blender(each, getattr(holder, each.name)) for each in present}


def declare_parameters(obj: bpy.types.Object) -> None:
    """Bring the widgets of a stack's scripts in line with what they declare."""
    for slot in stack_of(obj).steps:
        declare_for(STEPS[slot.type], slot.settings, pointers=True)


def declare_for(kind: type[Step], holder: Any, pointers: bool) -> None:
    """The same for one step's property group or operator."""
    step = read_step(kind, holder) if issubclass(kind, ScriptStep) else None
    if isinstance(step, ScriptStep) and step.program:
        parameters.declare(holder.parameters, step.program.parameters, pointers)


def write_recipe(obj: bpy.types.Object, recipe: Recipe) -> None:
    """Replace an object's steps, telling no listener."""
    stack = stack_of(obj)
    with _unheard():
        stack.exists, stack.texture_size = True, recipe.texture_size
        stack.steps.clear()
    for step in recipe.steps:
        append_step(obj, step)


def append_step(obj: bpy.types.Object, step: Step) -> None:
    """Add a step at the end, telling no listener. Every value is stored, so defaults may change."""
    stack_of(obj).exists = True
    slot = stack_of(obj).steps.add()
    slot.type = step.type
    with _unheard():
        for each in settings_of(type(step)):
            value = getattr(step, each.name)
            if each.default == ():
                parameters.write(getattr(slot.settings, each.name), value)
            elif isinstance(step, ScriptStep) and each.lookup == "text":
                # A recipe carries its script along, for files that lack the block or have another.
                text = bpy.data.texts.get(value)
                slot.settings.text = (
                    text if text and step.script in ("", text.as_string()) else None
                )
            else:
                setattr(slot.settings, each.name, (0, 0) if value is None else value)


def annotations(kind: type, in_stack: bool, clamped: bool = True) -> dict[str, Any]:
    """Property definitions for a class's settings, in a stack or on an operator.

    Unless `clamped`, numbers past their limits can be given, so that they can be refused.
    """
    defined = {}
    for each in settings_of(kind):
        if in_stack or each.name != "enabled":
            defined[each.name] = _definition(each, in_stack, clamped)
        if each.unit == "density":
            defined[each.name + SHOWN] = _shown_density(each)
    return defined


def enum_items(choices: dict[str, str]) -> list[Any]:
    """Choices with their tooltips. Files store a number, which comes from the name, not the
    order."""
    return [(key, title(key), text, zlib.crc32(key.encode()) >> 9) for key, text in choices.items()]


def _definition(each: Setting, in_stack: bool, clamped: bool = True) -> Any:
    # No setting can be animated: a render would see other values than the handlers do.
    common: dict[str, Any] = {"name": each.label, "description": each.description, "options": set()}
    if in_stack:
        common["update"] = _changed
    _, high = each.limits
    names = ("min", "max") if clamped else ("soft_min", "soft_max")
    limits: dict[str, Any] = dict(zip(names, each.limits, strict=True))
    whole: dict[str, Any] = {name: int(limit) for name, limit in limits.items()}
    match each.default:
        case bool():
            return props.BoolProperty(default=each.default, **common)
        case str() if each.choices:
            return props.EnumProperty(
                items=enum_items(each.choices), default=each.default, **common
            )
        case str() if each.lookup == "text" and in_stack:
            return props.PointerProperty(type=bpy.types.Text, **common)
        case str():
            return props.StringProperty(
                default=each.default, maxlen=0 if each.lookup == "script" else 255, **common
            )
        case ():
            return props.PointerProperty(type=parameters.TexelStackParameters, **common)
        case int():
            return props.IntProperty(default=each.default, **whole, **common)
        case float():
            common["subtype"] = _SUBTYPES.get(each.unit or "", "NONE")
            return props.FloatProperty(default=each.default, step=_step(each), **limits, **common)
        case (float(), *_):
            size = len(each.default)
            return props.FloatVectorProperty(
                size=size, default=each.default, subtype="XYZ", **limits, **common
            )
        case (int(), *_):
            return props.IntVectorProperty(
                size=len(each.default), default=each.default, **whole, **common
            )
    if each.default is None and in_stack:
        common["description"] += ". Zero uses the stack's"
        return props.IntVectorProperty(size=2, min=0, max=int(high), **common)
    common["description"] = TEXTURE_SIZE.description
    return props.IntVectorProperty(
        size=2, default=DEFAULT_TEXTURE_SIZE, min=1, max=int(high), **common
    )


def _step(each: Setting) -> int:
    """Hundredths for a click on an arrow."""
    return 100 if each.unit in ("density", "pixels") or each.limits[1] in (180, 360) else 10


def in_users_unit(density: float) -> str:
    """Pixels per meter as text."""
    label, meters = DENSITY_UNITS[context.scene().texel_stack_density_unit]
    return (
        f"{density * meters:,.0f} {label}"
        if density * meters >= 1000
        else f"{density * meters:.4g} {label}"
    )


def _shown_density(each: Setting) -> Any:
    def meters() -> float:
        return DENSITY_UNITS[context.scene().texel_stack_density_unit][1]

    return props.FloatProperty(
        name=each.label,
        description="Texture pixels for each unit of length on the surface",
        min=0,
        step=100,
        options={"SKIP_SAVE", "HIDDEN"},
        get=lambda self: getattr(self, each.name) * meters(),
        set=lambda self, value: setattr(self, each.name, value / meters()),
    )


def _from_blender(each: Setting, value: Any) -> Any:
    if isinstance(value, float):
        return float(str(np.float32(value)))  # the decimal that was typed, not float32's expansion
    if isinstance(value, str | int):
        return value
    if each.lookup == "text":
        return value.name if value else ""
    if each.default == ():
        return ()
    if each.default is None:
        # One side alone stands for a square.
        return tuple(side or max(value) for side in value) if any(value) else None
    return tuple(_from_blender(each, item) for item in value)


def _changed(self: Any, _: Any) -> None:
    for listener in _listeners:
        listener(self.id_data)


@contextmanager
def _unheard() -> Iterator[None]:
    listeners = _listeners.copy()
    _listeners.clear()
    try:
        yield
    finally:
        _listeners.extend(listeners)


def _group(name: str, defined: dict[str, Any], **members: Any) -> type:
    return type(
        "TexelStack" + name, (bpy.types.PropertyGroup,), {"__annotations__": defined, **members}
    )


_SETTINGS = {key: _group(kind.__name__, annotations(kind, True)) for key, kind in STEPS.items()}
_Slot = _group(
    "Slot",
    {
        "type": props.StringProperty(options=set()),
        "expanded": props.BoolProperty(name="Expanded", default=True, options=set()),
        **{key: props.PointerProperty(type=group) for key, group in _SETTINGS.items()},
    },
    settings=property(lambda slot: getattr(slot, slot.type)),
)
_Stack = _group(
    "Stack",
    {
        "texture_size": _definition(TEXTURE_SIZE, True),
        "exists": props.BoolProperty(options=set()),
        "steps": props.CollectionProperty(type=_Slot),
    },
)
CLASSES = (parameters.TexelStackParameters, *_SETTINGS.values(), _Slot, _Stack)


def register(listener: Callable[[bpy.types.Object], None]) -> None:
    """Add the properties. `listener` hears of every object whose settings the user changes."""
    _listeners[:] = [listener]
    bpy.types.Object.texel_stack = props.PointerProperty(type=_Stack)  # type: ignore[attr-defined]
    bpy.types.Scene.texel_stack_density_unit = props.EnumProperty(  # type: ignore[attr-defined]
        name="Density Unit",
        description="The unit in which texel density is shown",
        items=[(key, label, "") for key, (label, _) in DENSITY_UNITS.items()],
        options=set(),
    )


def unregister() -> None:
    """Remove the properties. Their values stay in the file."""
    del bpy.types.Scene.texel_stack_density_unit  # type: ignore[attr-defined]
    del bpy.types.Object.texel_stack  # type: ignore[attr-defined]
