# The middle step of run-time compilation. Like spirv-link, it links LLVM so that no library does.

if(NOT TARGET spirv-link)
  message(STATUS "llvm-22-dev is missing, so nothing can be compiled at run time")
  return()
endif()

add_executable(lower-kernels unit.cpp)
set_target_properties(lower-kernels PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/compiler")
target_include_directories(lower-kernels SYSTEM PRIVATE "${GANTRY_LLVM_22_INCLUDE_DIR}")
target_link_libraries(lower-kernels PRIVATE gantry_compiler "${GANTRY_LLVM_22_LIBRARY}")
target_compile_definitions(lower-kernels PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
# Its time is spent inside LLVM's library, so optimising this would only slow the build.
target_compile_options(lower-kernels PRIVATE -O0 -g0)
add_dependencies(gantry-rtc lower-kernels)
