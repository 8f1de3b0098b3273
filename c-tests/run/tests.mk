# cudrv run. The scripts run from the build tree or the bundle. What they need is under watched/ there,
# since the bundle strips what is in bin/.

WATCHED := $(OUT)/watched
watched_cc = $(CC) -std=c99 -g $(WARNINGS) $(CUDA_CFLAGS) -o $@ $< $(watched_flags) $(SYSTEM_LIBS)
with_stub := $(LINK_PATHS) -lcuda -Wl,-z,lazy

# Unoptimised, so that every frame is there.
watched_programs := $(addprefix $(WATCHED)/,loading mistakes correct awkward collector faults locating)
$(watched_programs): private watched_flags = $(with_stub)
$(watched_programs): $(WATCHED)/%: c-tests/run/%.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(watched_cc)

watched_sanitized := $(WATCHED)/awkward-thread $(WATCHED)/awkward-address
$(watched_sanitized): private watched_flags = -fsanitize=$* $(with_stub)
$(watched_sanitized): $(WATCHED)/awkward-%: c-tests/run/awkward.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(watched_cc)

$(WATCHED)/plug_in.so: private watched_flags = -shared -fPIC $(with_stub)
$(WATCHED)/slow_loader.so $(WATCHED)/dlsym_hook.so: private watched_flags = -shared -fPIC
$(addprefix $(WATCHED)/,plug_in.so slow_loader.so dlsym_hook.so): $(WATCHED)/%.so: c-tests/run/%.c c-tests/run/plain.h $(TOOLKIT) | $(STUB)
	$(BEGIN)
	$(Q)$(watched_cc)

# Those with a path of their own find the old mock by it.
own_driver = -Wl,--no-as-needed $(with_stub) -Wl,--$1-new-dtags,-rpath,'$$ORIGIN/../mock/old'
which_drivers := $(addprefix $(WATCHED)/,which_driver which_driver-runpath which_driver-rpath runpath.so)
$(WATCHED)/which_driver-runpath: private watched_flags = $(call own_driver,enable)
$(WATCHED)/which_driver-rpath: private watched_flags = $(call own_driver,disable)
$(WATCHED)/runpath.so: private watched_flags = -shared -fPIC $(call own_driver,enable)
$(which_drivers): c-tests/run/which_driver.c | $(STUB) $(OLD_MOCK)
	$(BEGIN)
	$(Q)$(watched_cc)

forwarder := $(WATCHED)/forwarder/libcuda.so.1
$(forwarder): private watched_flags = -shared -fPIC -I$(@D) -Wl,-soname,libcuda.so.1
$(forwarder): c-tests/run/forwarder.c $(MOCK)
	$(BEGIN)
	$(Q)nm -D $(MOCK) | sed -n 's/.* T \(cu.*\)/FORWARD(\1)/p' >$(@D)/forwarded.h
	$(Q)$(watched_cc)

runtimes := $(addprefix $(WATCHED)/runtime,-per-thread -sm_75) $(WATCHED)/runtime
$(WATCHED)/runtime-per-thread: private watched_flags = $(NVCC_ARCH) -default-stream per-thread
$(WATCHED)/runtime: private watched_flags = $(NVCC_ARCH) -lineinfo
$(WATCHED)/runtime-sm_75: private watched_flags = -arch=compute_75 -code=sm_75
$(runtimes): c-tests/run/runtime.cu $(TOOLKIT)
	$(BEGIN)
	$(Q)$(NVCC) -g $(watched_flags) -o $@ $< $(addprefix -L,$(NVCC_LIB))

$(WATCHED)/runtime-sm_75-stripped: $(WATCHED)/runtime-sm_75
	$(Q)strip -o $@ $<

watched_on_gpu := $(runtimes) $(WATCHED)/runtime-sm_75-stripped

located := $(WATCHED)/located.fatbin $(WATCHED)/located-bare.fatbin
$(WATCHED)/located.fatbin: private watched_flags = -lineinfo
$(located): c-tests/run/located.cu $(TOOLKIT)
	$(BEGIN)
	$(Q)$(NVCC) $(uncompressed) $(NVCC_ARCH) $(watched_flags) -o $@ $<

$(WATCHED)/harness.sh: c-tests/harness.sh
	$(BEGIN)
	$(Q)cp $< $@

# The scripts look for line numbers in the sources.
watched_sources := $(patsubst c-tests/run/%,$(WATCHED)/%,$(wildcard $(addprefix c-tests/run/,helpers.sh *.c *.cu *.py *.rs)))
$(watched_sources): $(WATCHED)/%: c-tests/run/%
	$(BEGIN)
	$(Q)cp $< $@

watched := $(COMMAND) $(RUN_LIBRARY) $(watched_sources) $(watched_programs) $(addprefix $(WATCHED)/,harness.sh plug_in.so)

run_anywhere := $(addprefix run_,loading mistakes correct guest faults hangs locate memory)
run_on_mock := $(addprefix run_,command drivers jobs)
run_on_gpu := $(addprefix run_,runtime frameworks workloads tools)

$(addprefix $(BIN)/,$(run_anywhere) $(run_on_mock) $(run_on_gpu)): $(BIN)/run_%: c-tests/run/%.sh | $(watched)
	$(BEGIN)
	$(Q)cp $< $@
$(BIN)/run_command: | $(OLD_MOCK)
$(BIN)/run_guest: | $(watched_sanitized)
$(BIN)/run_drivers: | $(which_drivers) $(forwarder) $(WATCHED)/dlsym_hook.so
$(BIN)/run_jobs: | $(WATCHED)/slow_loader.so
$(BIN)/run_locate: | $(located)
$(BIN)/run_runtime $(BIN)/run_tools: | $(watched_on_gpu)
# For third_party_test.sh.
test: $(watched) $(WATCHED)/which_driver $(WATCHED)/runtime

MOCK_TESTS += $(run_anywhere) $(run_on_mock)
GPU_TESTS += $(run_anywhere) $(run_on_gpu)
BUNDLED += $(located) $(watched) $(watched_on_gpu)
