# The AMDGPU plugin's own tests that need no simulator. Those that do are in test/lit/amdgpu.
if(NOT TARGET gantry_plugin_amdgpu)
  return()
endif()

gantry_add_gtest(amdgpu_tests
  ${PROJECT_SOURCE_DIR}/plugins-nextgen/amdgpu/occupancy.cpp
  argument_ring_test.cpp
  code_object_test.cpp
  occupancy_test.cpp
  target_id_test.cpp)
target_compile_definitions(amdgpu_tests PRIVATE KERNEL_DIR="${PROJECT_BINARY_DIR}/test/kernels")
add_dependencies(amdgpu_tests conformance_kernels)
add_test(NAME unit-amdgpu COMMAND amdgpu_tests --gtest_brief=1)

function(add_real_rocr_test name library include_dir)
  if(NOT EXISTS "${library}")
    message(STATUS "The test against ROCr (${name}) is left out: its library was not found")
    return()
  endif()
  set(target real_rocr_${name}_test)
  gantry_add_gtest(${target} real_rocr_test.cpp)
  target_include_directories(${target} SYSTEM PRIVATE "${include_dir}")
  target_compile_definitions(${target} PRIVATE ROCR_LIBRARY="${library}"
                             PLUGIN="$<TARGET_FILE:gantry_plugin_amdgpu>")
  add_test(NAME amdgpu-real-rocr-${name} COMMAND ${target})
  # A release may need the newer C++ library that lies beside it.
  cmake_path(GET library PARENT_PATH library_dir)
  set_tests_properties(amdgpu-real-rocr-${name} PROPERTIES
                       ENVIRONMENT "LD_LIBRARY_PATH=${library_dir}")
endfunction()

find_library(GANTRY_HSA_LIBRARY hsa-runtime64 HINTS "${GANTRY_HSA_INCLUDE_DIR}/../lib")
add_real_rocr_test(system "${GANTRY_HSA_LIBRARY}" "${GANTRY_HSA_INCLUDE_DIR}")
set(recent "${GANTRY_DEPS_DIR}/rocr-6.3")
# That prefix has other packages' headers too, which must not hide the system's.
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/recent")
file(CREATE_LINK "${recent}/include/hsa" "${CMAKE_CURRENT_BINARY_DIR}/recent/hsa" SYMBOLIC)
add_real_rocr_test(recent "${recent}/lib/libhsa-runtime64.so.1"
                   "${CMAKE_CURRENT_BINARY_DIR}/recent")
