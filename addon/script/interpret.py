"""Running a checked script. No Python code is ever made from it."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from .library import ENTRIES
from .operators import OPERATORS
from .program import CHANNELS, Program
from .scope import Scope
from .table import Given
from .values import (
    CONSTANT,
    CORNER,
    WIDEST,
    Field,
    Value,
    Vector,
    constant,
    numbers,
    scalar,
    swizzle,
    vector,
    widened,
)

Reader = Callable[[str, int], Field]  # a channel of COLOR or UV as the step found it
_LARGEST = 1e30


def run(
    program: Program, values: Mapping[str, Any], scope: Scope, read: Reader, corners: Mask | None
) -> dict[int, Field]:
    """The channels that the script assigns, by number.
    They are finite on `corners`, or everywhere."""
    interpreter = _Interpreter(program, scope, read)
    interpreter.variables |= {name: _plain(value) for name, value in values.items()}
    with np.errstate(all="ignore"):
        for statement in program.statements:
            with program.source.at(statement):
                interpreter.statement(statement)
        for channel, (field, node) in interpreter.assigned.items():
            with program.source.at(node):
                _check_finite(program.output[channel], field, scope, corners)
    return {channel: field for channel, (field, _) in interpreter.assigned.items()}


def _check_finite(name: str, field: Field, scope: Scope, corners: Mask | None) -> None:
    if field.values.min() > -_LARGEST and field.values.max() < _LARGEST:
        return
    bad = ~(np.abs(scope.on(field, CORNER)) < _LARGEST)
    if count := np.count_nonzero(bad if corners is None else bad & corners):
        raise TexelStackError(
            f"`{name}` is NaN or infinite at {count:,} corners. "
            "Look for a division by zero, or a root or power of a negative number"
        )


def _plain(value: Any) -> Value:
    return value if isinstance(value, str) else constant(*np.ravel(value).astype(float))


class _Interpreter:
    def __init__(self, program: Program, scope: Scope, read: Reader) -> None:
        self.program, self.scope, self.read = program, scope, read
        self.variables: dict[str, Value] = {}
        self.assigned: dict[int, tuple[Field, ast.expr]] = {}
        self.inputs: dict[str, Vector] = {}

    def statement(self, node: ast.Assign | ast.AugAssign) -> None:
        if isinstance(node, ast.AugAssign):
            value = self.apply(
                OPERATORS[type(node.op)], self.value(node.target), self.value(node.value)
            )
            self.assign(node.target, value)
            return
        result = self.value(node.value)
        for target in node.targets:
            self.assign(target, result)

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Tuple(items):
                widths = [
                    len(each.id) if isinstance(each, ast.Name) and each.id in CHANNELS else 1
                    for each in items
                ]
                fields = iter(widened(numbers(value), sum(widths)))
                for item, width in zip(items, widths, strict=True):
                    self.assign(item, tuple(next(fields) for _ in range(width)))
            case ast.Name(name) if name not in CHANNELS:
                self.variables[name] = value
            case ast.Name(name):
                self.assign_parts(name, list(range(len(name))), value, target)
            case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                width = len(name) if name in CHANNELS else len(numbers(self.named(name)))
                self.assign_parts(name, self.parts(target, width), value, target)

    def assign_parts(self, name: str, parts: list[int], value: Value, node: ast.expr) -> None:
        new = dict(zip(parts, widened(numbers(value), len(parts)), strict=True))
        if name in CHANNELS:
            self.assigned |= {
                CHANNELS[name].index(name[part]): (field, node) for part, field in new.items()
            }
        else:
            old = numbers(self.named(name))
            self.variables[name] = tuple(new.get(part, field) for part, field in enumerate(old))

    def parts(self, node: ast.Attribute | ast.Subscript, width: int) -> list[int]:
        index = node.attr if isinstance(node, ast.Attribute) else self.value(node.slice)
        if isinstance(index, str):
            return swizzle(index, width)
        number = scalar(index)
        if number.domain != CONSTANT or number.values[0] not in range(-width, width):
            raise TexelStackError(f"The index must be one whole number from 0 to {width - 1}")
        return [int(number.values[0]) % width]

    def value(self, node: ast.expr) -> Value:
        with self.program.source.at(node):
            return self.evaluated(node)

    def evaluated(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return _plain(value)
            case ast.Name(name):
                return self.named(name)
            case ast.Attribute(whole) | ast.Subscript(whole):
                fields = numbers(self.value(whole))
                return tuple(fields[part] for part in self.parts(node, len(fields)))
            case ast.Tuple(items) | ast.List(items):
                fields = tuple(field for item in items for field in numbers(self.value(item)))
                if len(fields) > WIDEST:
                    raise TexelStackError(
                        f"A vector has at most {WIDEST} numbers, not {len(fields)}"
                    )
                return fields
            case ast.UnaryOp(ast.Not(), operand):
                return self.apply(np.logical_not, self.truth(self.value(operand)))
            case ast.UnaryOp(operator, operand):
                return self.apply(OPERATORS[type(operator)], self.value(operand))
            case ast.BinOp(left, operator, right):
                return self.apply(OPERATORS[type(operator)], self.value(left), self.value(right))
            case ast.Compare(left, operators, others):
                pairs = pairwise(map(self.value, [left, *others]))
                results = (
                    self.compared(operator, *pair)
                    for operator, pair in zip(operators, pairs, strict=True)
                )
                return reduce(lambda a, b: self.apply(np.logical_and, a, b), results)
            case ast.BoolOp(operator, items):
                return self.chained(isinstance(operator, ast.And), items)
            case ast.IfExp(test, body, otherwise):
                condition = self.truth(self.value(test))
                if (settled := _settled(condition)) is not None:
                    return self.value(body if settled else otherwise)
                return self.apply(np.where, condition, self.value(body), self.value(otherwise))
            case ast.Call(ast.Name(name), arguments, keywords):
                return self.call(name, arguments, {each.arg or "": each.value for each in keywords})
        raise AssertionError(ast.dump(node))

    def named(self, name: str) -> Value:
        if name in self.variables:
            return self.variables[name]
        if name not in CHANNELS:
            return self.input(name)
        whole = CHANNELS[name]
        assigned = self.assigned if whole == self.program.output else {}
        return tuple(
            assigned[channel][0] if channel in assigned else self.read(whole, channel)
            for channel in map(whole.index, name)
        )

    def input(self, name: str) -> Vector:
        entry = ENTRIES[name]
        if entry.signature.parameters:  # Its defaults may be channels, which change.
            return self.call(name, [], {})
        if name not in self.inputs:
            self.inputs[name] = self.call(name, [], {})
        return self.inputs[name]

    def call(self, name: str, arguments: list[ast.expr], named: dict[str, ast.expr]) -> Vector:
        entry, evaluated = ENTRIES[name], []
        for parameter, argument in entry.bind(arguments, named):
            if isinstance(argument, Given):
                value = (self.named if argument.name in CHANNELS else self.input)(argument.name)
            else:
                value = self.value(argument) if isinstance(argument, ast.expr) else _plain(argument)
            if parameter.name == "per" and isinstance(value, str) and value in self.program.entries:
                value = self.input(value)
            if value == "" and isinstance(argument, ast.Name):  # so that a message names the field
                parameter = parameter.replace(name=argument.id)
            evaluated.append((parameter, value))
        return entry.call(self.scope, evaluated)

    def apply(self, function: Callable[..., Any], *operands: Value) -> Vector:
        """A function of arrays, component by component."""
        vectors = [numbers(each) for each in operands]
        width = max(map(len, vectors))
        self.scope.spend(width)
        components = zip(*(widened(each, width) for each in vectors), strict=True)
        aligned = map(self.scope.aligned, components)
        return tuple(vector(domain, function(*arrays))[0] for domain, arrays in aligned)

    def compared(self, operator: ast.cmpop, left: Value, right: Value) -> Vector:
        function = OPERATORS[type(operator)]
        if (
            isinstance(left, str)
            and isinstance(right, str)
            and isinstance(operator, ast.Eq | ast.NotEq)
        ):
            return constant((left == right) == isinstance(operator, ast.Eq))
        return self.apply(function, left, right)

    def chained(self, both: bool, items: list[ast.expr]) -> Value:
        """`and` and `or`, which give one of their operands."""
        result = self.value(items[0])
        for item in items[1:]:
            condition = self.truth(result)
            if (settled := _settled(condition)) is None:
                choices = (self.value(item), result) if both else (result, self.value(item))
                result = self.apply(np.where, condition, *choices)
            elif settled == both:
                result = self.value(item)
        return result

    def truth(self, value: Value) -> Vector:
        return constant(bool(value)) if isinstance(value, str) else value


def _settled(condition: Vector) -> bool | None:
    """A condition that is the same everywhere, so that the other branch need not even work."""
    return (
        bool(condition[0].values[0])
        if len(condition) == 1 and condition[0].domain == CONSTANT
        else None
    )
