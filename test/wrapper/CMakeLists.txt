# test/plugin-wrapper.so stands in front of any plugin; options.h says how to steer it.
gantry_add_plugin(wrapper
  events.cpp
  ledger.cpp
  options.cpp
  plugin.cpp
  queue.cpp
  work.cpp)
target_link_libraries(gantry_plugin_wrapper PRIVATE gantry_sim_common)
# Outside lib/gantry, so that it is never installed or found by accident.
set_target_properties(gantry_plugin_wrapper PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")

gantry_add_gtest(wrapper_tests wrapper_test.cpp)
target_link_libraries(wrapper_tests PRIVATE conformance_fixture)
add_test(NAME wrapper COMMAND wrapper_tests $<TARGET_FILE:gantry_plugin_wrapper>
                              "${PROJECT_BINARY_DIR}/test/kernels/x86-64.so")
set_tests_properties(wrapper PROPERTIES ENVIRONMENT
  "WRAPPER_PLUGIN=$<TARGET_FILE:gantry_plugin_host>;WRAPPER_MODE=delay,staging,no-peer,twice")
