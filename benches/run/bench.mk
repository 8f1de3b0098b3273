$(call host_program,bench-run-calls,benches/run/calls.c,$(WITH_DRIVER))
$(BIN)/bench-run-calls: c-tests/run/plain.h

$(BIN)/bench-run: benches/run/compare.py | $(BIN)/bench-run-calls $(COMMAND) $(RUN_LIBRARY) $(OUT)/watched/correct
	$(BEGIN)
	$(Q)cp $< $@

GPU_BENCHES += bench-run
BUNDLED += $(BIN)/bench-run-calls
