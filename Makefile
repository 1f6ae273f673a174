# Every target does its own set-up. Only Python 3.11 or later and make are needed.
PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python

# Many tests start Python again, and would each compile the whole package.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint format layer stack wheel lowest old-pip soak peers bench real-model fuzz calendar reference requirements screenshot clean

demo: .venv/.product
	@$(BIN)/canary demo

test: .venv/.test
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	mkdir -p build
	AWS_DEFAULT_REGION=us-east-1 $(BIN)/python -m tests.support.template > build/translated.json
	$(BIN)/cfn-lint template.yaml build/translated.json

format: .venv/.lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Builds the Lambda layer and runs every handler from it. Needs Python 3.13.
layer: .venv/.test
	$(BIN)/pytest -q tests/stack/smoke_layer.py

# Deploys the template to ministack on loopback, and uses it. Needs Python 3.13.
stack: .venv/.test build/ministack/.installed
	$(BIN)/pytest -q tests/stack/smoke_deployment.py

# Installs a built wheel, and the repository's git URL, outside the checkout and runs both.
wheel: .venv/.test
	$(BIN)/pytest -q tests/packaging/smoke_install.py

# The tests, or those named in TESTS, under the lowest versions that pyproject.toml allows.
lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip compile --quiet --python build/lowest --resolution lowest-direct --no-deps \
		--all-extras pyproject.toml > build/lowest/pins.txt
	$(BIN)/uv pip install --quiet --python build/lowest --constraint build/lowest/pins.txt \
		--editable '.[duckdb,ibkr,yahoo]' --group test
	build/lowest/bin/pytest -q $(or $(TESTS),-n auto --dist worksteal)
	build/lowest/bin/pytest -q -m peers tests/prices/vendors

# Installs the layer's libraries as a stock Mac would: with Python 3.9 and its pip 21.2.4.
PYTHON39 ?= python3.9
old-pip:
	$(PYTHON39) -m venv --clear build/old-pip
	build/old-pip/bin/python -m pip install --quiet --disable-pip-version-check pip==21.2.4
	$(MAKE) -C layers/core install PYTHON=$(CURDIR)/build/old-pip/bin/python \
		ARTIFACTS_DIR=$(CURDIR)/build/old-pip

soak: .venv/.test
	$(BIN)/pytest -q -m soak -n auto --dist worksteal

FUZZ_SECONDS ?= 60
fuzz: .venv/.test .venv/.fuzz
	for target in statement activity prices archive protection market result; do \
		$(BIN)/python -m tests.fuzz.run $$target -max_total_time=$(FUZZ_SECONDS) || exit 1; done
	FUZZ_EXAMPLES=30 $(BIN)/pytest -q tests/fuzz/test_api.py

peers: .venv/.peers
	build/peers/bin/pytest -q -m peers

# build/peers has numpy and pandas, so Canary itself is always timed in .venv.
bench: .venv/.test .venv/.peers
	$(BIN)/python -m tests.benchmarks.statements build/peers/bin/python
	$(BIN)/python -m tests.benchmarks.originals
	$(BIN)/python -m tests.benchmarks.many_accounts
	$(BIN)/python -m tests.benchmarks.store_growth
	$(BIN)/python -m tests.benchmarks.reads
	$(BIN)/python -m tests.benchmarks.periods
	$(BIN)/python -m tests.benchmarks.edge_growth
	$(BIN)/python -m tests.benchmarks.saved_page
	$(BIN)/python -m tests.benchmarks.api_cold_start
	$(BIN)/python -m tests.benchmarks.hedging_tools
	$(BIN)/python -m tests.benchmarks.hedging_growth
	$(BIN)/python -m tests.benchmarks.concurrency
	$(BIN)/python -m tests.benchmarks.largest_sweep
	$(BIN)/python -m tests.benchmarks.filings
	$(BIN)/python -m tests.benchmarks.price_files
	build/peers/bin/python -m tests.benchmarks.backtests
	$(BIN)/python -m tests.benchmarks.large_pools build/peers/bin/python

# A backtest with a small local model. It downloads 3.4 GB, and needs ollama or micromamba.
REAL := build/real-model
OLLAMA ?= $(or $(shell command -v ollama),$(REAL)/conda/bin/ollama)
real-model: .venv/.product $(OLLAMA) $(REAL)/weights/model.safetensors
	$(BIN)/python -m tests.real_model.run $(OLLAMA) $(REAL)/weights

$(REAL)/conda/bin/ollama:
	micromamba create --yes --quiet --prefix $(CURDIR)/$(REAL)/conda --channel conda-forge 'ollama=0.24=cpu*'

$(REAL)/weights/model.safetensors: | $(BIN)/uv
	$(BIN)/uv tool run --quiet --from huggingface_hub hf download HuggingFaceTB/SmolLM2-1.7B-Instruct \
		config.json model.safetensors tokenizer.json tokenizer_config.json --local-dir $(@D)

screenshot: .venv/.test
	$(BIN)/python -m tests.app.page.screenshot docs/screenshot.png

reference: .venv/.test
	$(BIN)/python -m tests.interface.current
	$(BIN)/python -c 'from canary.edge.statements.flex.guide import reference_page; print(reference_page(), end="")' > docs/flex-fields.md

# A group's pins, with their markers settled for Lambda.
PINS = $(BIN)/uv export -q --frozen --only-group $(1) --no-hashes --no-annotate --no-header \
	| $(BIN)/uv pip compile -q - --no-deps --python-version 3.13 --python-platform linux --no-annotate --no-header
requirements: | $(BIN)/uv
	(echo '# The `layer` group of uv.lock. `make requirements` writes this file.'; \
	 $(call PINS,layer)) > layers/core/requirements.txt
	(echo '# What the `models` group of uv.lock adds to the core layer. `make requirements` writes this file.'; \
	 $(call PINS,models) | grep -vxFf layers/core/requirements.txt) > layers/models/requirements.txt

calendar: .venv/.peers
	build/peers/bin/python -m tests.common.calendars.tables

clean:
	rm -rf .venv build dist .aws-sam

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==0.13.15

.venv/.product: uv.lock | $(BIN)/uv
	$(SYNC)
	@touch $@

# numpy and pandas slow pyarrow's import, so the heavy peers live in an environment of their own.
.venv/.peers: uv.lock | $(BIN)/uv
	UV_PROJECT_ENVIRONMENT=build/peers $(SYNC) --group test --group peers --all-extras
	@touch $@

# ministack pins another botocore, and runs the functions under its own Python.
build/ministack/.installed: Makefile | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear build/ministack --python \
		"$(or $(shell $(MAKE) -s --no-print-directory -C layers/core which-python313),3.13)"
	$(BIN)/uv pip install --quiet --compile-bytecode --python build/ministack ministack==1.5.33
	@touch $@

.venv/.%: uv.lock | $(BIN)/uv
	$(SYNC) --group $*
	@touch $@
