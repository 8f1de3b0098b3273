# The five examples, the C API's tests, their kernels and the stand-in driver.

# The stand-in reads no compressed fatbin.
uncompressed := -fatbin -Xfatbin -compress=false
sass = $(foreach sm,$1,-gencode=arch=compute_$(sm)$(comma)code=sm_$(sm))
with_ptx := -gencode=arch=compute_75,code=compute_75

$(foreach stem,api rgba vector_add,$(call kernel,$(stem).ptx,c-tests/kernels/$(stem).cu,-ptx -arch=compute_75))
$(foreach stem,unresolved unlinked,$(call kernel,$(stem).ptx,c-tests/kernels/$(stem).cu,-ptx -arch=compute_75 -rdc=true))
$(call kernel,api.fatbin,c-tests/kernels/api.cu,$(uncompressed) -gencode=arch=compute_75$(comma)code=sm_90 $(with_ptx))
$(call kernel,picture.fatbin,c-tests/kernels/picture.cu,$(uncompressed) $(call sass,75 80 90) $(with_ptx))
$(call kernel,old_gpus.fatbin,c-tests/kernels/picture.cu,$(uncompressed) $(call sass,75 80))
$(call kernel,object.cubin,c-tests/kernels/rgba.cu,-c)
$(call data_file,add_three.ptx,c-tests/kernels/add_three.ptx)

# A cubin for each family of GPUs that this toolkit knows.
DATA += $(KERNELS)/cubins
cubin_stems := api rgba unresolved unlinked
$(KERNELS)/cubins: $(cubin_stems:%=$(KERNELS)/%.ptx)
	$(BEGIN)
	$(Q)mkdir -p $@ && for arch in $$($(NVCC) --list-gpu-code | grep -E '_(75|([89]|[0-9][0-9])0)$$'); do \
	    $(foreach stem,$(cubin_stems),$(NVCC) -cubin -arch=$$arch $(if $(filter un%,$(stem)),-rdc=true) \
	        -o $@/$(stem).$$arch.cubin $(KERNELS)/$(stem).ptx || exit;) \
	done && touch $@

stand_in_sources := $(wildcard c-tests/stand-in/*.c)
OLD_STAND_IN := $(dir $(STAND_IN))old/libcuda.so.1
$(OLD_STAND_IN): private AGE := -DOLD_DRIVER
$(STAND_IN) $(OLD_STAND_IN): $(call source_inputs,$(stand_in_sources))
	$(BEGIN)
	$(Q)$(CC) -std=c99 $(CFLAGS) $(WARNINGS) $(AGE) $(CUDA_CFLAGS) -shared -fPIC -Wl,-soname,libcuda.so.1,-Bsymbolic \
	    -o $@ $(stand_in_sources) -lpthread

examples := $(basename $(notdir $(wildcard c-tests/0*.c)))
example_flags := -DSHOW_DIAGNOSES $(WITH_CUDRV)
# Unused code is dropped, and with it every reference to the driver.
offline_flags := $(example_flags) -DWITHOUT_DRIVER -O2 -ffunction-sections -Wl,--gc-sections
$(foreach name,$(examples),$(call host_program,$(name),c-tests/$(name).c,$(example_flags) $(WITH_DRIVER)))
$(foreach name,$(examples),$(call host_program,$(name)_offline,c-tests/$(name).c,$(offline_flags)))
$(call cuda_program,003_global_pool_runtime,c-tests/003_global_pool_runtime.cu,$(example_flags))

DEMOS += $(sort $(examples) 003_global_pool_runtime)
DEMOS_WITHOUT_GPU += $(examples:=_offline)
NO_DRIVER_TESTS += $(examples:=_offline)
STAND_IN_TESTS += $(examples)
GPU_TESTS += $(examples) 003_global_pool_runtime

# $(call api_tests,FILES,FLAGS): builds c-tests/api/FILE as api_STEM, and gives those names.
api_tests = $(foreach file,$1,$(call host_program,api_$(basename $(file)),c-tests/api/$(file),$2)api_$(basename $(file)))
driver_tests := $(call api_tests,loading.c names.c arguments.c launches.c process.c routed.c variadic.cpp nulls.c \
    stress.c allocations.c,$(WITH_CUDRV) $(WITH_DRIVER))
STAND_IN_TESTS += $(driver_tests)
GPU_TESTS += $(driver_tests) $(call api_tests,echo.c,$(WITH_CUDRV) $(WITH_DRIVER))
NO_DRIVER_TESTS += $(call api_tests,checks.c image.c installation.c,$(WITH_CUDRV))
$(BIN)/api_installation $(OUT)/sanitized/api_installation: | $(STAND_IN) $(OLD_STAND_IN) $(STUB)
$(foreach folder,$(BIN) $(OUT)/sanitized,$(addprefix $(folder)/,$(filter api_%,$(HOST_PROGRAMS)))): c-tests/harness.h
TEST_SCRIPTS += c-tests/api/headers.sh

$(OBJ)/echo.cu: c-tests/kernels/echo.py
	$(BEGIN)
	$(Q)python3 $< >$@
$(call kernel,echo.ptx,$(OBJ)/echo.cu,-ptx -arch=compute_75)
$(call kernel,echo.fatbin,$(KERNELS)/echo.ptx,-fatbin -gencode=arch=compute_75$(comma)code=sm_90 $(with_ptx))
