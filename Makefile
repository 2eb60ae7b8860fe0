PYTHON ?= python3
PYTHON312 ?= python3.12
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# One more worker than two cores have, as the servers' tests mostly wait.
PYTEST := $(BIN)/pytest -q -n 3 --dist loadgroup

.PHONY: demo test test-fast test-guards coverage test-slow test-aegra weak-model lint lint-page format

demo: .venv/.runtime
	CITEWISE_HOME=.demo $(BIN)/citewise ask --docs examples/docs \
		"When was the maker of the ceramic tip founded?"
	CITEWISE_HOME=.demo $(BIN)/citewise ask "上海的住宿标准是多少？"

test: lint
	$(PYTEST)

test-fast: .venv/.dev
	$(PYTEST) -m 'not real and not slow and not aegra'

coverage: .venv/.dev
	$(PYTEST) --cov --cov-report=term-missing:skip-covered

test-guards: .venv/.dev
	$(PYTEST) -m 'slow and not outside_ci'

test-slow: .venv/.dev
	$(PYTEST) -m slow

test-aegra: .venv/.dev .aegra/.installed
	$(BIN)/pytest -q -m aegra

weak-model: .venv/.dev
	$(BIN)/python benchmarks/weak_model.py $(or $(DATA),$(error Give a question set: make weak-model DATA=folder))

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-page: node_modules
	npm run --silent lint

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

format: .venv/.dev
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "citewise needs Python 3.11 to 3.14: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citewise into .venv; this takes a minute or two."
	$(INSTALL) -e .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citewise and its test tools into .venv; this takes a minute or two."
	$(INSTALL) -e '.[dev]'
	@touch $@ .venv/.runtime

.aegra/.installed: pyproject.toml deploy/aegra.txt
	$(PYTHON312) -m venv .aegra
	.aegra/bin/python deploy/install_aegra.py
	@touch $@
