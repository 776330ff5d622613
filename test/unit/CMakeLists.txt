gantry_add_gtest(unit_tests
  elf_file_test.cpp
  settings_test.cpp)
add_test(NAME unit COMMAND unit_tests)
