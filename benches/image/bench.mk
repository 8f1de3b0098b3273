$(call host_program,bench-image-names,benches/image/names.c,$(WITH_CUDRV))

HOST_BENCHES += bench-image-names
BENCH_SCRIPTS += benches/image/command.py
