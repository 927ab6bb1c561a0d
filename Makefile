PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --constraint constraints.txt

.PHONY: install demo dice test lint bench

install: .venv/.installed

.venv/.core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --editable .
	touch $@

.venv/.installed: .venv/.core
	$(BIN)/python $(PIP) --editable '.[dev]'
	touch $@

demo: .venv/.core
	$(BIN)/tagger train configs/demo.yaml --set output=runs/demo --force > /dev/null
	$(BIN)/tagger eval --model runs/demo
	echo "Ingrid Solberg moved to Lisbon to work for Norvik Bank." | $(BIN)/tagger predict --model runs/demo

dice: .venv/.core
	$(BIN)/python scripts/dice.py simulate data/dice
	$(BIN)/tagger train configs/dice.yaml --set output=runs/dice --force > /dev/null
	$(BIN)/tagger inspect --model runs/dice --json | $(BIN)/python scripts/dice.py compare

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv-peers/.installed: scripts/bench/peers.txt constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PIP) --requirement $<
	touch $@

bench: install .venv-peers/.installed
	$(BIN)/python -m scripts.bench $(ARGS)
