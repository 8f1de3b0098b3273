# The C libraries, the link-only libcuda and the cudrv command.

RUST_SOURCES := Cargo.toml Cargo.lock build.rs wrapper.h $(shell find src build -type f)
HEADERS := $(shell find $(wildcard include) /dev/null -type f)
# The snapshot, not the installed cuda.h, so that one binary knows the newest names.
CARGO_FLAGS := --locked --profile $(PROFILE) --no-default-features
SEAL := scripts/seal-object $(if $(filter release,$(PROFILE)),--strip-debug)
SYSTEM_LIBS := -lpthread -ldl -lm

LIBCUDRV := $(LIB)/libcudrv.so
LIBCUTIL := $(LIB)/libcudrv-cutil.so
STUB := $(OUT)/stubs/libcuda.so
COMMAND := $(BIN)/cudrv
LIBRARIES := $(LIBCUDRV) $(LIBCUTIL) $(LIB)/libcudrv.a $(LIB)/libcudrv-cutil.a $(LIB)/libcutil.a $(STUB)

# Cargo gives all the archives one name, so the lock covers the copy too.
$(OBJ)/capi.a $(OBJ)/cutil.a $(OBJ)/run.a: $(OBJ)/%.a: $(RUST_SOURCES)
	$(BEGIN)
	$(Q)flock $(OBJ) sh -c '$(CARGO) rustc --lib --crate-type staticlib $(CARGO_FLAGS) --features $* \
	    && cp $(CARGO_OUT)/libcudrv_sys.a $@'

$(OBJ)/log.o: src/cutil/exports/log.c $(HEADERS)
	$(BEGIN)
	$(Q)$(CC) -std=c99 $(WARNINGS) -Iinclude -Iinclude/cutil $(CPPFLAGS) $(CFLAGS) -fPIC -c -o $@ $<

# Each also writes a .hidden.o, for the static libraries.
$(OBJ)/cudrv.o: $(OBJ)/capi.a scripts/seal-object
	$(Q)$(SEAL) $@ $(filter %.a %.o,$^)

$(OBJ)/cudrv-cutil.o: $(OBJ)/cutil.a $(OBJ)/log.o scripts/seal-object
	$(Q)$(SEAL) --weak --hide '^cudrv_' $@ $(filter %.a %.o,$^)

# libcutil.a is behind the old link names. It holds both libraries: the old Makefiles name
# no other, and give the program no run-time path. Its cutil symbols are visible, as the SDK's were.
$(LIB)/libcutil.a: $(OBJ)/cudrv.o $(OBJ)/cudrv-cutil.o
	$(BEGIN)
	$(Q)rm -f $@ && $(AR) rcsD $@ $(OBJ)/cudrv.hidden.o $(OBJ)/cudrv-cutil.o

$(LIB)/libcudrv.a $(LIB)/libcudrv-cutil.a: $(LIB)/lib%.a: $(OBJ)/%.o
	$(BEGIN)
	$(Q)rm -f $@ && $(AR) rcsD $@ $(<:.o=.hidden.o)

# nodelete: a thread's last error is freed by code in the library, after any dlclose.
$(LIBCUDRV) $(LIBCUTIL): $(LIB)/lib%.so: $(OBJ)/%.o
	$(BEGIN)
	$(Q)$(CC) -shared $(LDFLAGS) -o $@.$(VERSION) $< -Wl,-soname,$(@F).$(ABI_VERSION) \
	    -Wl,--version-script=$(<:.o=.map),--gc-sections,--as-needed,-Bsymbolic-functions \
	    -Wl,-z,nodelete,-z,defs,-z,relro,-z,now,-z,noexecstack $(SYSTEM_LIBS)
	$(Q)ln -sf $(@F).$(VERSION) $@.$(ABI_VERSION) && ln -sf $(@F).$(ABI_VERSION) $@

$(STUB): src/raw/snapshot/symbols.txt scripts/stub-source $(TOOLKIT)
	$(BEGIN)
	$(Q)scripts/stub-source $< $(CUDA_INCLUDE)/cuda.h >$(@:.so=.c)
	$(Q)$(CC) -shared -fPIC -nostdlib -s $(LDFLAGS) -Wl,-soname,libcuda.so.1 -o $@ $(@:.so=.c)

$(COMMAND): $(RUST_SOURCES)
	$(BEGIN)
	$(Q)$(CARGO) build --bin cudrv $(CARGO_FLAGS) --features cli
	$(Q)cp $(CARGO_OUT)/cudrv $@
