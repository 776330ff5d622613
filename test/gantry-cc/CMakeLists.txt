gantry_add_gtest(gantry_cc_tests command_test.cpp fortran_jobs_test.cpp link_test.cpp
                 host_link_test.cpp linker_wrapper_test.cpp register_limits_test.cpp
                 spill_report_test.cpp)
target_link_libraries(gantry_cc_tests PRIVATE gantry_driver)
add_test(NAME gantry-cc COMMAND gantry_cc_tests)
