$(call kernel,bench.fatbin,benches/core/kernels.cu,-fatbin $(NVCC_ARCH))
$(call rust_program,cudarc-peer.a,benches/core/peer/src/lib.rs,--locked --manifest-path benches/core/peer/Cargo.toml,libcudarc_peer.a)
$(call host_program,bench-core,benches/core/bench.c,$(BIN)/cudarc-peer.a -s -Wl$(comma)--gc-sections $(WITH_CUDRV) $(WITH_DRIVER))
$(BIN)/bench-core: $(BIN)/cudarc-peer.a

GPU_BENCHES += bench-core
