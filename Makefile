PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DATA ?= ../shared/data

.PHONY: demo test bench bench-quality lock

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements-dev.txt -e .
	touch $@

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	LSI_TEST_DATA=$(DATA) $(BIN)/pytest -n 2 --dist loadfile

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements-dev.txt
