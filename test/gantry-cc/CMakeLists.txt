gantry_add_gtest(gantry_cc_tests command_test.cpp)
target_link_libraries(gantry_cc_tests PRIVATE gantry_cc_core)
add_test(NAME gantry-cc COMMAND gantry_cc_tests)
