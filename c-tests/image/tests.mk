$(call host_program,image_small_stack,c-tests/image/small_stack.c,$(WITH_CUDRV))
NO_DRIVER_TESTS += image_small_stack
