# make only provides the locked environment. Each target is `python -m tools TARGET`, which also works without make.
PYTHON ?= python3
PARAMETERS ?=
ARGS ?=

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --quiet --no-deps --no-compile
READY := .venv/.ready
COMPILED := .venv/.compiled
COMMANDS := check test serve lab assignments grade slides verify mutate bench

# Python compiles each module when it is first imported, and must keep the result. Most are never imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book pdf $(COMMANDS) lock clean

book: $(READY)
	$(BIN)/python -m tools book $(PARAMETERS) $(ARGS)

pdf: $(READY)
	$(BIN)/python -m tools book $(PARAMETERS) --pdf $(ARGS)

$(COMMANDS): $(READY)
	$(BIN)/python -m tools $@ $(ARGS)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info[:2] <= (3, 13) else \
	"The book needs Python 3.11 to 3.13, and this is %d.%d. Name another, as in: make book PYTHON=python3.13" % sys.version_info[:2])'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --constraint requirements.txt pip
	$(PIP) --requirement requirements.txt
	$(PIP) --no-build-isolation --editable .
	touch $@

# A confined notebook cannot keep what it compiles, and would spend its own time limit on that.
grade: $(COMPILED)

$(COMPILED): $(READY)
	$(BIN)/python -W ignore -c 'import compileall; compileall.compile_dir(".venv/lib", quiet=2)'
	touch $@

# Needs uv. Its own lock file would record download addresses.
# jsonschema imports rfc3987-syntax if it is there. Nothing here uses it, and it costs each command a second and a half.
lock:
	uv pip compile pyproject.toml --all-extras --group book --group test --universal --python-version 3.11 \
	--no-emit-package rfc3987-syntax --no-annotate --custom-compile-command "make lock" --quiet --output-file requirements.txt

clean:
	rm -rf _build
