# The targets that test and measure tfev. The Makefile includes this file and lists them.

# One Python environment serves every build directory.
PYENV ?= build/pyenv
PYTHON = $(PYENV)/bin/python
PYTEST = TFEV=$(abspath $(BUILD)/tfev) $(PYTHON) -m pytest -q -n auto --dist worksteal tests/cli

C_FILES = $(shell find cmd lib tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^(.!/bin/sh|.!/usr/bin/env bash|. shellcheck shell=)' .ci scripts tests)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# Sanitizers reserve terabytes of address space, so tests that limit or measure memory cannot run under them.
SANITIZE = -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
TESTS_TO_RUN =

.PHONY: test cli-test sanitize tsan coverage bench bench-scale pyenv released
.PHONY: lint lint-format lint-tidy lint-layers lint-shell lint-man lint-python

pyenv:
	@scripts/dev/python-env $(PYENV)

# The release that tests/cli/test_release.py holds the binary to.
RELEASED_COMMIT = 4438e6f

released:
	@scripts/dev/build-release $(RELEASED_COMMIT) build/released

# A tfev without the optional libraries. Only the files that differ are compiled again, and since their objects come
# first, the linker leaves those in the archive alone.
BARE = $(BUILD)/bare

$(BARE)/tfev: $(CMD_OBJECTS) $(CONFIGURED_SOURCES:%.c=$(BARE)/%.o) $(BUILD)/libtfev.a
	$(LINK) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(REQUIRED_PACKAGES)) -lm $(LDLIBS)

# The usual object stands for the source and all the headers that it includes.
$(BARE)/lib/%.o: $(BUILD)/lib/%.o $(BARE)/tfev_config.h
	@mkdir -p $(@D)
	$(CC) -I$(BARE) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ lib/$*.c

$(BARE)/tfev_config.h: scripts/dev/write-config
	@$< $@

# One after the other, so that their reports do not mix, and all of them even if one fails.
test: $(BUILD)/tfev
	@failed=0; for suite in unit-test fault-test fuzz-replay cli-test; do \
		$(MAKE) $$suite || failed=1; \
	done; exit $$failed

cli-test: $(BUILD)/tfev $(BARE)/tfev pyenv released
	$(PYTEST) -m '$(TESTS_TO_RUN)' $(PYTEST_FLAGS)

sanitize:
	$(MAKE) test BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' TESTS_TO_RUN='not memory'

tsan:
	$(MAKE) cli-test BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1 -fsanitize=thread' TESTS_TO_RUN='threads and not memory'

coverage:
	$(RM) $(BUILD)/coverage/lib/*/*.gcda
	$(MAKE) test BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O0 -g --coverage -fprofile-update=atomic'
	$(PYTHON) scripts/dev/line_coverage.py $(BUILD)/coverage

bench: $(BUILD)/tfev
	@scripts/dev/python-env $(PYENV) polars
	$(PYTHON) scripts/bench/speed.py --tfev $< $(BENCH_FLAGS)

bench-scale: $(BUILD)/tfev pyenv
	$(PYTHON) scripts/bench/scale.py --tfev $< $(BENCH_FLAGS)

lint: lint-format lint-layers lint-shell lint-man lint-python lint-tidy

lint-format:
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)

lint-layers: $(BUILD)/libtfev.a
	scripts/dev/check-layers $<

lint-shell:
	shellcheck --external-sources $(SHELL_FILES)

lint-man:
	mandoc -Tlint -Wwarning man/*.[17]

lint-python: pyenv
	$(PYTHON) -m ruff check scripts tests
	$(PYTHON) -m ruff format --check scripts tests
	$(PYTHON) -m mypy scripts tests/cli/support tests/fuzz/seeds.py tests/faults/trial.py tests/faults/scenarios.py

lint-tidy: $(TIDY_STAMPS)

# The object stands for the source and all the headers that it includes.
$(BUILD)/tidy/%.ok: $(BUILD)/%.o .clang-tidy
	@echo clang-tidy $*.c
	@mkdir -p $(@D)
	@clang-tidy --quiet --warnings-as-errors='*' $*.c -- -std=c11 -fno-caret-diagnostics $(ALL_CPPFLAGS)
	@touch $@
