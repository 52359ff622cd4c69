# The tests that are built from C. The top Makefile includes this file.
#
#   unit-test     the library's cmocka tests; UNITS="reader zip" chooses some
#   fault-test    every command, with each allocation, write, sync and rename failing in turn;
#                 FAULT_FLAGS='-k merge' chooses some
#   fuzz          libFuzzer under ASan and UBSan; FUZZERS="npy zip" chooses some, FUZZ_SECONDS is the time for each
#   fuzz-replay   the cases kept in tests/fuzz/cases, with any compiler
#   float-test    the text of every float32, which takes too long for CI

UNITS ?= $(patsubst tests/unit/%_test.c,%,$(wildcard tests/unit/*_test.c))
FUZZERS ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_CFLAGS ?= -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

ORACLES = $(BUILD)/tests/unit/support/oracle.o $(BUILD)/tests/unit/support/row_oracle.o
UNIT_SUPPORT = $(BUILD)/tests/unit/support/check.o $(BUILD)/tests/unit/support/random.o $(ORACLES)
FUZZ_SUPPORT = $(BUILD)/tests/fuzz/support/fuzz.o $(BUILD)/tests/fuzz/support/sources.o $(ORACLES)

.PHONY: unit-test fault-test float-test fuzz fuzz-run fuzz-replay

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $(BUILD)/libtfev.a
	$(LINK) -o $@ $^ $(ALL_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(BUILD)/tests/unit/archive_test.o $(BUILD)/tests/unit/yaml_test.o: $(BUILD)/tfev_config.h

# A program's report is shown only if it fails.
unit-test: $(UNITS:%=$(BUILD)/tests/unit/%_test)
	@failed=0; for test in $^; do \
		if $$test >$$test.log 2>&1; then echo "$${test##*/}: $$(grep -c ' OK ]' $$test.log) passed"; \
			grep SKIPPED $$test.log | sort -u; \
		else cat $$test.log; echo "$${test##*/}: FAILED"; failed=1; fi; \
	done; exit $$failed

$(BUILD)/tests/unit/every_float: $(BUILD)/tests/unit/every_float.o $(ORACLES) $(BUILD)/libtfev.a
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

float-test: $(BUILD)/tests/unit/every_float
	$<

WRAPPED = main clock_gettime setenv write fsync close read pread64 mkdir rename link

# The allocator is called before a sanitizer is ready to check anything.
$(BUILD)/tests/faults/inject.o: ALL_CFLAGS += -fno-sanitize=all -fno-builtin

$(BUILD)/tests/faults/tfev: $(BUILD)/tests/faults/inject.o $(CMD_OBJECTS) $(BUILD)/libtfev.a
	$(LINK) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(ALL_LDLIBS)

ifneq ($(shell $(CC) -E -dM -include stdlib.h - </dev/null 2>/dev/null | grep __GLIBC__),)
fault-test: $(BUILD)/tests/faults/tfev pyenv
	TFEV=$(abspath $<) $(PYTHON) -m pytest -q -n auto --dist worksteal -p no:cacheprovider tests/faults $(FAULT_FLAGS)
else
fault-test:
	@echo "fault-test: SKIPPED, because it takes the place of glibc's allocator and this C library is another"
endif

$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/tests/fuzz/%.o $(FUZZ_SUPPORT) $(BUILD)/libtfev.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/tests/fuzz/%_replay: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/support/replay.o $(FUZZ_SUPPORT) \
		$(BUILD)/libtfev.a
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

fuzz:
	$(MAKE) fuzz-run BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)' LDFLAGS=

# A finding is written straight into the kept cases, where fuzz-replay fails until its fault is mended.
fuzz-run: $(FUZZERS:%=$(BUILD)/tests/fuzz/%_fuzzer) pyenv
	$(PYTHON) tests/fuzz/seeds.py $(BUILD)/corpus $(FUZZERS)
	for name in $(FUZZERS); do \
		$(BUILD)/tests/fuzz/$${name}_fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 \
			-print_final_stats=1 -artifact_prefix=tests/fuzz/cases/$$name/ \
			$(BUILD)/corpus/$$name tests/fuzz/cases/$$name || exit; \
	done

fuzz-replay: $(FUZZERS:%=$(BUILD)/tests/fuzz/%_replay)
	@for name in $(FUZZERS); do $(BUILD)/tests/fuzz/$${name}_replay tests/fuzz/cases/$$name/* || exit; done

-include $(wildcard $(BUILD)/tests/*/support/*.d)
