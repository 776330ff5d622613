# What scripts/testing/intel_driver.py needs to run the plugin on Intel's own driver.
if(NOT TARGET gantry_plugin_level_zero)
  return()
endif()

add_library(intel_driver_loader MODULE loader.cpp)
target_include_directories(intel_driver_loader SYSTEM PRIVATE "${GANTRY_LEVEL_ZERO_INCLUDE_DIR}")
target_link_libraries(intel_driver_loader PRIVATE gantry_support)
target_compile_options(intel_driver_loader PRIVATE -O0)
set_target_properties(intel_driver_loader PROPERTIES OUTPUT_NAME ze_loader SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/intel-driver")

add_executable(load-module load_module.c)
target_link_libraries(load-module PRIVATE omptarget)
target_include_directories(load-module PRIVATE "${PROJECT_SOURCE_DIR}/include")
set_target_properties(load-module PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/bin")
