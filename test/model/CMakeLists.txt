gantry_add_gtest(mapping_model mapping_model_test.cpp)
target_link_libraries(mapping_model PRIVATE omptarget)
add_dependencies(mapping_model gantry_plugin_host gantry_plugin_wrapper)

add_test(NAME mapping-model COMMAND mapping_model)
set_tests_properties(mapping-model PROPERTIES ENVIRONMENT "GANTRY_PLUGINS=host")

# Late, staged and packed copies, with a threshold that some items reach.
add_test(NAME mapping-model-wrapped COMMAND mapping_model)
set_property(TEST mapping-model-wrapped PROPERTY ENVIRONMENT
  "GANTRY_PLUGINS=$<TARGET_FILE:gantry_plugin_wrapper>"
  "WRAPPER_PLUGIN=$<TARGET_FILE:gantry_plugin_host>"
  "WRAPPER_MODE=delay,staging"
  "LIBOMPTARGET_HOST_MAX_ASYNC_COPY_BYTES=48")
