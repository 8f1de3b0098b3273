$(call cuda_program,bench-textures,benches/bridges/textures.cu,-Iinclude/cutil)
$(call cuda_program,bench-texture-objects,benches/bridges/textures.cu,-Iinclude/cutil -DCUDRV_TEXTURE_OBJECTS)
GPU_BENCHES += bench-textures bench-texture-objects
