PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run install test lint check bench

run: $(INSTALLED)
	$(BIN)/fitjury run config/config.yaml --out results

install: $(INSTALLED)

test: lint
	$(BIN)/pytest --numprocesses logical --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow examples
	$(BIN)/snakemake --lint

check: $(INSTALLED)
	$(BIN)/fitjury check config/config.yaml --baseline config/baseline.json --junit results/logs/junit.xml

bench: $(INSTALLED)
	$(BIN)/python benchmarks/speed.py

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
