# test/plugin-wrapper.so stands in front of any plugin; options.h says how to steer it.
gantry_add_plugin(wrapper
  ledger.cpp
  options.cpp
  plugin.cpp
  queue.cpp
  work.cpp)
# Outside lib/gantry, so that it is never installed or found by accident.
set_target_properties(gantry_plugin_wrapper PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
