# The C API: a program for each kind of failure.

# $(call api_tests,FILES,FLAGS): builds c-tests/api/FILE as api_STEM, and gives those names.
api_tests = $(foreach file,$1,$(call host_program,api_$(basename $(file)),c-tests/api/$(file),$2)api_$(basename $(file)))
driver_tests := $(call api_tests,loading.c names.c arguments.c launches.c process.c routed.c variadic.cpp nulls.c \
    stress.c allocations.c,$(WITH_CUDRV) $(WITH_DRIVER))
MOCK_TESTS += $(driver_tests)
GPU_TESTS += $(driver_tests) $(call api_tests,echo.c,$(WITH_CUDRV) $(WITH_DRIVER))
NO_DRIVER_TESTS += $(call api_tests,checks.c image.c installation.c,$(WITH_CUDRV))
$(BIN)/api_installation $(OUT)/sanitized/api_installation: | $(MOCK) $(OLD_MOCK) $(STUB)

$(OBJ)/echo.cu: c-tests/kernels/echo.py
	$(BEGIN)
	$(Q)python3 $< >$@
$(call kernel,echo.ptx,$(OBJ)/echo.cu,-ptx -arch=compute_75)
$(call kernel,echo.fatbin,$(KERNELS)/echo.ptx,-fatbin -gencode=arch=compute_75$(comma)code=sm_90 $(with_ptx))
