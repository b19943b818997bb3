"""The settings that a script declares for itself."""

from typing import Any, NamedTuple

from ..errors import TexelStackError, suggestion
from ..limits import LONGEST_NAME

_LARGEST = 1e9

# How each is declared, what it is, and an example.
KINDS = {
    "slider": ("slider(default, low=0, high=1)", "A number", "reach = slider(0.5, 0, 2)"),
    "counter": ("counter(default, low=0, high=100)", "A whole number", "seed = counter(0)"),
    "checkbox": ("checkbox(default=False)", "1 or 0", "invert = checkbox(True)"),
    "color_picker": (
        "color_picker(r, g, b)",
        "A color, as the shader gets it",
        "tint = color_picker(1, 0.5, 0)",
    ),
    "menu": (
        "menu(choices...)",
        "One of some texts; the first is the default",
        'into = menu("r", "g", "rgb")',
    ),
    "attribute_field": (
        'attribute_field(default="")',
        "The name of an attribute or vertex group",
        'mask = attribute_field("Group")',
    ),
    "object_field": ('object_field(default="")', "An object", "terrain = object_field()"),
    "image_field": ('image_field(default="")', "An image", "texture = image_field()"),
}


class Parameter(NamedTuple):
    """One declared setting."""

    name: str
    kind: str
    default: Any
    limits: tuple[float, float] = (0, 1)
    choices: tuple[str, ...] = ()
    description: str = ""

    def checked(self, value: Any) -> Any:
        """A value for it, as scripts hold it. Raises TexelStackError."""
        low, high = self.limits
        if isinstance(self.default, str):
            if (
                isinstance(value, str)
                and value.isprintable()
                and value in (self.choices or [value])
            ):
                return value
            wanted = "one of " + ", ".join(self.choices) if self.choices else "a name"
        elif self.kind == "checkbox":
            if isinstance(value, bool):
                return value
            wanted = "true or false"
        elif self.kind == "color_picker":
            if isinstance(value, list | tuple) and len(value) == 3 and all(map(self._fits, value)):
                return tuple(map(float, value))
            wanted = "three numbers from 0 to 1"
        else:
            if self._fits(value) and (self.kind == "slider" or value == int(value)):
                return float(value) if self.kind == "slider" else int(value)
            wanted = f"a {'whole ' * (self.kind == 'counter')}number from {low:g} to {high:g}"
        raise TexelStackError(f'The parameter "{self.name}" must be {wanted}, not {value!r:.60}')

    def _fits(self, value: Any) -> bool:
        return _is_number(value) and self.limits[0] <= value <= self.limits[1]


def declared(
    name: str, kind: str, arguments: list[Any], named: dict[str, Any], description: str
) -> Parameter:
    """A parameter from the literal arguments of its declaration."""
    usage = KINDS[kind][0]
    try:
        if len(name.encode()) > LONGEST_NAME:
            raise TexelStackError(f"The name of a parameter is at most {LONGEST_NAME} bytes long")
        parameter = Parameter(name, kind, *_details(kind, arguments, named))
    except TypeError:
        raise TexelStackError(f"Declare it as `{usage}`") from None
    return parameter._replace(default=parameter.checked(parameter.default), description=description)


def with_defaults(parameters: dict[str, Parameter], chosen: dict[str, Any]) -> dict[str, Any]:
    """A checked value for every parameter."""
    for name in chosen.keys() - parameters.keys():
        raise TexelStackError(
            f'The script has no parameter "{name:.80}"{suggestion(name, parameters)}'
        )
    return {name: each.checked(chosen.get(name, each.default)) for name, each in parameters.items()}


def _details(kind: str, arguments: list[Any], named: dict[str, Any]) -> tuple[Any, ...]:
    def number(
        default: Any, low: Any = 0, high: Any = 1 if kind == "slider" else 100
    ) -> tuple[Any, ...]:
        if not (all(map(_is_number, (default, low, high))) and -_LARGEST <= low < high <= _LARGEST):
            raise TypeError
        return default, (low, high)

    def color(r: Any, g: Any, b: Any) -> tuple[Any, ...]:
        return ((r, g, b),)

    def menu(*choices: Any) -> tuple[Any, ...]:
        if not choices or not all(
            isinstance(each, str) and each and each.isprintable() for each in choices
        ):
            raise TypeError
        return choices[0], (0, 1), tuple(dict.fromkeys(choices))

    def single(default: Any = False if kind == "checkbox" else "") -> tuple[Any, ...]:
        if not isinstance(default, bool if kind == "checkbox" else str):
            raise TypeError
        return (default,)

    readers: dict[str, Any] = {
        "slider": number,
        "counter": number,
        "color_picker": color,
        "menu": menu,
    }
    return tuple(readers.get(kind, single)(*arguments, **named))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
