find_path(GANTRY_CUDA_INCLUDE_DIR cuda.h
  HINTS ENV CUDA_PATH ENV CUDA_HOME
  PATHS /usr/local/cuda "${GANTRY_DEPS_DIR}/cuda-12"
        "${GANTRY_DEPS_DIR}/cuda-headers/nvidia/cuda_runtime"
  PATH_SUFFIXES include targets/x86_64-linux/include)
if(NOT GANTRY_CUDA_INCLUDE_DIR)
  message(STATUS "The CUDA plugin is left out: cuda.h was not found")
  return()
endif()

gantry_add_plugin(cuda
  context.cpp
  copy_marks.cpp
  device.cpp
  driver.cpp
  event.cpp
  host_memory.cpp
  memory.cpp
  module.cpp
  plugin.cpp
  queue.cpp
  stream_stall.cpp
  structors.cpp
  timestamps.cpp)
target_include_directories(gantry_plugin_cuda SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
