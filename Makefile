PYTHON ?= python3
BIN := .venv/bin
# The release that the tests and the published errors were made with.
TORCH ?= 2.13.0
# Prints each dependency of pyproject.toml, pinned to its lower bound.
LOWEST := import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print("\n".join(project["dependencies"] + project["optional-dependencies"]["learn"]).replace(">=", "=="))

.PHONY: install demo test lint docs test-lowest

install: .venv/.learn

demo: .venv/.installed
	$(BIN)/sabatier demo

test: lint docs
	$(BIN)/pytest -n auto

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.tools
	$(BIN)/mkdocs build

test-lowest: .venv-lowest/.installed
	.venv-lowest/bin/pytest -n auto

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.learn: .venv/.installed
	$(BIN)/pip install --quiet --editable ".[learn]" "torch==$(TORCH)"
	touch $@

.venv/.tools: .venv/.learn
	$(BIN)/pip install --quiet --group docs --group lint --group test
	touch $@

.venv-lowest/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet "pip>=25.1"
	$(@D)/bin/python -c '$(LOWEST)' > $(@D)/pins.txt
	$(@D)/bin/pip install --quiet --editable ".[learn]" --requirement $(@D)/pins.txt --group test
	touch $@
