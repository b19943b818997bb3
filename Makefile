# PYTHON chooses the Blender: 3.11 gives bpy 4.5, and 3.13 gives bpy 5.2.
PYTHON ?= $(firstword $(foreach name,python3.13 python3.11,$(shell $(name) -V >/dev/null 2>&1 && echo $(name))) python3)
BLENDER ?= blender
GODOT ?= godot
VENV := .venv-$(shell $(PYTHON) -c 'import sys; print(*sys.version_info[:2], sep=".")')
BIN := $(VENV)/bin

.PHONY: demo test lint build bench chart docs pictures examples fuzz test-blender test-window test-engine

demo: $(VENV)/.test
	$(BIN)/python scripts/demo.py build/demo

test: $(VENV)/.test
	$(BIN)/pytest -q

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

build: $(VENV)/.test
	$(BIN)/python scripts/build.py dist

bench: $(VENV)/.test
	$(BIN)/python scripts/bench.py
	$(BIN)/python scripts/bench_all.py
	$(BIN)/python scripts/bench_growth.py

chart: $(VENV)/.chart
	$(BIN)/python scripts/chart.py docs/performance.md docs/images/speed.png

docs: $(VENV)/.test
	$(BIN)/python scripts/reference.py docs

pictures: $(VENV)/.test
	$(BIN)/python scripts/pictures.py docs/images/presets

examples: $(VENV)/.test
	$(BIN)/python scripts/examples.py build/examples docs/images/gallery

fuzz: $(VENV)/.fuzz
	$(BIN)/python scripts/fuzz.py script -max_total_time=300 -artifact_prefix=build/
	$(BIN)/python scripts/fuzz.py recipe -max_total_time=300 -artifact_prefix=build/

# pytest-blender exits with 0 on a broken run unless Blender is told otherwise.
test-blender: build/site
	BLENDER_EXECUTABLE="$(BLENDER)" $(BIN)/pytest -q -p pytest-blender -o "pythonpath=tests build/site" \
		tests/blender tests/export tests/steps/test_texel_density.py \
		--ignore tests/blender/test_sturdiness.py -- --python-exit-code 1
	BLENDER="$(BLENDER)" $(BIN)/pytest -q tests/package -k executable

test-window: build/site
	BLENDER="$(BLENDER)" $(BIN)/pytest -q tests/window

test-engine: $(VENV)/.test
	GODOT="$(GODOT)" $(BIN)/pytest -q tests/engine

# What the executable's own Python needs for the tests.
.PHONY: build/site
build/site: $(VENV)/.test
	$(BIN)/python scripts/site_for.py "$(BLENDER)" $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[test,$*]"
	touch $@
