# The Rust example and the bindings' check against a real driver. One cargo run builds both.
raw_programs := --locked --no-default-features --example launch --example raw-driver
$(call rust_program,rust-launch,examples/launch.rs,$(raw_programs),examples/launch)
$(call rust_program,raw-driver,tests/raw_gpu/driver.rs,$(raw_programs),examples/raw-driver)

DEMOS += rust-launch
DEMOS_WITHOUT_GPU += rust-launch
GPU_TESTS += rust-launch raw-driver
