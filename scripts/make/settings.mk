# Directories and tools.

ifneq ($(word 2,$(CURDIR)$(CARGO_TARGET_DIR)),)
$(error make cannot build in a path with a space; move the checkout, or CARGO_TARGET_DIR)
endif

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# The number in the SONAMEs. It changes only when a release breaks a C caller.
ABI_VERSION := 0

# The environment may hold another program's PROFILE, such as cargo's `debug`.
PROFILE := $(or $(filter dev,$(PROFILE)),release)
TARGET := $(patsubst $(CURDIR)/%,%,$(abspath $(or $(CARGO_TARGET_DIR),target)))
cargo_out = $(TARGET)/$(addsuffix /,$(CARGO_BUILD_TARGET))$(1:dev=debug)
CARGO_OUT := $(call cargo_out,$(PROFILE))
PLATFORM_DIR := $(TARGET)/make$(if $(CROSS),/$(CARGO_BUILD_TARGET))

# One tree, laid out like the GPU bundle. Programs run with its root as working directory.
OUT := $(PLATFORM_DIR)/$(PROFILE)
BIN := $(OUT)/bin
LIB := $(OUT)/lib
KERNELS := $(OUT)/kernels
OBJ := $(OUT)/obj
MOCK := $(OUT)/mock/libcuda.so.1
BUNDLE := $(TARGET)/gpu-bundle

JOBS ?= $(shell nproc)
MAKEFLAGS += --jobs=$(JOBS)

# Cargo warns about a job server that it is told of and not given.
CARGO := env -u MAKEFLAGS -u MFLAGS $(or $(CARGO),cargo)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

comma := ,
quote = '$(subst ','\'',$1)'
environment = $(foreach name,$1,$(name)=$(call quote,$($(name))))
Q := $(if $(V),,@)
# The first line of a recipe: names the target and makes its directory.
BEGIN = @mkdir -p $(@D) && echo '  make $@'
