# make test-cross, and the test programs for Windows. c-tests/cross/windows.sh asks for those, once
# CMake has installed the DLLs under $(WINDOWS_PREFIX).

.PHONY: test-cross windows-checks

cross_checks := $(call checks,script,,c-tests/cross/aarch64.sh c-tests/cross/windows.sh)
test-cross: $(filter $(KERNELS)/%,$(DATA)) $(BIN)/gpu-probe
	$(Q)$(RUN) --jobs $(JOBS) $(cross_checks)

ifdef WINDOWS_PREFIX
# Debian's MinGW defaults to the old msvcrt.dll. The libraries and their callers must share the UCRT.
# Its pthreads and its format warnings are still msvcrt's.
ucrt := -D_UCRT -specs=$(WINDOWS_PREFIX)/ucrt.specs -static -Wl,--defsym=_setjmp=__intrinsic_setjmp -Wno-format
mingw = x86_64-w64-mingw32-$(if $(filter %.cpp,$1),g++ -std=gnu++11,gcc -std=gnu99) $(WARNINGS) $(ucrt) \
    $(CUDA_CFLAGS) -I$(WINDOWS_PREFIX)/mock
windows_mock := $(WINDOWS_PREFIX)/mock/nvcuda.dll

# The mock reads cubins, and MinGW has no elf.h.
$(WINDOWS_PREFIX)/mock/elf.h:
	$(BEGIN)
	$(Q)sed -E '/__(BEGIN|END)_DECLS|<(features|bits.*).h>/d' /usr/include/elf.h >$@

# c-tests/harness.h has what the tests need of it.
$(WINDOWS_PREFIX)/mock/dlfcn.h:
	$(BEGIN)
	$(Q)touch $@

$(WINDOWS_PREFIX)/ucrt.specs:
	$(Q)x86_64-w64-mingw32-gcc -dumpspecs | sed 's/-lmsvcrt/-lucrt/g' >$@

$(WINDOWS_PREFIX)/mock/old/nvcuda.dll: private AGE := -DOLD_DRIVER
$(windows_mock) $(WINDOWS_PREFIX)/mock/old/nvcuda.dll: $(call source_inputs,$(mock_sources)) \
    $(WINDOWS_PREFIX)/ucrt.specs $(WINDOWS_PREFIX)/mock/elf.h $(WINDOWS_PREFIX)/mock/dlfcn.h
	$(BEGIN)
	$(Q)$(call mingw) $(AGE) -Wno-attributes -shared -o $@ $(mock_sources) -lpthread

# Windows looks for the driver beside the program, so those that run on the mock go in its directory.
# $(call windows_program,DIRECTORY,NAME)
define windows_program
$(WINDOWS_PREFIX)/$1/$2.exe: $(call source_inputs,$($2_sources)) $(HEADERS) c-tests/driver_checks.h \
    c-tests/support/posix_on_windows.h | $(windows_mock)
	$$(BEGIN)
	$(Q)$(call mingw,$($2_sources)) -Iinclude -o $$@ $($2_sources) -L$(WINDOWS_PREFIX)/lib \
	    $(patsubst -lcuda,$(windows_mock),$($2_flags)) -lpthread
endef

# The examples' offline builds need ELF's way of dropping unused code, and api_allocations needs glibc.
for_windows = $(filter-out %_offline api_allocations,$(filter 0% api_% cutil-exports-% cutil_helpers cutil_math,$(filter $(HOST_PROGRAMS),$1)))
$(foreach name,$(call for_windows,$(MOCK_TESTS)),$(eval $(call windows_program,mock,$(name))))
$(foreach name,$(call for_windows,$(NO_DRIVER_TESTS)),$(eval $(call windows_program,no-driver,$(name))))

windows_checks := $(addsuffix .exe,$(call checks,mock,mock/,$(call for_windows,$(MOCK_TESTS))) \
    $(call checks,no-driver,no-driver/,$(call for_windows,$(NO_DRIVER_TESTS))))
windows-checks: $(addprefix $(WINDOWS_PREFIX)/,$(filter %.exe,$(subst :, ,$(windows_checks))) mock/old/nvcuda.dll)
	$(Q)CUDRV_OUT=$(WINDOWS_PREFIX) CUDRV_EMULATOR=wine scripts/run-checks --verbose --jobs $(JOBS) $(windows_checks)
endif
