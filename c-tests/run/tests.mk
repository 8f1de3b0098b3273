# cudrv run. The scripts run from the build tree or the bundle. What they need is under run/ there,
# since the bundle strips what is in bin/.

WATCHED := $(OUT)/run

# Unoptimised, so that every frame is there.
$(WATCHED)/mistakes $(WATCHED)/correct: $(WATCHED)/%: c-tests/run/%.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(CC) -std=c99 -g $(WARNINGS) $(CUDA_CFLAGS) -o $@ $< $(LINK_PATHS) -lcuda -Wl,-z,lazy $(SYSTEM_LIBS)

$(WATCHED)/runtime: private watched_arch = $(NVCC_ARCH)
$(WATCHED)/runtime-sm_75: private watched_arch = -arch=compute_75 -code=sm_75
$(WATCHED)/runtime $(WATCHED)/runtime-sm_75: c-tests/run/runtime.cu $(TOOLKIT)
	$(BEGIN)
	$(Q)$(NVCC) -g $(watched_arch) -o $@ $< $(addprefix -L,$(NVCC_LIB))

$(WATCHED)/harness.sh: c-tests/harness.sh
	$(BEGIN)
	$(Q)cp $< $@

# The scripts look for line numbers in the sources.
watched_sources := $(addprefix $(WATCHED)/,helpers.sh mistakes.c runtime.cu frameworks.py)
$(watched_sources): $(WATCHED)/%: c-tests/run/%
	$(BEGIN)
	$(Q)cp $< $@

watched := $(COMMAND) $(RUN_LIBRARY) $(watched_sources) $(addprefix $(WATCHED)/,harness.sh mistakes correct)
watched_on_gpu := $(WATCHED)/runtime $(WATCHED)/runtime-sm_75

$(addprefix $(BIN)/run_,mistakes correct command runtime frameworks): $(BIN)/run_%: c-tests/run/%.sh | $(watched)
	$(BEGIN)
	$(Q)cp $< $@
$(BIN)/run_command: | $(OLD_MOCK)
$(BIN)/run_runtime: | $(watched_on_gpu)

MOCK_TESTS += run_mistakes run_correct run_command
GPU_TESTS += run_mistakes run_correct run_runtime run_frameworks
BUNDLED += $(watched) $(watched_on_gpu)
