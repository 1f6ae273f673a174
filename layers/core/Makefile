# Builds the Lambda layer on any host, without Docker. `sam build` runs build-CoreLayer.
PYTHON ?= python3
SITE = $(or $(ARTIFACTS_DIR),$(error Set ARTIFACTS_DIR to the folder to build in))/python
MAX_MIB := 170
AWS_SERVICES := bedrock-runtime dynamodb s3 sns ssm sts

# Only Lambda's own version of Python can write its bytecode, which more than halves a cold start.
PYTHON313 ?= $(shell for python in python3.13 python3 "$$(uv python find 3.13 2>/dev/null)" \
		"$$(pyenv root 2>/dev/null)"/versions/3.13*/bin/python; do \
	"$$python" -c 'import sys; assert sys.version_info[:2] == (3, 13); print(sys.executable)' \
		2>/dev/null && break; done)

.PHONY: build-CoreLayer install trim compile which-python313

build-CoreLayer: compile
	@size=$$(du -sm "$(SITE)" | cut -f1); echo "The layer takes $$size MiB, of at most $(MAX_MIB)."; \
		test "$$size" -lt $(MAX_MIB)

# An old pip checks Requires-Python against the host, whatever --python-version says. The versions
# are pinned, so nothing depends on that check.
install:
	rm -rf "$(SITE)"
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-warn-conflicts \
		--requirement requirements.txt --no-deps --target "$(SITE)" --no-compile \
		--python-version 3.13 --implementation cp --only-binary=:all: --ignore-requires-python \
		--platform manylinux_2_28_x86_64 --platform manylinux_2_26_x86_64 \
		--platform manylinux2014_x86_64
	cp -R canary "$(SITE)/"

# Arrow's Substrait, Acero and dataset libraries look unused, but pyarrow is linked against them.
trim: install
	cd "$(SITE)" && rm -rf bin canary/cli canary/__main__.py lxml/includes lxml/objectify.* \
		pyarrow/include pyarrow/includes pyarrow/src pyarrow/tests pyarrow/*flight* \
		pyarrow/*s3* pyarrow/*gcs* pyarrow/*azure*
	find "$(SITE)" -name __pycache__ -prune -exec rm -rf {} +
	find "$(SITE)" -type f \( -name '*.pyx' -o -name '*.px[di]' -o -name '*.pyi' -o -name '*.h' \) -delete
	find "$(SITE)/botocore/data" -mindepth 1 -maxdepth 1 -type d \
		$(foreach service,$(AWS_SERVICES),! -name $(service)) -exec rm -rf {} +

# Zip files lose modification times, so the bytecode must not depend on them.
compile: trim
	@python="$(PYTHON313)"; if [ -n "$$python" ]; then \
		"$$python" -m compileall -q -j 0 --invalidation-mode unchecked-hash -d /opt/python "$(SITE)"; \
	else echo "No Python 3.13 here: the layer has no bytecode, and cold starts will be slower."; fi

which-python313:
	@echo "$(PYTHON313)"
