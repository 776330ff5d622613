if(NOT TARGET gantry_plugin_level_zero)
  return()
endif()

gantry_add_gtest(level_zero_tests
  program_test.cpp
  "${PROJECT_SOURCE_DIR}/plugins-nextgen/level_zero/program.cpp")
target_include_directories(level_zero_tests SYSTEM PRIVATE "${GANTRY_LEVEL_ZERO_INCLUDE_DIR}")
add_test(NAME level_zero-unit COMMAND level_zero_tests)
