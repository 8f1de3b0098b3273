# The libraries for Linux, built as scripts/make/libraries.mk builds them.

set(objects "${PROJECT_BINARY_DIR}/obj")
set(stubs "${PROJECT_BINARY_DIR}/stubs")
file(MAKE_DIRECTORY "${objects}" "${stubs}")
set(with_cc "${CMAKE_COMMAND}" -E env "CC=${cc}")

add_library(cudrv-cutil-c OBJECT EXCLUDE_FROM_ALL ${cutil_c_sources})
target_include_directories(cudrv-cutil-c PRIVATE include include/cutil)
target_compile_options(cudrv-cutil-c PRIVATE -std=c99 -fPIC -fvisibility=default -fno-lto)

# The link-only libcuda.
set(cuda_h "")
if(cuda_include)
  set(cuda_h "${cuda_include}/cuda.h")
endif()
add_custom_command(OUTPUT "${objects}/stub.c"
  COMMAND ${with_cc} "${PROJECT_SOURCE_DIR}/scripts/stub-source" "${PROJECT_SOURCE_DIR}/src/raw/snapshot/symbols.txt"
    ${cuda_h} > "${objects}/stub.c"
  DEPENDS scripts/stub-source src/raw/snapshot/symbols.txt ${cuda_h}
  VERBATIM)
add_library(cudrv-stub MODULE EXCLUDE_FROM_ALL "${objects}/stub.c")
target_compile_options(cudrv-stub PRIVATE -w -O0 -fvisibility=default -fno-sanitize=all)
target_link_options(cudrv-stub PRIVATE -s LINKER:-soname,libcuda.so.1)
add_custom_command(TARGET cudrv-stub POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:cudrv-stub> "${stubs}/libcuda.so" VERBATIM)

# Adds the shared and the static library `name`. What follows `c_objects` is for scripts/seal-object.
function(_cudrv_add_libraries name feature c_objects)
  set(stem "${objects}/${name}")
  if(CUDRV_PROFILE STREQUAL "release")
    list(APPEND ARGN --strip-debug)
  endif()
  _cudrv_cargo("${stem}.a" libcudrv_sys.a rustc --lib --crate-type staticlib --features ${feature})
  add_custom_command(OUTPUT "${stem}.o" "${stem}.hidden.o" "${stem}.map"
    COMMAND ${with_cc} "${PROJECT_SOURCE_DIR}/scripts/seal-object" ${ARGN} "${stem}.o" "${stem}.a" "${c_objects}"
    DEPENDS "${stem}.a" "${c_objects}" scripts/seal-object
    COMMAND_EXPAND_LISTS VERBATIM)
  # Or both libraries would run that rule at once.
  add_custom_target(${name}-objects DEPENDS "${stem}.o")

  add_library(${name} SHARED "${stem}.o")
  add_library(${name}_static STATIC "${stem}.hidden.o")
  set_target_properties(${name} ${name}_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME ${name})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version} SKIP_BUILD_RPATH TRUE)
  target_link_options(${name} PRIVATE "LINKER:--version-script=${stem}.map"
    LINKER:--gc-sections,--as-needed,-Bsymbolic-functions LINKER:-z,nodelete,-z,relro,-z,now,-z,noexecstack)
  target_link_libraries(${name} PRIVATE pthread dl m)
  add_dependencies(${name} ${name}-objects cudrv-stub)
  add_dependencies(${name}_static ${name}-objects cudrv-stub)
endfunction()

_cudrv_add_libraries(cudrv capi "")
_cudrv_add_libraries(cudrv-cutil cutil $<TARGET_OBJECTS:cudrv-cutil-c> --weak --hide ^cudrv_)
add_dependencies(cudrv-cutil-objects cudrv-cutil-c)

if(NOT CUDRV_INSTALL)
  return()
endif()

# packaging/install takes a tree that is laid out as make's.
set(tree "${PROJECT_BINARY_DIR}/tree")
file(MAKE_DIRECTORY "${tree}/bin" "${tree}/lib/cudrv/run" "${tree}/stubs")
_cudrv_cargo("${tree}/bin/cudrv" cudrv build --bin cudrv --features cli)
set(run_library "${tree}/lib/cudrv/run/libcudrv-run.so.${PROJECT_VERSION}")
_cudrv_cargo("${objects}/run.a" libcudrv_sys.a rustc --lib --crate-type staticlib --features run)
add_custom_command(OUTPUT "${run_library}"
  COMMAND ${with_cc} "${PROJECT_SOURCE_DIR}/scripts/link-run-library" "${run_library}" "${objects}/run.a" -s
  DEPENDS "${objects}/run.a" scripts/link-run-library
  VERBATIM)
add_custom_target(cudrv-tree ALL
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:cudrv> $<TARGET_FILE:cudrv_static>
    $<TARGET_FILE:cudrv-cutil> $<TARGET_FILE:cudrv-cutil_static> "${tree}/lib"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${stubs}/libcuda.so" "${tree}/stubs"
  COMMAND "${CMAKE_COMMAND}" -E remove "${tree}/lib/libcutil.a"
  COMMAND "${CMAKE_AR}" rcsD "${tree}/lib/libcutil.a" "${objects}/cudrv.hidden.o" "${objects}/cudrv-cutil.o"
  DEPENDS "${tree}/bin/cudrv" "${run_library}" ${libraries}
  VERBATIM)

string(REGEX REPLACE "/include$" "" cuda_lib "${cuda_include}")
string(REGEX REPLACE "/targets/[^/]+$" "" cuda_root "${cuda_lib}")
if(EXISTS "${cuda_lib}/lib64")
  string(APPEND cuda_lib /lib64)
elseif(cuda_lib)
  string(APPEND cuda_lib /lib)
endif()
configure_file(scripts/cmake/install-linux.cmake.in install-linux.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/install-linux.cmake")
