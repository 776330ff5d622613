add_compile_definitions(GANTRY_VERSION="${PROJECT_VERSION}")

add_subdirectory(gantry-cc)
add_subdirectory(gantry-info)
add_subdirectory(gantry-rtc)
add_subdirectory(gantry-run)
if(GANTRY_BUILD_SIMULATORS)
  add_subdirectory(gantry-sim)
endif()
add_subdirectory(nvptx-link)

# These link LLVM, so that nothing in a user's process does.
if(TARGET gantry_llvm)
  add_subdirectory(lower-kernels)
  add_subdirectory(mend-fortran)
  add_subdirectory(spirv-link)
else()
  message(STATUS "Fortran for GPUs, spirv64 and run-time compilation are left out: llvm-22-dev "
                 "was not found")
endif()
