# Folders, tools and the toolkit.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# The number in the SONAMEs. It changes only when a release breaks a C caller.
ABI_VERSION := 0

PROFILE ?= release
TARGET := $(patsubst $(CURDIR)/%,%,$(abspath $(or $(CARGO_TARGET_DIR),target)))
CARGO_OUT := $(TARGET)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))

# One tree, laid out like the GPU bundle. Programs run with its root as working directory.
OUT := $(TARGET)/make/$(PROFILE)
BIN := $(OUT)/bin
LIB := $(OUT)/lib
KERNELS := $(OUT)/kernels
OBJ := $(OUT)/obj
STAND_IN := $(OUT)/stand-in/libcuda.so.1
BUNDLE := $(TARGET)/gpu-bundle

JOBS ?= $(shell nproc)
ifeq ($(filter clean uninstall,$(MAKECMDGOALS)),)
MAKEFLAGS += --jobs=$(JOBS)
endif

# Cargo warns about a job server that it is told of and not given.
CARGO := env -u MAKEFLAGS -u MFLAGS $(or $(CARGO),cargo)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

comma := ,
Q := $(if $(V),,@)
# The first line of a recipe: names the target and makes its folder.
BEGIN = @mkdir -p $(@D) && echo '  make $@'

# Defines CUDA_ROOT, CUDA_INCLUDE, CUDA_LIB and NVCC. The choice is remembered, so that
# `sudo make install` keeps it, until CUDA_PATH or CUDA_HOME names another toolkit.
TOOLKIT := $(TARGET)/make/toolkit.mk
ifneq ($(filter-out help clean uninstall,$(or $(MAKECMDGOALS),all)),)
include $(TOOLKIT)
endif

toolkit_request := $(or $(CUDA_PATH),$(CUDA_HOME))
toolkit_moved := $(filter-out $(CUDA_ROOT),$(abspath $(toolkit_request)))
toolkit_gone := $(if $(wildcard $(CUDA_INCLUDE)/cuda.h),,yes)

.PHONY: FORCE
$(TOOLKIT): scripts/find-toolkit $(if $(MAKE_RESTARTS),,$(if $(toolkit_moved)$(toolkit_gone),FORCE))
	@mkdir -p $(@D)
	$(Q)CUDA_PATH='$(toolkit_request)' scripts/find-toolkit >$@

override CUDA_PATH := $(CUDA_ROOT)
export CUDA_PATH NVCC
