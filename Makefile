PYTHON ?= python3
BIN := .venv/bin
# The release that the tests and the published errors were made with.
TORCH ?= 2.13.0

.PHONY: install demo test lint

install: .venv/.learn

demo: .venv/.installed
	$(BIN)/sabatier demo

test: lint
	$(BIN)/pytest -n auto

lint: .venv/.test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.learn: .venv/.installed
	$(BIN)/pip install --quiet --editable ".[learn]" "torch==$(TORCH)"
	touch $@

.venv/.test-tools: .venv/.learn
	$(BIN)/pip install --quiet --group test
	touch $@
