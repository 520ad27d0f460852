# Entry points. CMake does the building; see CMakePresets.json.
export CCACHE_SLOPPINESS := pch_defines,time_macros

.DEFAULT_GOAL := all
.PHONY: configure all wheel demo test sanitize lint format packages clean

configure: packages
	test -f build/build.ninja || cmake --preset default

all: configure
	cmake --build build --target warplint warplint-tidy

wheel: all build/python
	rm -rf build/dist
	WARPLINT_BUILT=$(CURDIR)/build build/python/bin/pip wheel -q --no-build-isolation --no-deps -w build/dist/plain .
	PATH="$(CURDIR)/build/python/bin:$$PATH" auditwheel repair --plat manylinux_2_28_$$(uname -m) --only-plat -w build/dist build/dist/plain/*.whl

demo: configure
	cmake --build build --target warplint
	build/bin/warplint examples/matvec.cu || test $$? -eq 1

test: all build/python
	cmake --build build
	ctest --test-dir build -j2 --output-on-failure

sanitize: packages
	cmake --preset sanitize
	cmake --build build-sanitize
	ctest --test-dir build-sanitize --output-on-failure

lint: all build/python
	cmake --build build
	scripts/lint.sh

format: packages
	scripts/lint.sh --format

packages:
	@scripts/install-packages.sh

build/python: | packages
	python3 -m venv $@
	$@/bin/pip install -q auditwheel mypy patchelf pre-commit ruff scikit-build-core && $@/bin/pip install -q --no-deps nvidia-cutlass || (rm -rf $@; exit 1)

clean:
	rm -rf build build-sanitize
