PYTHON ?= python3
BIN := .venv/bin
# The stamp files include the Python version, so changing PYTHON rebuilds the environment.
PYTHON_VERSION := $(shell $(PYTHON) -c 'import platform; print(platform.python_version())')
VENV_STAMP := .venv/created-$(PYTHON_VERSION)
INSTALL_STAMP := .venv/installed-$(PYTHON_VERSION)
DEV_INSTALL_STAMP := .venv/installed-dev-$(PYTHON_VERSION)
RESULT_FILES := matches.csv standings.csv pairs.csv histograms.csv table2.csv table3.csv figures.csv claims.csv

.PHONY: run test test-wine lint reproduce results bench

run: $(INSTALL_STAMP)  ## Play the 2019 paper's tournament.
	$(BIN)/rpsarena tournament configs/ectia2019.yaml

test: $(DEV_INSTALL_STAMP)
	$(BIN)/pytest -n auto $(TESTS)

# Wine needs pipes as its standard streams.
test-wine:  ## Run the tests on Windows Python under Wine.
	bash -o pipefail -c 'true | tools/windows-python -m pytest -p no:cacheprovider $(TESTS) 2>&1 | cat'

lint: $(DEV_INSTALL_STAMP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 rpsarena/system/windows/*.py
	$(BIN)/lint-imports

reproduce: $(DEV_INSTALL_STAMP)  ## Fail if a new reproduction differs from the committed one.
	directory=$$(mktemp -d) && trap 'rm -r "$$directory"' EXIT && \
	$(BIN)/rpsarena reproduce ectia2019 --out "$$directory" && \
	for file in $(RESULT_FILES); do diff results/ectia2019/$$file "$$directory/$$file" || exit 1; done

results: $(DEV_INSTALL_STAMP)  ## Rewrite the committed reproduction.
	directory=$$(mktemp -d) && trap 'rm -r "$$directory"' EXIT && mkdir -p results/ectia2019 && \
	$(BIN)/rpsarena reproduce ectia2019 --out "$$directory" > results/ectia2019/output.txt && \
	for file in $(RESULT_FILES) results.json; do cp "$$directory/$$file" results/ectia2019/; done

bench: $(DEV_INSTALL_STAMP)  ## Run the benchmarks with the arguments in BENCH; see docs/speed.md.
	$(BIN)/python -m benchmarks $(BENCH)

$(VENV_STAMP):
	$(PYTHON) -m venv --clear .venv
	touch $@

# `make run` needs neither the extras nor the test tools.
$(INSTALL_STAMP): pyproject.toml $(VENV_STAMP)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(DEV_INSTALL_STAMP): pyproject.toml $(VENV_STAMP)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
