# Only scripts/testing/fuzz.py links the fuzzer, in a build of its own. Every build compiles its targets.
add_library(fuzz_targets OBJECT fuzzer.cpp images.cpp records.cpp)
target_link_libraries(fuzz_targets PUBLIC gantry_compiler)

if(GANTRY_SANITIZE MATCHES "fuzzer-no-link")
  # Naming the sources spares compiling the rest of their libraries.
  add_executable(fuzzer
    "${PROJECT_SOURCE_DIR}/libomptarget/abi/decoders.cpp"
    "${PROJECT_SOURCE_DIR}/libomptarget/images/program.cpp"
    "${PROJECT_SOURCE_DIR}/plugins-nextgen/common/output/output_ring.cpp"
    "${PROJECT_SOURCE_DIR}/plugins-nextgen/common/output/printf_record.cpp")
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_compile_options(fuzz_targets PRIVATE -O0)
endif()
