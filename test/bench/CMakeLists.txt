# The scripts use the folder named build, and compile programs without sanitizers.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build" AND NOT GANTRY_SANITIZE)
  add_test(NAME bench COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/bench_test.py")
  add_test(NAME patterns COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/patterns_test.py")
  set_tests_properties(bench patterns PROPERTIES
    TIMEOUT 600
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts:${PROJECT_SOURCE_DIR}/test/lit")
endif()
