# Debian's own Python is the one that sees the python3-* packages.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
SECONDS ?= 60

.PHONY: all sanitized demo install deb test bench fuzz keys lint clean

all:
	@test -f build/build.ninja || cmake --preset release
	@cmake --build --preset release

sanitized:
	@test -f build/sanitized/build.ninja || cmake --preset sanitized
	@cmake --build --preset sanitized

demo:
	@tools/install-packages build
	@$(MAKE) --no-print-directory all
	@tools/demo

install:
	@tools/install-packages build
	@$(MAKE) --no-print-directory all
	cmake --install build --strip --prefix "$(PREFIX)"

deb:
	@tools/install-packages build deb
	@$(MAKE) --no-print-directory all
	cd build && cpack

test:
	@tools/install-packages build deb test
	@tools/install-javascript jsbeeb packages
	@$(MAKE) --no-print-directory sanitized
	ctest --preset sanitized -j $(JOBS)
	KEYON_BUILD=build/sanitized $(PYTHON) -m pytest -n $(JOBS) tests

bench:
	@tools/install-packages build test bench
	@tools/install-javascript jsbeeb packages
	@$(MAKE) --no-print-directory all
	$(PYTHON) bench/run.py $(ONLY)

fuzz:
	@tools/install-packages build test fuzz
	@$(MAKE) --no-print-directory all
	@test -f build/fuzz/build.ninja || cmake --preset fuzz
	@cmake --build --preset fuzz
	PYTHONPATH=tests $(PYTHON) tests/fuzz/run.py $(SECONDS) $(ONLY)

# After a change to src/project/keys.
keys: all
	$(PYTHON) packaging/write_schema.py build/keyon > packaging/keyon.schema.json
	$(PYTHON) packaging/write_key_reference.py build/keyon > docs/keys.md

lint:
	@tools/install-packages build test lint
	@$(MAKE) --no-print-directory all
	tools/lint

clean:
	rm -rf build
