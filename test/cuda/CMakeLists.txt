# The CUDA plugin's tests that need no card. Those that run kernels are in test/lit/cuda.
if(NOT TARGET gantry_plugin_cuda)
  return()
endif()

gantry_add_gtest(cuda_tests openmp_test.cpp table_test.cpp)
target_include_directories(cuda_tests SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
target_compile_definitions(cuda_tests PRIVATE CUDA_HEADER="${GANTRY_CUDA_INCLUDE_DIR}/cuda.h"
                           IMAGE="${PROJECT_BINARY_DIR}/test/kernels/sm_90.ptx"
                           PLUGIN="$<TARGET_FILE:gantry_plugin_cuda>")
add_dependencies(cuda_tests conformance_kernels gantry_plugin_cuda)

# The oldest driver that the plugin takes, and a recent one.
foreach(version IN ITEMS 11000 13000)
  set(target cuda_stand_in_${version})
  add_library(${target} SHARED stand_in.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${version}")
  target_include_directories(${target} SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE DRIVER_VERSION=${version})
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(cuda_tests ${target})
  add_test(NAME cuda-driver-${version} COMMAND cuda_tests --gtest_brief=1)
  set_property(TEST cuda-driver-${version} PROPERTY ENVIRONMENT
               "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:${target}>" GANTRY_PLUGINS=cuda)
endforeach()
target_link_libraries(cuda_tests PRIVATE omptarget cuda_stand_in_13000)
