# libcudrv-cutil's own functions, which need neither libcudrv nor a driver.

$(call host_program,cutil-exports-files,c-tests/cutil/exports/files.c,-Iinclude/cutil -lcudrv-cutil)
$(call host_program,cutil-exports-process,c-tests/cutil/exports/process.c,-Iinclude/cutil -lcudrv-cutil)
NO_DRIVER_TESTS += cutil-exports-files cutil-exports-process

# These are about what only Linux has: links, limits, fork and cancellation.
$(call host_program,cutil-linux-saving,c-tests/cutil/exports/saving.c,-Iinclude/cutil -lcudrv-cutil)
$(call host_program,cutil-linux-threads,c-tests/cutil/exports/threads.c,-Iinclude/cutil -lcudrv-cutil)
NO_DRIVER_TESTS += cutil-linux-saving cutil-linux-threads

TEST_SCRIPTS += c-tests/cutil/exports/every_export.py c-tests/cutil/exports/hosts_test.sh
