# Chooses the toolkit, and defines CUDA_ROOT, CUDA_INCLUDE, CUDA_LIB, CUDA_CFLAGS and NVCC.
# The choice is remembered, so that `sudo make install` keeps it, until `make clean` or
# until CUDA_PATH or CUDA_HOME names another.

.PHONY: set-up FORCE

TOOLKIT := $(TARGET)/make/toolkit.mk
toolkit_goals := $(filter-out help clean uninstall format,$(or $(MAKECMDGOALS),all))
program_goals := $(filter demo test% bench gpu-bundle,$(MAKECMDGOALS))

ifneq ($(toolkit_goals),)
ifneq ($(filter clean,$(MAKECMDGOALS)),)
$(error run `make clean` on its own)
endif
include $(TOOLKIT)
endif

toolkit_request := $(or $(CUDA_PATH),$(CUDA_HOME))

# Make starts again after it has written $(TOOLKIT); these apply to the first pass only.
ifndef MAKE_RESTARTS
$(TOOLKIT): $(if $(filter-out $(CUDA_ROOT),$(abspath $(toolkit_request))),FORCE)
$(TOOLKIT): $(if $(wildcard $(CUDA_INCLUDE)/cuda.h),,FORCE)
$(TOOLKIT): | $(if $(filter no,$(SET_UP)),,$(if $(program_goals),set-up))
endif

$(TOOLKIT): scripts/find-toolkit
	@mkdir -p $(@D)
	$(Q)CUDA_PATH='$(toolkit_request)' scripts/find-toolkit >$@

set-up:
	$(Q)scripts/set-up

# -isystem /usr/include would break the C++ library's #include_next.
CUDA_CFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDE)))

# Headers alone are enough for the libraries; kernels then come from the pinned nvcc.
NVCC := $(wildcard $(CUDA_ROOT)/bin/nvcc)
NVCC_LIB := $(if $(NVCC),$(CUDA_LIB))
ifneq ($(and $(CUDA_ROOT),$(program_goals)),)
NVCC := $(or $(NVCC),$(shell scripts/toolkit nvcc-13.0)/bin/nvcc)
endif

override CUDA_PATH := $(CUDA_ROOT)
export CUDA_PATH NVCC
