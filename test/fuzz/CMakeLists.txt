# Only scripts/fuzz.py links the fuzzer, in a build of its own. Every build compiles its targets.
if(NOT TARGET gantry_plugin_amdgpu OR NOT TARGET gantry_plugin_level_zero)
  return()
endif()

add_library(fuzz_targets OBJECT fuzzer.cpp images.cpp records.cpp)
target_include_directories(fuzz_targets SYSTEM PUBLIC "${GANTRY_LEVEL_ZERO_INCLUDE_DIR}")
target_link_libraries(fuzz_targets PUBLIC gantry_compiler)

if(GANTRY_SANITIZE MATCHES "fuzzer-no-link")
  # Naming the sources spares compiling the rest of their libraries.
  add_executable(fuzzer
    "${PROJECT_SOURCE_DIR}/libomptarget/images/program.cpp"
    "${PROJECT_SOURCE_DIR}/plugins-nextgen/common/output/output_ring.cpp"
    "${PROJECT_SOURCE_DIR}/plugins-nextgen/common/output/printf_record.cpp"
    "${PROJECT_SOURCE_DIR}/plugins-nextgen/level_zero/program.cpp")
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(fuzz_targets PRIVATE -O0)
endif()
