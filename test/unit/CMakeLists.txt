gantry_add_gtest(unit_tests
  ${PROJECT_SOURCE_DIR}/libomptarget/abi/decoders.cpp
  ${PROJECT_SOURCE_DIR}/libomptarget/images/program.cpp
  ${PROJECT_SOURCE_DIR}/libomptarget/abi/strided.cpp
  allocator_test.cpp
  child_test.cpp
  compilation_test.cpp
  core_set_test.cpp
  elf_file_test.cpp
  fork_delay_test.cpp
  imports_test.cpp
  kernel_output_test.cpp
  launch_shape_test.cpp
  module_cache_test.cpp
  plugin_layout_test.cpp
  program_test.cpp
  rank_test.cpp
  settings_test.cpp
  spirv_program_test.cpp
  strided_test.cpp
  text_test.cpp)
target_link_libraries(unit_tests PRIVATE gantry_common gantry_compiler)
target_link_options(unit_tests PRIVATE "LINKER:--wrap=write")
add_test(NAME unit COMMAND unit_tests)

add_test(NAME settings-page COMMAND python3 "${PROJECT_SOURCE_DIR}/scripts/settings_page.py" --check
         --gantry-info $<TARGET_FILE:gantry-info>)
