# cudrv run. The scripts run from the build tree or the bundle. What they need is under watched/ there,
# since the bundle strips what is in bin/.

WATCHED := $(OUT)/watched

# Unoptimised, so that every frame is there.
$(WATCHED)/mistakes $(WATCHED)/correct: $(WATCHED)/%: c-tests/run/%.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(CC) -std=c99 -g $(WARNINGS) $(CUDA_CFLAGS) -o $@ $< $(LINK_PATHS) -lcuda -Wl,-z,lazy $(SYSTEM_LIBS)

$(WATCHED)/plug_in.so: c-tests/run/plug_in.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(CC) -std=c99 -shared -fPIC $(WARNINGS) $(CUDA_CFLAGS) -o $@ $< $(LINK_PATHS) -lcuda $(SYSTEM_LIBS)

watched_on_gpu := $(addprefix $(WATCHED)/runtime,-per-thread -sm_75) $(WATCHED)/runtime
$(WATCHED)/runtime-per-thread: private watched_flags = $(NVCC_ARCH) -default-stream per-thread
$(WATCHED)/runtime: private watched_flags = $(NVCC_ARCH)
$(WATCHED)/runtime-sm_75: private watched_flags = -arch=compute_75 -code=sm_75
$(watched_on_gpu): c-tests/run/runtime.cu $(TOOLKIT)
	$(BEGIN)
	$(Q)$(NVCC) -g $(watched_flags) -o $@ $< $(addprefix -L,$(NVCC_LIB))

$(WATCHED)/harness.sh: c-tests/harness.sh
	$(BEGIN)
	$(Q)cp $< $@

# The scripts look for line numbers in the sources.
watched_sources := $(addprefix $(WATCHED)/,helpers.sh mistakes.c runtime.cu frameworks.py)
$(watched_sources): $(WATCHED)/%: c-tests/run/%
	$(BEGIN)
	$(Q)cp $< $@

watched := $(COMMAND) $(RUN_LIBRARY) $(watched_sources) $(addprefix $(WATCHED)/,harness.sh mistakes correct plug_in.so)

$(addprefix $(BIN)/run_,mistakes correct command runtime frameworks): $(BIN)/run_%: c-tests/run/%.sh | $(watched)
	$(BEGIN)
	$(Q)cp $< $@
$(BIN)/run_command: | $(OLD_MOCK)
$(BIN)/run_runtime: | $(watched_on_gpu)

MOCK_TESTS += run_mistakes run_correct run_command
GPU_TESTS += run_mistakes run_correct run_runtime run_frameworks
BUNDLED += $(watched) $(watched_on_gpu)
