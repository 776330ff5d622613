if(TARGET gantry-link)
  find_program(GANTRY_LIT lit-${GANTRY_LLVM_VERSION} REQUIRED)
  add_test(NAME passes COMMAND "${GANTRY_LIT}" -v "${CMAKE_CURRENT_SOURCE_DIR}"
           "-Dbuild=${PROJECT_BINARY_DIR}")
endif()
