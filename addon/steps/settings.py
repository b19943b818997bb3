"""Declaring a setting once, for recipes, panels, operators and the reference alike."""

import inspect
import math
import re
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Any, Literal

from ..errors import RecipeError, suggestion
from ..limits import LONGEST_NAME

Vector2 = tuple[float, float]
Vector3 = tuple[float, float, float]
Size = tuple[int, int]
Pairs = tuple[tuple[str, Any], ...]  # a JSON object that can be hashed
Lookup = Literal[
    "material", "uv_map", "color", "output", "attribute", "script", "text", "image", "curve"
]

_WORDS = {word.lower(): word for word in ("UV", "ID", "RGB", "to", "of")}


@dataclass(frozen=True)
class Setting:
    """One field of a step. Its type is that of its default; None stands for an optional Size."""

    name: str
    default: Any
    description: str
    label: str
    limits: tuple[float, float] = (-1e9, 1e9)
    choices: dict[str, str] | None = None  # each with its description
    lookup: Lookup | None = None  # what a text names
    unit: Literal["density", "factor", "pixels"] | None = None
    needs: str | tuple[str, ...] = ()  # the switch that it depends on, or a choice and its values
    advanced: bool = False

    def checked(self, value: Any) -> Any:
        """A value from a recipe as the step holds it. Null stands for the default."""
        if value is None:
            return self.default
        match self.default:
            case bool():
                return self._of_type(value, bool, "true or false")
            case str():
                return self._text(self._of_type(value, str, "text"))
            case int() | float():
                return self._number(value, type(self.default))
            case ():
                return tuple(map(self._pair, self._of_type(value, dict, "an object").items()))
            case _:
                sample = self.default or (0, 0)
                if not isinstance(value, list | tuple) or len(value) != len(sample):
                    raise self._fault(f"a list of {len(sample)} numbers", value)
                return tuple(self._number(item, type(sample[0])) for item in value)

    def applies(self, others: Any) -> bool:
        """Whether it has any effect, given something with the other settings as attributes."""
        if isinstance(self.needs, str):
            return bool(getattr(others, self.needs))
        return not self.needs or getattr(others, self.needs[0]) in self.needs[1:]

    def to_data(self, value: Any) -> Any:
        """A value as JSON would parse it."""
        if self.default == ():
            return {key: list(each) if isinstance(each, tuple) else each for key, each in value}
        return list(value) if isinstance(value, tuple) else value

    def _pair(self, pair: tuple[Any, Any]) -> tuple[str, Any]:
        key, value = pair
        if not (isinstance(key, str) and key.isidentifier() and len(key.encode()) <= LONGEST_NAME):
            raise self._fault("an object whose keys are names", key)
        if isinstance(value, list | tuple):
            return key, tuple(self._number(item, float) for item in value[:5])
        if isinstance(value, str):
            return key, self._text(value)
        return key, value if isinstance(value, bool) else self._number(value, type(value))

    def _text(self, value: str) -> str:
        if self.choices and value not in self.choices:
            fault = self._fault("one of " + ", ".join(self.choices), value)
            raise RecipeError(f"{fault}{suggestion(value, self.choices)}")
        allowed = "\t\n\r" if self.lookup == "script" else ""
        if any((c < " " and c not in allowed) or 0xD800 <= ord(c) < 0xE000 for c in value):
            raise self._fault("text without control characters", value)
        if self.lookup in ("uv_map", "color", "output") and (
            value.startswith(".") or len(value.encode()) > LONGEST_NAME
        ):
            raise self._fault(f"a name of at most {LONGEST_NAME} bytes with no leading dot", value)
        return value

    def _number(self, value: Any, kind: type) -> Any:
        low, high = self.limits
        noun = "a whole number" if kind is int else "a number"
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self._fault(noun, value)
        if not low <= value <= high or (kind is int and value != math.floor(value)):
            raise self._fault(f"{noun} from {low:g} to {high:g}", value)
        return kind(value)

    def _of_type(self, value: Any, kind: type, noun: str) -> Any:
        if not isinstance(value, kind):
            raise self._fault(noun, value)
        return value

    def _fault(self, wanted: str, value: Any) -> RecipeError:
        return RecipeError(f'"{self.name}" must be {wanted}, not {value!r:.60}')


def setting(default: Any, description: str, **details: Any) -> Any:
    """A dataclass field; `details` are those of `Setting`."""
    return field(default=default, metadata={"description": description, **details})


@cache
def settings_of(kind: type) -> tuple[Setting, ...]:
    """A step's settings: its own first, then those that it inherits."""
    order = [name for each in kind.__mro__ for name in inspect.get_annotations(each)]
    declared: list[Field[Any]] = sorted(fields(kind), key=lambda each: order.index(each.name))
    return tuple(
        Setting(each.name, each.default, **{"label": title(each.name), **each.metadata})
        for each in declared
    )


def description_of(kind: type) -> str:
    """A class's docstring as a tooltip."""
    return " ".join((kind.__doc__ or "").split()).rstrip(".")


def title(name: str) -> str:
    """A key as a label."""
    return " ".join(_WORDS.get(word, word.title()) for word in re.split("[_ ]", name))
