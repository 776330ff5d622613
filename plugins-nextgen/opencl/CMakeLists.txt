find_path(GANTRY_OPENCL_INCLUDE_DIR CL/cl_ext.h)
if(NOT GANTRY_OPENCL_INCLUDE_DIR)
  message(STATUS "The OpenCL plugin is left out: CL/cl_ext.h was not found")
  return()
endif()

gantry_add_plugin(opencl
  allocations.cpp
  clock.cpp
  copies.cpp
  delayed_frees.cpp
  device.cpp
  event.cpp
  hardware.cpp
  kernel.cpp
  loader.cpp
  memory.cpp
  module.cpp
  plugin.cpp
  process.cpp
  queue.cpp
  rewriting.cpp
  waiting_thread.cpp
  workarounds.cpp)
target_include_directories(gantry_plugin_opencl SYSTEM PRIVATE "${GANTRY_OPENCL_INCLUDE_DIR}")
