find_path(GANTRY_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm
          PATH_SUFFIXES include)
if(NOT GANTRY_HSA_INCLUDE_DIR)
  message(STATUS "The AMDGPU plugin is left out: hsa/hsa_ext_amd.h was not found")
  return()
endif()

gantry_add_plugin(amdgpu
  copy_engines.cpp
  device.cpp
  dispatch.cpp
  event.cpp
  faults.cpp
  gpu.cpp
  hardware_queue.cpp
  hardware_queue_pool.cpp
  memory.cpp
  module.cpp
  occupancy.cpp
  platform.cpp
  plugin.cpp
  queue.cpp
  rocr.cpp
  signal_pool.cpp
  timeline.cpp
  transfer.cpp)
target_include_directories(gantry_plugin_amdgpu SYSTEM PRIVATE "${GANTRY_HSA_INCLUDE_DIR}")
