PYTHON ?= python3
# pyproject.toml allows a range; this is the release that the project is tested on.
TORCH ?= torch==2.13.0
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: chat test lint

chat: .venv/.light
	@$(BIN)/twss-bot chat

test: .venv/.installed
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.light: pyproject.toml
	@echo "Setting up .venv. This takes a minute, once." >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) --editable . >&2 </dev/null
	@touch $@

.venv/.installed: pyproject.toml
	@echo "Setting up .venv with every extra. This takes a few minutes, once." >&2
	@$(PYTHON) -m venv .venv
	@$(INSTALL) '$(TORCH)' --editable '.[dev]' >&2 </dev/null
	@touch $@ .venv/.light
