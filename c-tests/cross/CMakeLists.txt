# A Windows project that uses cudrv. ROUTE says how it gets it: package or subdirectory.
cmake_minimum_required(VERSION 3.15)
project(outside C)

# Puts the DLLs that are built here beside the programs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(ROUTE STREQUAL "subdirectory")
  add_subdirectory(../.. cudrv)
else()
  find_package(cudrv 0.1 REQUIRED)
endif()

if(MSVC)
  add_compile_options(/W3 /WX)
endif()
foreach(suffix "" _static)
  add_executable(core${suffix} ../install/core.c)
  target_link_libraries(core${suffix} PRIVATE cudrv::cudrv${suffix})
  foreach(name legacy paths)
    add_executable(${name}${suffix} ${name}.c)
    target_link_libraries(${name}${suffix} PRIVATE cudrv::cutil${suffix})
  endforeach()
endforeach()
