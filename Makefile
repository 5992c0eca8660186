PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-shared lint bench mutants

run: .venv/.app
	$(BIN)/lrcore app

test: .venv/.dev
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-shared: .venv/.dev
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/pytest -m shared

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/python -m benchmarks $(ONLY)

mutants: .venv/.dev
	$(BIN)/python -m tools.mutants $(OPTIONS)

.venv/.app: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/.bench: .venv/.dev
	$(BIN)/pip install --quiet --editable '.[bench]'
	touch $@
