# The targets that run programs. Each hands scripts/run-checks a list of SETTING:PROGRAM.

.PHONY: demo test test-gpu-programs test-c test-sanitizers test-valgrind test-release test-dist regenerate abi-baseline bench gpu-bundle lint format

$(call host_program,gpu-probe,c-tests/support/gpu-probe.c)

NO_DRIVER := $(OUT)/no-driver/hide-driver.so
$(NO_DRIVER): c-tests/support/hide-driver.c
	$(BEGIN)
	$(Q)$(CC) -std=c99 $(WARNINGS) -shared -fPIC -o $@ $<

# $(call checks,SETTING,DIRECTORY,NAMES): the entries for those of NAMES that ONLY picks.
checks = $(addprefix $1:$2,$(filter $(or $(ONLY),%),$3))
# $(call instrumented,SETTING PREFIX,DIRECTORY): the C and C++ tests that need no GPU.
instrumented = $(call checks,$1no-driver,$2,$(filter $(HOST_PROGRAMS),$(NO_DRIVER_TESTS))) \
    $(call checks,$1mock,$2,$(filter $(HOST_PROGRAMS),$(MOCK_TESTS)))
# $(call inputs,ENTRIES): what must be built before they run.
inputs = $(addprefix $(OUT)/,$(filter bin/% sanitized/%,$(subst :, ,$1))) $(DATA) $(BIN)/gpu-probe \
    $(NO_DRIVER) $(if $(findstring mock:,$1),$(MOCK)) $(if $(findstring script:,$1),all $(MOCK))

demo_checks := $(call checks,host,bin/,$(DEMOS))
demo_checks_without_gpu := $(call checks,host,bin/,$(DEMOS_WITHOUT_GPU))
gpu_checks := $(call checks,gpu,bin/,$(GPU_TESTS))
c_checks := $(call checks,no-driver,bin/,$(NO_DRIVER_TESTS)) $(call checks,mock,bin/,$(MOCK_TESTS)) \
    $(gpu_checks)
ifdef CROSS
# nvcc links for this machine only, and an emulator has no GPU.
c_checks := $(call instrumented,,bin/)
endif
# These install, or fetch toolkits, and so are slow.
slow_scripts := $(filter-out %/layout_test.sh,$(filter c-tests/install/% %/find_toolkit_test.sh %/compiling_test.sh,$(TEST_SCRIPTS)))
test_checks := $(call checks,script,,scripts/rust-tests $(filter-out $(if $(ONLY),,$(slow_scripts)),$(TEST_SCRIPTS))) $(c_checks)
sanitizer_checks := $(call instrumented,,sanitized/)
valgrind_checks := $(call instrumented,valgrind+,bin/)
release_checks := $(call checks,script,,$(addprefix c-tests/release/,bindings.sh features.sh outside.sh) $(slow_scripts) scripts/abi.py) \
    $(valgrind_checks) $(sanitizer_checks)
gpu_benches := $(call checks,gpu,bin/,$(GPU_BENCHES))
benches := $(call checks,script,,$(BENCH_SCRIPTS)) $(call checks,host,bin/,$(HOST_BENCHES)) $(gpu_benches)

SCRIPT := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL PROFILE=$(PROFILE) CUDRV_OUT=$(abspath $(OUT)) \
    CUDA_INCLUDE=$(CUDA_INCLUDE) $(if $(CROSS),CUDRV_EMULATOR=$(call quote,$(EMULATOR)))
RUN := $(SCRIPT) scripts/run-checks $(if $(V),--verbose) $(RUN_OPTIONS)

demo: $(call inputs,$(demo_checks) $(demo_checks_without_gpu)) all
	$(Q)$(RUN) --verbose $$($(BIN)/gpu-probe >/dev/null && echo $(demo_checks) || echo $(demo_checks_without_gpu))

# With no GPU to run them, only test-c and gpu-bundle build the GPU checks.
test: $(call inputs,$(filter-out $(if $(ONLY),,gpu:%),$(test_checks)))
	$(Q)! $(BIN)/gpu-probe >/dev/null || $(MAKE) test-gpu-programs
	$(Q)$(RUN) --jobs $(JOBS) $(test_checks)

test-gpu-programs: $(call inputs,$(gpu_checks))

test-c: $(call inputs,$(c_checks))
	$(Q)$(RUN) --jobs $(JOBS) $(c_checks)

test-sanitizers: $(call inputs,$(sanitizer_checks))
	$(Q)$(RUN) --jobs $(JOBS) $(sanitizer_checks)

test-valgrind: $(call inputs,$(valgrind_checks))
	$(Q)$(RUN) --jobs $(JOBS) $(valgrind_checks)

test-release: $(call inputs,$(release_checks))
	$(Q)$(RUN) --jobs $(JOBS) $(release_checks)

test-dist: dist $(call inputs,script:)
	$(Q)$(call environment,DIST DIST_ARCHS) $(RUN) --verbose $(call checks,script,,c-tests/release/dist.sh c-tests/release/pip.sh)

# The headers come first: the libraries' C sources include them.
regenerate:
	$(Q)CUDRV_REGENERATE=1 $(CARGO) test --locked --test generated --test raw_bindings --bin cudrv drift
	$(Q)$(MAKE) abi-baseline

abi-baseline: $(LIBCUDRV) $(LIBCUTIL)
	$(Q)$(SCRIPT) scripts/abi.py --update

lint: $(BIN)/gpu-probe
	$(Q)$(RUN) script:scripts/lint

format:
	$(Q)scripts/lint --fix

bench: $(call inputs,$(benches))
	$(Q)$(RUN) --bench $(benches)

bundled := $(filter-out $(NO_DRIVER),$(sort $(BUNDLED) $(call inputs,$(gpu_checks) $(gpu_benches))))
gpu-bundle: $(bundled) $(LIBCUDRV) $(LIBCUTIL)
	$(Q)scripts/bundle/assemble $(OUT) $(BUNDLE) '$(gpu_checks)' '$(gpu_benches)' \
	    $(patsubst $(OUT)/%,%,$(bundled) $(addsuffix .$(ABI_VERSION),$(LIBCUDRV) $(LIBCUTIL)))
