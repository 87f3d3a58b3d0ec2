PYTHON ?= python3
BIN := .venv/bin
EXAMPLES := $(basename $(notdir $(wildcard configs/*.yaml)))

.PHONY: install demo test lint packaging oldest conda verapdf sample

install: .venv/installed

# pip compiles what it installs, but not an editable package.
.venv/installed: pyproject.toml
	sh scripts/system-packages.sh run
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q pipeline
	touch $@

.venv/installed-dev: .venv/installed
	sh scripts/system-packages.sh test
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# Some examples have a run that is meant to fail, so exit code 1 is expected.
demo: install
	for name in $(EXAMPLES); do $(BIN)/fitsheet run configs/$$name.yaml || [ $$? = 1 ] || exit 1; done

test: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

packaging: .venv/installed-dev
	sh scripts/check-packaging.sh

oldest:
	sh scripts/check-oldest.sh

conda:
	sh scripts/check-conda.sh

.verapdf:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.verapdf" --channel conda-forge verapdf

verapdf: demo .verapdf
	PATH="$(CURDIR)/.verapdf/bin:$$PATH" verapdf --format text $(EXAMPLES:%=reports/%/*.pdf)

sample: demo
	cp reports/surface/synthetic-yield.pdf reports/sample.pdf
	pdftoppm -r 80 -l 1 -y 20 -H 680 -png -singlefile reports/sample.pdf docs/first-page
	$(BIN)/python scripts/gallery.py
