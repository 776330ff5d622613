find_path(GANTRY_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(NOT GANTRY_LEVEL_ZERO_INCLUDE_DIR)
  message(STATUS "The Level Zero plugin is left out: level_zero/ze_api.h was not found")
  return()
endif()

gantry_add_plugin(level_zero
  device.cpp
  events.cpp
  gpu.cpp
  loader.cpp
  memory.cpp
  module.cpp
  options.cpp
  plugin.cpp
  queue.cpp
  timestamps.cpp
  work.cpp)
target_include_directories(gantry_plugin_level_zero SYSTEM PRIVATE
                           "${GANTRY_LEVEL_ZERO_INCLUDE_DIR}")
