# libcudrv-cutil's own functions, which need neither libcudrv nor a driver.

$(call host_program,cutil-exports-files,tests/cutil_exports/files.c,-Iinclude/cutil -lcudrv-cutil)
$(call host_program,cutil-exports-process,tests/cutil_exports/process.c,-Iinclude/cutil -lcudrv-cutil)
NO_DRIVER_TESTS += cutil-exports-files cutil-exports-process
TEST_SCRIPTS += tests/cutil_exports/every_export.py
