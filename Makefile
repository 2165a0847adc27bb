# `make run` opens the window, `make test` runs every check, `make benchmark` measures.
# Each sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
# Torch is pinned for development only; users get any release that the extra allows.
TORCH := torch==2.13.0
RELEASED := d427d53

QT_PACKAGES := libegl1 libgl1 libxkbcommon0 libdbus-1-3 libfontconfig1 libglib2.0-0 \
	fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 \
	libxcb-image0 libxcb-render-util0 libxcb-util1 libxcb-shape0 libxcb-randr0 libxcb-xkb1

.PHONY: run test lint wheel benchmark system

run: system .venv/run
	$(BIN)/grmd

test: system lint wheel
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: system .venv/dev
	$(BIN)/python tests/check_install.py

benchmark: system .venv/dev build/released/bin/grmd
	$(BIN)/pip install -e ".[peers]"
	$(BIN)/python -m benchmarks

# The release that the benchmarks measure against, in an environment of its own.
build/released/bin/grmd:
	$(PYTHON) -m venv build/released
	git archive --prefix=released/ -o build/released.tar.gz $(RELEASED)
	build/released/bin/pip install build/released.tar.gz

# On Debian and its kin, installs whichever of these system packages are missing.
system:
	@command -v apt-get > /dev/null || exit 0; \
	missing=$$(for name in $(QT_PACKAGES) $(PACKAGES); do \
		dpkg-query -W -f '$${Status}\n' $$name $${name}t64 2> /dev/null | grep -q 'ok installed' \
		|| echo $$name; done); \
	[ -n "$$missing" ] || exit 0; \
	echo Installing $$missing; \
	root=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$root apt-get update -qq; \
	$$root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install $(TORCH)
	$(BIN)/pip install -e ".[neural,cluster,dev]"
	touch $@ .venv/run
