PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
KENLM := kenlm-0.3.0

.PHONY: demo test lint peers bench

demo: .venv/installed
	$(BIN)/python examples/python_manual.py build/demo
	$(BIN)/ngramkit analyze examples/reviews.csv -o build/demo/report.html
	$(BIN)/ngramkit lm train examples/reviews.csv -n 3 -o build/demo/reviews.ngk
	$(BIN)/ngramkit lm complete build/demo/reviews.ngk "the battery"
	$(BIN)/ngramkit lm generate build/demo/reviews.ngk --seed 1 --top-k 5 --count 3
	$(BIN)/ngramkit lm train build/demo/train.txt -n 5 -o build/demo/manual.ngk
	$(BIN)/ngramkit lm perplexity build/demo/manual.ngk build/demo/test.txt
	$(BIN)/ngramkit lm score build/demo/manual.ngk examples/word-order.txt

test: .venv/installed-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# KenLM and pyctcdecode, for the parity tests and the benchmarks.
# KenLM needs CMake, a C++ compiler and Boost.
peers: .venv/installed-kenlm build/kenlm/bin/lmplz build/ctc/pyctcdecode

bench: peers .venv/installed-test .venv/installed-bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/installed-kenlm: | .venv/installed
	$(INSTALL) $(subst -,==,$(KENLM))
	@touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable ".[$*]"
	@touch $@

# It pins NumPy 1, but runs on 2.
build/ctc/pyctcdecode: | .venv/installed
	$(INSTALL) --no-deps --target build/ctc pyctcdecode==0.5.0 pygtrie

build/kenlm/bin/lmplz: | .venv/installed
	$(BIN)/python -m pip download --quiet --no-deps --no-binary kenlm --dest build $(subst -,==,$(KENLM))
	tar -xzf build/$(KENLM).tar.gz -C build
	cmake -S build/$(KENLM) -B build/kenlm -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-w --log-level=ERROR -Wno-dev
	cmake --build build/kenlm --parallel 2 --target build_binary lmplz > build/kenlm.log
