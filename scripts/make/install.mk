# make install, make uninstall and make dist.

.PHONY: install uninstall dist

PREFIX ?= /usr/local
# Only make's command line sets these: in the environment, such a name may mean something else.
$(foreach name,BINDIR LIBDIR INCLUDEDIR DATADIR RPATH,$(eval $(name) :=))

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

DIST := dist
DIST_ARCHS ?= x86_64 aarch64

dist:
	$(Q)for arch in $(DIST_ARCHS); do \
	    env -u MAKEFLAGS -u MFLAGS $(call environment,VERSION ABI_VERSION PROFILE) scripts/dist $$arch $(DIST) || exit; \
	done
	@ls -sh $(DIST)/cudrv-$(VERSION)-*
