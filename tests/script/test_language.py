"""Syntax, faults and limits."""

import time

import bpy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

from scenes import (
    add,
    add_colors,
    color_step,
    colored,
    computed,
    corner_points,
    messages,
    shown_bytes,
    stacked,
)
from texel_stack import api
from texel_stack.script.library import ENTRIES

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize(
    "expression",
    [
        "1 + 2 * 3 - 4 / 8",
        "-2 ** 2",
        "7 // 2 + -7 % 3",
        "1 < 2 <= 2",
        "3 > 2 > 2",
        "not 0",
        "0 or 5",
        "2 and 3",
        "0 and 3",
        "1 if 2 == 3 else 4",
        "(1, 2, 3)[1]",
        "[4, 5][-1]",
        "True + True",
        "'a' == 'a'",
        "'a' != 'a'",
        "min(3, 1, 2)",
        "max(1, 2)",
        "abs(-3)",
        "pow(2, 5)",
        "1e-3",
        "0x10",
    ],
)
def test_expressions_mean_what_they_do_in_python(expression):
    assert computed(add("plane"), expression) == approx(float(eval(expression)))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rgba = 0.2", [51] * 4),
        ("rgb = 1, 0, 0.2", [255, 0, 51, 255]),
        ("r = g = 0; a *= 0.4", [0, 0, 255, 102]),
        ("c = (0, 0.2, 1)\nrgb = c.zyx", [255, 51, 0, 255]),
        ("c = (0, 0, 0); c.yz = 0.2, 0.4; c[0] += 1; rgba = c, 0", [255, 51, 102, 0]),
        ("r = 0; r, g = g, r", [255, 0, 255, 255]),
        ("rgb, a = (0, 0, 0), 0.2", [0, 0, 0, 51]),
        ("rgba.ga = 0; b = g", [255, 0, 0, 0]),
        ("distance = 0.2; r = distance((0, 0), (0, distance))", [51, 255, 255, 255]),
        ("position = 5; r = perlin() >= 0; g = position - 5", [255, 0, 255, 255]),
        ("r = 7; g = -7", [255, 0, 255, 255]),
        ("r = 0 if True else 1 / 0", [0, 255, 255, 255]),
        ("\ufeff  r\xa0= 0  # note\r\n\r\n  g = 0\r\n", [0, 0, 255, 255]),
    ],
)
def test_assignments(script, expected):
    assert (colored(add("plane"), script) == expected).all()


def test_conditions_are_decided_corner_by_corner():
    obj = add("cube")
    x, _, z = corner_points(obj).T
    assert computed(obj, "2 if x > 0 and not z > 0 else face") == approx(
        np.where((x > 0) & (z <= 0), 2, np.arange(24) // 4)
    )


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("r = 1\ng = nromal.z", "Line 2, column 5: There is no `nromal`. Did you mean `normal`?"),
        ("  é = 1; r = é + lerp(0, 1, 0)", "column 18: There is no `lerp`. Did you mean `mix`?"),
        ("r = (1", "Line 1, column 5: '(' was never closed"),
        ("r = x > 0 && y > 0", "Use `and`"),
        ("r = x ^ 2", "`**`"),
        ("r = math.sin(x)", "Leave out `math.`"),
        ("rbg = 1", "assigns none of r, g, b, a, rgb, rgba. Did you mean `rgb`?"),
        ("u = 1", "Only a UV Script step"),
        ("if x: r = 1", "x if condition else y"),
        ("r = position", "3 numbers do not fit 1"),
        ("rgb = 1, 2", "2 numbers do not fit 3"),
        ("r = position.w", "has no `w`"),
        ("r = 'red'", "not the text"),
        ("r = mix(1, 2)", "mix(first, second, share)"),
        ("r = occlusion(distnace=1)", "Did you mean `distance`?"),
        ("r = occlusion(z)", "same all over"),
        ("r = ease(z, 'bouncy')", "must be one of"),
        ("r = attribute('Colr')", 'Did you mean "Color"?'),
        ("r = location('Cueb').x", 'Did you mean "Cube"?'),
        ("n = 'Cube'; r = location(n).x", "in quotes here, or a parameter"),
        ("r = selected", "never depends on the selection"),
        ("r = u", 'no UV map "UVMap"'),
        ("g = 0\nr = 1 / (x - x)", "Line 2, column 1: `r` is NaN or infinite at 24 corners"),
        ("r = sqrt(x)", "at 12 corners"),
        ("r = perlin(1 / 0)", "NaN or infinite"),
        ("k = slider(5); r = k", "from 0 to 1"),
        ("k = slider(x); r = k", "plain numbers"),
        ("r = 2 * slider(1)", "line of its own"),
        ("r = pack_bits(9, 3)", "3 bits hold 0 to 7"),
        # What could run code, read files or hang
        ("import os", "only assignments"),
        ("while True: pass", "only assignments"),
        ("r = __import__('os')", "There is no `__import__`"),
        ("r = open('/etc/passwd').read()", "not allowed"),
        ("r = x.__class__", "has no `__class__`"),
        ("r = (lambda: 1)()", "not allowed"),
        ("r = [1 for i in x]", "not allowed"),
        ("r = f'{x}'", "not allowed"),
        ("r = 'a' * 10 ** 10", "not the text"),
        ("r = 9 ** 9 ** 9 ** 9", "NaN or infinite"),
        ("r = 1" + "0" * 400, "too large"),
        ("r = " + "-" * 9000 + "1", "nest at most"),
        ("r = 1" + "+1" * 200, "nest at most"),
        ("r = 1\n" * 4000, "at most 20,000 characters"),
        (";".join(f"k{n} = 1" for n in range(101)), "at most 100 variables"),
        ("r = min(u" + ",x" * 9000 + ")", "at most 65 arguments"),
        ('r = "\\ud800"', "cannot be shown"),
        ("r = perlin(octaves=1e6)", "from 1 to 12"),
        ("r = blur(x, 1000)\n" * 9, "passes over the mesh"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_quickly_and_changes_nothing(script, message):
    obj = add("cube")
    add_colors(obj, "Color", "BYTE_COLOR", "CORNER", (0.2, 0.4, 0.6, 0.8))
    start = time.process_time()
    stacked(obj, [color_step(script)])
    assert message in messages(obj)
    assert time.process_time() - start < 5
    assert (shown_bytes(obj) == [51, 102, 153, 204]).all()
    assert api.get_recipe(obj)["steps"][0]["script"] == script


def test_a_name_that_is_never_used_gets_a_note():
    from texel_stack.blender.upkeep import state_of

    obj = stacked(add("cube"), [color_step("a = 1; rbg = 0")])
    assert state_of(obj).reports[0].notes == ("`rbg` is never used. Did you mean `rgb`?",)


_LEAVES = st.sampled_from(
    [
        "0",
        "1",
        "-3",
        "0.5",
        "1e200",
        "1 / 0",
        "0 / 0",
        "rgb",
        "uv",
        "'face'",
        "'Cube'",
        "''",
        "x",
        "normal",
        "part",
        "face",
    ]
)
_EXPRESSIONS = st.recursive(
    _LEAVES,
    lambda inner: (
        st.builds(
            lambda name, arguments: f"{name}({', '.join(arguments)})",
            st.sampled_from([*ENTRIES, ""]),
            st.lists(inner, max_size=4),
        )
        | st.builds(
            str.format,
            st.sampled_from(["{} * {}", "({})[{}]", "({}).x or {}", "{} if x else {}"]),
            inner,
            inner,
        )
    ),
    max_leaves=5,
)


@settings(
    max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(expression=_EXPRESSIONS)
def test_any_expression_gives_finite_numbers_or_a_message(expression):
    obj = bpy.context.object or add("cube", uvs=True)
    stacked(obj, [color_step(f"value = {expression}; rgb = value.x")])
    assert messages(obj) or shown_bytes(obj).min() >= 0
