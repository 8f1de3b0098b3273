# libcudrv-cutil's own functions, which need neither libcudrv nor a driver.

$(call host_program,cutil-exports-files,c-tests/cutil/exports/files.c,-Iinclude/cutil -lcudrv-cutil)
$(call host_program,cutil-exports-process,c-tests/cutil/exports/process.c,-Iinclude/cutil -lcudrv-cutil)
NO_DRIVER_TESTS += cutil-exports-files cutil-exports-process
TEST_SCRIPTS += c-tests/cutil/exports/every_export.py
