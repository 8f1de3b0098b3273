$(call rust_program,bench-raw-call,benches/raw/src/main.rs,--locked --manifest-path benches/raw/Cargo.toml,raw-call)

GPU_BENCHES += bench-raw-call
BENCH_SCRIPTS += benches/raw/build-time
