"""Fuzz a parser with atheris: fuzz.py script|recipe [libFuzzer's options]

Any input must give finite values or a TexelStackError, within 5 s and 1 GB.
"""

import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["texel_stack"]):
    from texel_stack.errors import TexelStackError
    from texel_stack.kernels.mesh import NORMAL, Active, Attribute
    from texel_stack.kernels.outside import LOCATION, NAME, Found
    from texel_stack.kernels.topology import Topology
    from texel_stack.kernels.work import finish
    from texel_stack.script.library import ENTRIES
    from texel_stack.stack.evaluate import Memory, Task, evaluate_all
    from texel_stack.stack.recipe import PRESETS, Recipe
    from texel_stack.stack.source import Source
    from texel_stack.steps.color import Color
    from texel_stack.steps.scripted import preset_scripts

_FACES = np.array([0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3], np.int32)
_EDGES, _CORNER_EDGE = np.unique(
    np.sort([_FACES, np.roll(_FACES.reshape(4, 3), -1, 1).ravel()], axis=0).T,
    axis=0,
    return_inverse=True,
)
_POINTS = np.eye(4, 3, -1, np.float32)
TETRAHEDRON = Source(
    Topology(
        _FACES, _CORNER_EDGE.ravel(), np.arange(0, 13, 3), _EDGES, np.arange(12).reshape(4, 3)
    ),
    _POINTS,
    {
        "UVMap": Attribute("CORNER", "FLOAT2", _POINTS[_FACES, :2]),
        NORMAL: Attribute("CORNER", "FLOAT_VECTOR", _POINTS[_FACES] - 0.25),
    },
    {},
    Active(),
    ("UVMap",),
)


def evaluate(recipe: Recipe) -> None:
    """Run it on a tetrahedron in an otherwise empty scene."""
    found = defaultdict(
        lambda: Found("", {}, "It is missing"),
        {LOCATION: Found("", np.ones(3)), NAME: Found("", "A")},
    )
    mesh = TETRAHEDRON.placed(np.eye(3), (), {want: found[want] for want in recipe.wants})
    hurried = Recipe(tuple(step.draft() for step in recipe.steps), recipe.texture_size)
    ((result, _),) = finish(evaluate_all([Task(mesh, hurried, Memory())]))
    assert all(np.isfinite(result.attributes[name].values).all() for name in result.written)


def script(data: bytes) -> None:
    """The bytes as a Color step's script."""
    evaluate(Recipe((Color(script=data.decode(errors="replace")),)))


def recipe(data: bytes) -> None:
    """The bytes as a recipe file."""
    with tempfile.NamedTemporaryFile() as file, suppress(TexelStackError):
        Path(file.name).write_bytes(data)
        loaded = Recipe.load(Path(file.name))
        assert Recipe.from_data(loaded.to_data()) == loaded
        evaluate(loaded)


if __name__ == "__main__":
    seeds = {
        "script": [*preset_scripts("color").values(), *(each.example for each in ENTRIES.values())],
        "recipe": [
            path.read_text()
            for path in (*PRESETS.values(), *Path(__file__).parents[1].glob("tests/stored/*.json"))
        ],
    }[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(
                seed.replace('"enabled": false', '"enabled": true')
            )
        atheris.Setup(
            [sys.argv[0], corpus, "-timeout=5", "-rss_limit_mb=1024", *sys.argv[2:]],
            globals()[sys.argv[1]],
        )
        atheris.Fuzz()
