PYTHON ?= python3
# pyproject.toml allows a range; this is the release that the project is tested on.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: chat test lint

chat: .venv/.installed
	@$(BIN)/twss-bot chat

test: .venv/.installed
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml
	@echo "Setting up .venv. This takes a few minutes, once." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check '$(TORCH)' --editable '.[dev]' >&2 </dev/null
	@touch $@
