# The library that `cudrv run` puts before the driver. Its SONAME is libcuda.so.1, so it is kept out
# of every directory that the loader searches.

RUN_LIBRARY := $(LIB)/cudrv/run/libcudrv-run.so.$(VERSION)
LIBRARIES += $(RUN_LIBRARY)

$(RUN_LIBRARY): $(OBJ)/run.a scripts/link-run-library
	$(BEGIN)
	$(Q)CC='$(CC)' scripts/link-run-library $@ $< $(LDFLAGS) $(if $(filter release,$(PROFILE)),-s)
