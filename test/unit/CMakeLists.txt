gantry_add_gtest(unit_tests
  elf_file_test.cpp
  module_cache_test.cpp
  settings_test.cpp)
target_link_libraries(unit_tests PRIVATE gantry_common)
target_link_options(unit_tests PRIVATE "LINKER:--wrap=write")
add_test(NAME unit COMMAND unit_tests)
