# Tests, linters, fuzzers and the benchmark. scripts/setup installs what they need.

export PATH := $(CURDIR)/.tools/first:$(PATH):$(CURDIR)/.tools/bin

UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
SLOW_TESTS = $(wildcard tests/live/*.bats) $(addprefix tests/repository/,fix.bats merges.bats fetching.bats action.bats failing_programs.bats) \
	tests/commands/faults.bats
QUICK_TESTS = $(filter-out $(SLOW_TESTS),$(wildcard tests/repository/*.bats tests/commands/*.bats)) $(UNIT_TESTS)
TESTS ?= $(SLOW_TESTS) $(QUICK_TESTS)
CORE_OBJECTS = $(filter-out $(BUILD)/cli/%,$(OBJECTS))
C_FILES = $(SOURCES) $(wildcard tests/fuzz/*.c tests/unit/*.c scripts/*.c)
HEADERS = $(wildcard include/*/*/*.h src/*/*.h tests/fuzz/*.h tests/unit/*.h scripts/*.h)
SHELL_FILES = .ci/run tests/run $(filter-out %.c %.h,$(wildcard scripts/*)) \
	$(wildcard shell/*.sh tests/*/*.bats tests/support/*.bash completions/*.bash) completions/kubectl_complete-remguard
SANITIZERS = -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
# Relocating the sanitizers' tables would slow down each start.
SANITIZED_BUILD = CC=clang BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS) -Werror' \
	LDFLAGS=$(if $(filter Linux,$(shell uname)),-no-pie)
FUZZERS = $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 60
# For each function. Loops use up any limit, so it sets the analyzer's time. clang's own, 225000, is for releases.
ANALYZER_STEPS ?= 15000

.PHONY: demo sanitized replay test test-quick test-release run-tests format lint lint-format lint-warnings lint-scripts fuzz fuzzers bench

# A sanitizer's own exit status must not pass for a finding.
ifdef SANITIZED
test test-quick: TEST_BUILD = $(SANITIZED_BUILD)
export ASAN_OPTIONS = exitcode=99
export UBSAN_OPTIONS = exitcode=99
endif

test:
	@$(MAKE) --no-print-directory run-tests $(TEST_BUILD)

test-quick:
	@$(MAKE) --no-print-directory run-tests $(TEST_BUILD) TESTS='$$(QUICK_TESTS)'

test-release:
	$(MAKE) --silent CC=clang BUILD=$(BUILD)/clang CFLAGS='-O2 -Werror'
	TEST_JOBS=1 $(MAKE) run-tests TESTS='$(wildcard tests/packaging/*.bats)'
	$(MAKE) $(C_FILES:%=tidy/%) ANALYZER_STEPS=225000
	$(MAKE) fuzz

run-tests: $(PROGRAM) $(UNIT_TESTS)
	@REMGUARD=$(abspath $(PROGRAM)) tests/run $(TESTS)

$(BUILD)/unit/%: tests/unit/%.c $(wildcard tests/unit/*.h) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CFLAGS) -o $@ $< $(CORE_OBJECTS) $(LIBRARY_LIBS) $$($(PKG_CONFIG) --libs cmocka) -lm

format:
	clang-format -i $(C_FILES) $(HEADERS)
	ruff format

lint: lint-format lint-warnings lint-scripts $(C_FILES:%=tidy/%)

lint-format:
	clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	ruff format --check

lint-warnings:
	$(MAKE) --silent CC=gcc BUILD=$(BUILD)/gcc CFLAGS='-O2 -Werror'

demo: lint-warnings
	BUILD=$(BUILD)/gcc scripts/demo

lint-scripts:
	scripts/check-includes
	shellcheck --external-sources $(SHELL_FILES)
	ruff check
	mypy

tidy/%:
	@clang-tidy --quiet $* -- $(PROJECT_CFLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

fuzz: $(FUZZERS:%=fuzz/%)

sanitized:
	$(MAKE) --silent $(SANITIZED_BUILD) all $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/sanitized/%) $(FUZZERS:%=$(BUILD)/sanitized/fuzz-%)

# The fuzzers' seeds and saved inputs, once each.
replay: sanitized
	for fuzzer in $(FUZZERS); do scripts/fuzz $(BUILD)/sanitized $$fuzzer 0 || exit 1; done

fuzzers:
	$(MAKE) --silent CC=clang BUILD=$(BUILD)/fuzz CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzz-%)

$(BUILD)/fuzz-%: tests/fuzz/%.c $(CORE_OBJECTS)
	$(CC) $(PROJECT_CFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS) -lm

fuzz/%: fuzzers
	scripts/fuzz $(BUILD)/fuzz $* $(FUZZ_SECONDS)

bench: $(PROGRAM) dist
	tests/bench/bench.py $(PROGRAM) dist/kubectl-remguard_$(VERSION)_linux_amd64.tar.gz $(BENCH)
