# The same kernels, built by `cudrv port` in three ways and linked into one program.
port_variants := independent lockstep assume_volatile
port_options_independent := --no-lockstep
port_options_assume_volatile := --assume-volatile
$(foreach variant,$(port_variants),$(call ported_program,bench-port-$(variant).o,benches/port/kernels.cu, \
    $(port_options_$(variant)) --arch sm_90,-c -DVARIANT=$(variant)))
$(call cuda_program,bench-port-lockstep,benches/port/lockstep.cu $(port_variants:%=$(BIN)/bench-port-%.o),)

GPU_BENCHES += bench-port-lockstep
BENCH_SCRIPTS += benches/port/overhead
