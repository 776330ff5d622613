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

# -Xarch_ matches a whole target, so each family is listed with every choice of features.
set(generic_targets "")
foreach(family 9 9-4 10-1 10-3 11 12)
  foreach(sramecc "" :sramecc+ :sramecc-)
    foreach(xnack "" :xnack+ :xnack-)
      string(APPEND generic_targets
             "-Xarch_gfx${family}-generic${sramecc}${xnack} -mcode-object-version=6\n")
    endforeach()
  endforeach()
endforeach()
configure_file(clang-22-amdgpu.cfg.in "${GANTRY_PRIVATE_DIR}/clang-22-amdgpu.cfg" @ONLY)

foreach(version 19 22)
  set(files "${GANTRY_PRIVATE_DIR}/clang-${version}")
  configure_file(clang-${version}.cfg "${files}.cfg" COPYONLY)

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
