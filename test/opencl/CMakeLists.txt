# OPENCL_LAYERS=build/test/opencl-disguise.so makes a driver's CPU look like other devices.
add_library(opencl_disguise MODULE disguise.cpp)
set_target_properties(opencl_disguise PROPERTIES PREFIX "" OUTPUT_NAME opencl-disguise
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
target_include_directories(opencl_disguise SYSTEM PRIVATE "${GANTRY_OPENCL_INCLUDE_DIR}")
