PYTHON ?= python3
BIN := .venv/bin
SPARKS := .venv/spark-3.5 .venv/spark-4
# Any Python can run this, however old.
CHECK_VERSION := import sys; sys.exit(None if sys.version_info >= (3, 11) else \
  "lrcore needs Python 3.11 or later, and this is %d.%d. Name a newer one, as in: make run PYTHON=python3.12" \
  % sys.version_info[:2])

.PHONY: run test test-journeys test-shared test-engines test-lowest lint bench mutants

run: .venv/.app
	$(BIN)/lrcore app

# In their own order, the slow browser tests start early and both processes end together.
test: .venv/.dev
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-journeys: .venv/.dev
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/pytest -m "journey and not shared"

test-shared: .venv/.dev
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/pytest -m shared

# Needs PostgreSQL's server and Java 17 or later. Each Spark is installed in a folder of its own.
test-engines: .venv/.engines $(SPARKS)
	$(BIN)/pytest tests/scoring -m engines -k postgres
	for spark in $(SPARKS); do \
	  PYTHONPATH=$$spark $(BIN)/pytest tests/scoring -m engines -k spark || exit; \
	done

test-lowest: .venv/.dev
	$(BIN)/uv pip compile --quiet --no-deps --resolution lowest-direct requirements.txt > .venv/lowest.txt
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraints .venv/lowest.txt --editable '.[dev]'
	.venv/lowest/bin/pytest --numprocesses 2 --ignore tests/browser

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench .venv/spark-4
	$(BIN)/python tests/browser/chromium.py
	$(BIN)/python -m benchmarks $(ONLY)

mutants: .venv/.dev
	$(BIN)/python -m tools.mutants $(OPTIONS)

# `venv` keeps the interpreter that it finds in the folder, so one that won't do is removed first.
.venv/.app: pyproject.toml requirements.txt
	@test -x $(BIN)/pip && $(BIN)/python -c '$(CHECK_VERSION)' 2>/dev/null || \
	  { $(PYTHON) -c '$(CHECK_VERSION)' && rm -f $(BIN)/python* && $(PYTHON) -m venv .venv; }
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/.bench: .venv/.dev
	$(BIN)/pip install --quiet --editable '.[bench]'
	touch $@

.venv/.engines: .venv/.dev
	$(BIN)/pip install --quiet --editable '.[engines]'
	touch $@

.venv/spark-%: | .venv/.app
	$(BIN)/pip install --quiet --upgrade --target $@.partial 'pyspark==$*.*'
	mv $@.partial $@
