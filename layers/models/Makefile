# Builds the layer of the model library, which adds to the core layer for the functions that call
# a model. `sam build` copies this folder alone, so it shares no rule with ../core/Makefile.
PYTHON ?= python3
SITE = $(or $(ARTIFACTS_DIR),$(error Set ARTIFACTS_DIR to the folder to build in))/python
# Lambda allows 250 for all of a function's layers, and the core layer may take 170.
MAX_MIB := 80

PYTHON313 ?= $(shell for python in python3.13 python3 "$$(uv python find 3.13 2>/dev/null)" \
		"$$(pyenv root 2>/dev/null)"/versions/3.13*/bin/python; do \
	"$$python" -c 'import sys; assert sys.version_info[:2] == (3, 13); print(sys.executable)' \
		2>/dev/null && break; done)

.PHONY: build-ModelsLayer

build-ModelsLayer:
	rm -rf "$(SITE)"
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-warn-conflicts \
		--requirement requirements.txt --no-deps --target "$(SITE)" --no-compile \
		--python-version 3.13 --implementation cp --only-binary=:all: --ignore-requires-python \
		--platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64
	cd "$(SITE)" && rm -rf bin regex* tiktoken* # only live speech counts tokens itself
	@python="$(PYTHON313)"; if [ -n "$$python" ]; then \
		"$$python" -m compileall -q -j 0 --invalidation-mode unchecked-hash -d /opt/python "$(SITE)"; fi
	@size=$$(find "$(SITE)" -type f -exec cat {} + | wc -c); size=$$((size / 1048576)); \
		echo "The layer takes $$size MiB, of at most $(MAX_MIB)."; test "$$size" -lt $(MAX_MIB)
