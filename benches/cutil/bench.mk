$(call host_program,bench-cutil-files,benches/cutil/files.c,-Iinclude/cutil -lcudrv-cutil)
HOST_BENCHES += bench-cutil-files
