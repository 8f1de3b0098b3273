# make install and make uninstall.

.PHONY: install uninstall

PREFIX ?= /usr/local

quote = '$(subst ','\'',$1)'
environment = $(foreach name,$1,$(name)=$(call quote,$($(name))))
BUILD_FACTS = $(call environment,OUT VERSION ABI_VERSION ARCH CUDA_ROOT CUDA_INCLUDE CUDA_LIB)
INSTALL_CHOICES = $(call environment,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR RPATH COPY_TOOLKIT CHECK_PATHS)

# The build tree is a prefix too, so that programs can use it uninstalled.
TREE_PREFIX := $(LIB)/pkgconfig/cudrv.pc
$(TREE_PREFIX): $(shell find packaging -type f) $(HEADERS) $(TOOLKIT) | $(LIBRARIES) $(COMMAND)
	$(BEGIN)
	$(Q)rm -rf $(OUT)/include
	$(Q)env -i PATH="$$PATH" $(BUILD_FACTS) PREFIX=$(OUT) COPY_TOOLKIT=no CHECK_PATHS=no \
	    packaging/install install

install: $(LIBRARIES) $(COMMAND)
	$(Q)$(BUILD_FACTS) $(INSTALL_CHOICES) packaging/install install
	@echo $(call quote,Installed cudrv $(VERSION) under $(DESTDIR)$(PREFIX).)

uninstall:
	$(Q)$(BUILD_FACTS) $(INSTALL_CHOICES) packaging/install uninstall
