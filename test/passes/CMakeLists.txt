if(TARGET gantry-link)
  add_test(NAME passes COMMAND lit-${GANTRY_LLVM_VERSION} -v "${CMAKE_CURRENT_SOURCE_DIR}"
           "-Dbuild=${PROJECT_BINARY_DIR}")
endif()
