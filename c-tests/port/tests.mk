# `cudrv port`. Only a GPU can show that warps are in lock-step.

# $(call ported_program,NAME,SOURCE,OPTIONS,NVCC FLAGS): built by an old command line under `cudrv port`.
ported_program = $(eval $(ported_program_rules))
define ported_program_rules
$(BIN)/$1: $(call source_inputs,$2) $(HEADERS) $(COMMAND) | $(LIBRARIES) $(TREE_PREFIX)
	$$(BEGIN)
	$(Q)XDG_DATA_HOME=$(abspath $(OBJ)) $(COMMAND) port --quiet $3 -- $(NVCC) -arch=sm_30 $4 -o $$@ $2
endef

$(call ported_program,port_warps,c-tests/port/warps.cu,,)
$(call ported_program,port_warps_volatile,c-tests/port/warps.cu,--assume-volatile,-DASSUMES_VOLATILE)
$(call ported_program,port_warps_cub,c-tests/port/warps.cu,--arch sm_75 --arch sm_90,-DWITH_CUB)
GPU_TESTS += port_warps port_warps_volatile port_warps_cub
