# The libraries for Linux. scripts/link-libraries makes them, as it does for make.

set(tree "${PROJECT_BINARY_DIR}/tree")
set(stubs "${tree}/stubs")
file(MAKE_DIRECTORY "${tree}/bin" "${tree}/obj" "${stubs}")

if(CUDRV_INSTALL)
  set(packages --workspace --features command --lib --bin cudrv)
  set(run_library yes)
else()
  set(packages --package cudrv-archive)
  set(run_library no)
endif()
_cudrv_cargo("${tree}/obj/archive.a" libcudrv_archive.a build ${packages})

set(cuda_h "")
if(cuda_include)
  set(cuda_h "${cuda_include}/cuda.h")
endif()
set(objects cudrv.o cudrv.hidden.o cudrv-cutil.o cudrv-cutil.hidden.o)
list(TRANSFORM objects PREPEND "${tree}/obj/")
add_custom_command(OUTPUT ${objects}
  COMMAND "${CMAKE_COMMAND}" -E env "CC=${cc}" "AR=${CMAKE_AR}" "LDFLAGS=${CMAKE_SHARED_LINKER_FLAGS}"
    VERSION=${PROJECT_VERSION} ABI_VERSION=${abi_version} PROFILE=${CUDRV_PROFILE} RUN_LIBRARY=${run_library}
    scripts/link-libraries "${tree}" "${tree}/obj/archive.a" ${cuda_h}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  DEPENDS "${tree}/obj/archive.a" ${cuda_h} scripts/link-libraries scripts/link-run-library scripts/seal-object
    scripts/stub-source
  VERBATIM)
# Or each library would run that rule at once.
add_custom_target(cudrv-objects DEPENDS ${objects})

# A project can export only targets that CMake links itself, so it links the same objects with the same options.
foreach(name cudrv cudrv-cutil)
  add_library(${name} SHARED "${tree}/obj/${name}.o")
  add_library(${name}_static STATIC "${tree}/obj/${name}.hidden.o")
  set_target_properties(${name} ${name}_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME ${name})
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version} SKIP_BUILD_RPATH TRUE)
  target_link_libraries(${name} PRIVATE "-Wl,@\"${tree}/obj/${name}.link\"")
  add_dependencies(${name} cudrv-objects)
  add_dependencies(${name}_static cudrv-objects)
endforeach()

if(NOT CUDRV_INSTALL)
  return()
endif()

_cudrv_cargo("${tree}/bin/cudrv" cudrv build ${packages})
add_custom_target(cudrv-command ALL DEPENDS "${tree}/bin/cudrv")
add_dependencies(cudrv-command cudrv-objects)

string(REGEX REPLACE "/include$" "" cuda_lib "${cuda_include}")
string(REGEX REPLACE "/targets/[^/]+$" "" cuda_root "${cuda_lib}")
if(EXISTS "${cuda_lib}/lib64")
  string(APPEND cuda_lib /lib64)
elseif(cuda_lib)
  string(APPEND cuda_lib /lib)
endif()
configure_file(scripts/cmake/install-linux.cmake.in install-linux.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/install-linux.cmake")
