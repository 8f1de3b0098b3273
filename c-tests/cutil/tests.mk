# The drop-in headers. Each construct that real programs needed is in one of these.

cutil_tests := c-tests/cutil
cutil_textures := $(cutil_tests)/textures.cu $(cutil_tests)/bind_by_name.cpp
cutil_old_calls := -Wno-deprecated-declarations $(WITH_CUTIL)

$(call host_program,cutil_helpers,$(cutil_tests)/helpers.cpp,$(WITH_CUTIL))
$(call host_program,cutil_math,$(cutil_tests)/math.cpp,-Iinclude/cutil)
NO_DRIVER_TESTS += cutil_helpers cutil_math

$(call cuda_program,cutil_runtime,$(cutil_tests)/runtime.cu $(cutil_tests)/runtime_in_c.c,$(cutil_old_calls))
$(call cuda_program,cutil_texture_objects,$(cutil_textures),$(WITH_CUTIL))
$(call cuda_program,cutil_texrefs,$(cutil_textures),-DCUDRV_TEXREF $(WITH_CUTIL))
$(call kernel,cutil_look_up.ptx,$(cutil_tests)/driver_kernel.cu,-ptx -arch=compute_75 -Iinclude/cutil -DCUDRV_TEXREF)
$(call host_program,cutil_driver,$(cutil_tests)/driver.cpp,$(cutil_old_calls))
$(call host_program,cutil_driver_checked,$(cutil_tests)/driver.cpp,-DCUDRV_CHECKED $(cutil_old_calls))
GPU_TESTS += cutil_runtime cutil_texture_objects cutil_texrefs cutil_driver cutil_driver_checked

include $(cutil_tests)/exports/tests.mk
