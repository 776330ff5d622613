add_executable(gantry-cc main.cpp)
target_link_libraries(gantry-cc PRIVATE gantry_driver)

# What gantry-cc finds beside itself.
file(MAKE_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${GANTRY_PRIVATE_DIR}")
foreach(name gantry-c++ gantry-flang)
  file(CREATE_LINK gantry-cc "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)

set(amd_math "${GANTRY_DEPS_DIR}/rocm-device-libs/lib/amdgcn/bitcode")
file(CREATE_LINK "${amd_math}" "${GANTRY_PRIVATE_DIR}/amdgcn-bitcode" SYMBOLIC)

add_executable(gantry_write_files write_files.cpp)
target_link_libraries(gantry_write_files PRIVATE gantry_driver)
set_target_properties(gantry_write_files PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
list(TRANSFORM GANTRY_CLANG_VERSIONS REPLACE ".+" "${GANTRY_PRIVATE_DIR}/clang-\\0.cfg"
     OUTPUT_VARIABLE configurations)
add_custom_command(OUTPUT ${configurations}
  COMMAND gantry_write_files "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  DEPENDS gantry_write_files
  VERBATIM)

add_library(gantry_older_entries OBJECT older_entries.cpp)
target_link_libraries(gantry_older_entries PRIVATE gantry_support)
target_compile_options(gantry_older_entries PRIVATE -fPIC -g0 -fno-lto -fno-sanitize=all)
set(older_entries "${GANTRY_PRIVATE_DIR}/link/older_entries.o")
add_custom_command(OUTPUT "${older_entries}"
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:gantry_older_entries> "${older_entries}"
  DEPENDS gantry_older_entries $<TARGET_OBJECTS:gantry_older_entries>
  VERBATIM)

add_custom_target(gantry_compiler_files DEPENDS ${configurations} "${older_entries}")
add_dependencies(gantry-cc gantry_compiler_files)

foreach(version IN LISTS GANTRY_CLANG_VERSIONS)
  set(files "${GANTRY_PRIVATE_DIR}/clang-${version}")

  # Debian can install only one version's libomp-dev. These stand in for the other's.
  file(CONFIGURE OUTPUT "${files}/libomp.so" CONTENT "INPUT(libomp.so.5)\n")
  set(unpacked "${GANTRY_DEPS_DIR}/libomp-${version}-dev/usr/lib/llvm-${version}")
  file(GLOB headers CONFIGURE_DEPENDS "${unpacked}/lib/clang/${version}/include/*.h")
  if(NOT headers)
    file(GLOB headers "${GANTRY_OMPT_INCLUDE_DIR}/omp*.h")
  endif()
  foreach(header IN LISTS headers)
    file(READ "${header}" text)
    # 22's header is here only beside libomp 19, which aborts at its number for this memory space.
    string(REPLACE "omp_default_mem_space = 99" "omp_default_mem_space = 0" text "${text}")
    cmake_path(GET header FILENAME name)
    file(CONFIGURE OUTPUT "${files}/include/${name}" CONTENT "@text@" @ONLY)
  endforeach()
endforeach()
