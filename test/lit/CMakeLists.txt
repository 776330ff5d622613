# lit reads lit.cfg.py from the source tree; only the witness needs building.
add_library(witness MODULE harness/witness.c)
set_target_properties(witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
target_link_libraries(witness PRIVATE ${CMAKE_DL_LIBS})
