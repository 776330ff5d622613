add_executable(gantry-hipcc main.cpp)
target_link_libraries(gantry-hipcc PRIVATE gantry_driver)
add_dependencies(gantry-hipcc gantry-cc gantry_kernel_language)

# A folder for PATH, for Makefiles that name another compiler.
file(MAKE_DIRECTORY "${GANTRY_PRIVATE_DIR}/hip/bin")
foreach(name hipcc cuspvc)
  file(CREATE_LINK ../../../../bin/gantry-hipcc "${GANTRY_PRIVATE_DIR}/hip/bin/${name}" SYMBOLIC)
endforeach()
