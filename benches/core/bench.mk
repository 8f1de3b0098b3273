$(call kernel,bench.fatbin,benches/core/kernels.cu,-fatbin $(NVCC_ARCH))
$(call rust_program,rust-launchers.a,benches/core/peer/src/lib.rs,--locked --manifest-path benches/core/peer/Cargo.toml,librust_launchers.a)
$(call host_program,bench-launches,benches/core/launches.cpp,$(BIN)/rust-launchers.a -s -Wl$(comma)--gc-sections $(WITH_CUDRV) $(WITH_DRIVER))
$(BIN)/bench-launches: $(BIN)/rust-launchers.a
$(call host_program,bench-loads,benches/core/loads.c,$(WITH_CUDRV) $(WITH_DRIVER))

GPU_BENCHES += bench-launches bench-loads
