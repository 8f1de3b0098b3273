# The drop-in headers. Each construct that real programs needed is in one of these.

cutil_tests := c-tests/cutil
cutil_textures := $(cutil_tests)/textures.cu $(cutil_tests)/bind_by_name.c
cutil_streams := $(cutil_tests)/texture_streams.cu
cutil_old_calls := -Wno-deprecated-declarations $(WITH_CUTIL)

$(call host_program,cutil_helpers,$(cutil_tests)/helpers.cpp,$(WITH_CUTIL))
$(call host_program,cutil_math,$(cutil_tests)/math.cpp,-Iinclude/cutil)
NO_DRIVER_TESTS += cutil_helpers cutil_math

$(call cuda_program,cutil_runtime,$(cutil_tests)/runtime.cu $(cutil_tests)/runtime_in_c.c,$(cutil_old_calls))
$(call cuda_program,cutil_removed,$(cutil_tests)/removed.cu $(cutil_tests)/old_calls.c,-arch=compute_75 $(WITH_CUTIL))
$(call cuda_program,cutil_samples,$(cutil_tests)/samples.cpp,$(WITH_CUTIL))
$(call cuda_program,cutil_texrefs,$(cutil_textures),-Iinclude/cutil)
$(call cuda_program,cutil_texture_objects,$(cutil_textures),-DCUDRV_TEXTURE_OBJECTS -Iinclude/cutil)
$(call cuda_program,cutil_texture_streams,$(cutil_streams),-Iinclude/cutil)
$(call cuda_program,cutil_texture_object_streams,$(cutil_streams),-DCUDRV_TEXTURE_OBJECTS -Iinclude/cutil)
# With the toolkit ahead of our headers too.
$(call cuda_program,cutil_texture_debug_streams,$(cutil_streams),-G -default-stream per-thread \
    -I$(CUDA_INCLUDE) -Iinclude/cutil -include cutil.h)
$(call kernel,cutil_look_up.ptx,$(cutil_tests)/driver_kernel.cu,-ptx -arch=compute_75 -Iinclude/cutil)
$(call host_program,cutil_driver,$(cutil_tests)/driver.cpp,$(cutil_old_calls))
$(call host_program,cutil_driver_checked,$(cutil_tests)/driver.cpp,-DCUDRV_CHECKED $(cutil_old_calls))
GPU_TESTS += cutil_runtime cutil_removed cutil_samples cutil_driver cutil_driver_checked cutil_texrefs \
    cutil_texture_objects cutil_texture_streams cutil_texture_object_streams cutil_texture_debug_streams

include $(cutil_tests)/exports/tests.mk
