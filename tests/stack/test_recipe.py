import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from texel_stack.errors import TexelStackError
from texel_stack.stack.recipe import PRESETS, Recipe
from texel_stack.steps import STEPS

ROOT = Path(__file__).parents[2]
# In a process of its own: with jsonschema imported, bpy 4.5 hangs at exit after a glTF export.
VALIDATE = """
import json, sys, jsonschema
schema, recipes = json.load(sys.stdin)
jsonschema.Draft202012Validator.check_schema(schema)
print(json.dumps(list(map(jsonschema.Draft202012Validator(schema).is_valid, recipes))))
"""


@pytest.mark.parametrize("name", PRESETS)
def test_presets_round_trip_through_json(name):
    recipe = Recipe.load(name)
    assert recipe.steps
    assert Recipe.from_data(json.loads(json.dumps(recipe.to_data()))) == recipe


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "must be an object"),
        ({"version": 2}, "Update Texel Stack"),
        ({"version": "1"}, '"version" must be 1'),
        ({"step": []}, 'unknown key "step". Did you mean "steps"?'),
        ({"steps": {}}, "must be a list"),
        ({"steps": [{"type": "pack"}] * 101}, "at most 100"),
        ({"steps": ["pack"]}, 'Step 1: a step must be an object with a "type"'),
        ({"steps": [{"type": "Unwrap"}]}, 'Did you mean "unwrap"?'),
        (
            {"steps": [{"type": "seams"}, {"type": "pack", "margn": 1}]},
            'Step 2 (pack): unknown key "margn". Did you mean "margin"?',
        ),
        ({"steps": [{"type": "pack", "margin": "4"}]}, '"margin" must be a number'),
        ({"steps": [{"type": "pack", "margin": True}]}, '"margin" must be a number'),
        ({"steps": [{"type": "pack", "margin": float("nan")}]}, "from 0 to 4096"),
        ({"steps": [{"type": "pack", "effort": "max"}]}, "one of fast, good, best"),
        ({"steps": [{"type": "seams", "auto": 1}]}, "true or false"),
        ({"steps": [{"type": "align", "direction": [0, 1]}]}, "a list of 3 numbers"),
        ({"steps": [{"type": "unwrap", "uv_map": "x" * 64}]}, "at most 63 bytes"),
        ({"steps": [{"type": "unwrap", "uv_map": "a\0b"}]}, "control characters"),
        ({"texture_size": [1024.5, 1024]}, "a whole number"),
        ({"texture_size": [0, 1024]}, "from 1 to 65536"),
    ],
)
def test_faults_are_named(data, message):
    with pytest.raises(TexelStackError, match=re.escape(message)):
        Recipe.from_data(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = '{\r\n"steps": [{"type": "unwrap", "uv_map": "Größe"}]}\r\n'
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert Recipe.load(tmp_path / "a.json").steps[0].uv_map == "Größe"


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"{", "line 1"), (b"[" * 100_000, "recursion"), (b'{"a": 1, "a": 2}', "given twice"),
     (b" " * (2 << 20), "at most 1 MB"), (b'{"\xff"}', "decode")],
    ids=range(5),
)  # fmt: skip
def test_broken_files_are_named(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(TexelStackError, match=f"a.json: .*{message}"):
        Recipe.load(tmp_path / "a.json")


def test_the_reference_pages_are_current():
    for page, content in runpy.run_path(ROOT / "scripts" / "reference.py")["PAGES"].items():
        assert (ROOT / "docs" / page).read_text(encoding="utf-8") == content(), "run `make docs`"


def test_the_schema_agrees_with_the_loader():
    schema = json.loads((ROOT / "docs" / "recipe.schema.json").read_bytes())
    everything = Recipe.from_data({"$schema": "x", "steps": [{"type": key} for key in STEPS]})
    good = [everything.to_data(), *(json.loads(path.read_bytes()) for path in PRESETS.values())]
    bad = [
        {"steps": [{"type": "pak"}]},
        {"steps": [{"type": "pack", "margn": 1}]},
        {"steps": [{"type": "pack", "margin": -1}]},
        {"steps": [{"type": "align", "direction": [1]}]},
    ]
    verdicts = subprocess.check_output(
        [sys.executable, "-c", VALIDATE], input=json.dumps([schema, good + bad]), text=True
    )
    assert json.loads(verdicts) == [True] * len(good) + [False] * len(bad)
