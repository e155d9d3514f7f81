# Each target makes its own environment; only Python 3.11+ is needed.
PYTHON ?= python3
TOOLS := .venv/bin

.PHONY: test lint drafts assembly demo clean

test: lint
	$(TOOLS)/pytest -n auto --dist worksteal

lint: .venv/installed
	$(TOOLS)/ruff check .
	$(TOOLS)/ruff format --check .
	$(TOOLS)/mypy
	$(TOOLS)/lint-imports --no-cache

# What the lifter is expected to make of the samples; and, with agbcc and IDO, what compilers make of them.
drafts assembly: .venv/installed
	cd tests && ../$(TOOLS)/python -m support.drafts $@

demo: .venv-demo/installed
	.venv-demo/bin/suiko demo

.venv/installed: EXTRA := dev
.venv-demo/installed: EXTRA := demo
%/installed: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --disable-pip-version-check --editable ".[$(EXTRA)]"
	touch $@

clean:
	rm -rf .venv .venv-demo
