NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# The system's python3 may be older than another that is installed, as on macOS.
PYTHON ?= $(or $(shell for each in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$each $(NEW_ENOUGH) 2>/dev/null && echo $$each && break; done),python3)
VENV ?= .venv
BIN := $(VENV)/bin
RUNNABLE := $(VENV)/.runnable
INSTALLED := $(VENV)/.installed

.PHONY: run chat test lint format install

# ARGS goes to the command, as in: make run ARGS="--port 9000"
run: $(RUNNABLE)
	@exec $(BIN)/tactful serve $(ARGS)

chat: $(RUNNABLE)
	@exec $(BIN)/tactful chat $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

install: $(INSTALLED)

# Running it needs none of the tools that test it.
$(INSTALLED): EXTRAS := [dev]
$(RUNNABLE) $(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) $(NEW_ENOUGH) || { echo "Tactful needs Python 3.11 or newer. Name one, as in: make PYTHON=/path/to/python3.12" >&2; exit 1; }
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@echo "Installing Tactful's dependencies into $(VENV). The first time takes a minute or two."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt --editable '.$(EXTRAS)'
	@touch $(RUNNABLE) $@
