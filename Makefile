PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
DATA ?= ../shared/data

.PHONY: demo test docs bench bench-quality bench-more lock wheels

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements-dev.txt -e .
	touch $@

DEMO := LSI_INDEX=index/demo.db $(BIN)/lsi

demo: $(READY)
	$(DEMO) index corpora/articles
	@printf '\nThe last two hits never say "automobile":\n'
	$(DEMO) search automobile -n 7
	@echo
	$(DEMO) similar corpora/articles/cars/radiator.md -n 3
	@echo
	$(DEMO) terms engine -n 5

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	LSI_TEST_DATA=$(DATA) $(BIN)/pytest -n 2 --dist loadfile

docs: $(READY)
	$(BIN)/python docs/render.py

bench: $(READY)
	$(BIN)/python benchmarks/speed.py $(DATA) $(ONLY)
	$(BIN)/python benchmarks/updates.py $(DATA)
	$(BIN)/python benchmarks/edits.py $(DATA)
	$(BIN)/python benchmarks/floors.py $(DATA)

bench-quality: $(READY)
	$(BIN)/python benchmarks/quality.py $(DATA)

bench-more: $(READY)
	for name in commands readers explore maps toolkit serve scale pca faces; do $(BIN)/python benchmarks/$$name.py $(DATA) || exit; done
	$(BIN)/python benchmarks/watch.py
	$(BIN)/python benchmarks/soak.py

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements-dev.txt

wheels: $(READY)
	UV=$(BIN)/uv .ci/wheels
