# The pass over the host's code runs inside the compiler, so there is a plugin for each version. It
# links nothing: the clang or flang that loads it has every symbol.
file(GLOB includes CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.cpp)
list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" text ${includes})

foreach(version IN LISTS GANTRY_CLANG_VERSIONS)
  if(NOT TARGET gantry_clang_plugin_${version})
    continue()
  endif()
  # One translation unit, since LLVM's headers take far longer to compile than the sources do.
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/llvm-${version}.cpp")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  set(target gantry_host_passes_${version})
  add_library(${target} MODULE "${unit}")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME host-passes
                        LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-${version}")
  target_include_directories(${target} SYSTEM PRIVATE "${GANTRY_CLANG_${version}_INCLUDE_DIR}")
  target_compile_options(${target} PRIVATE -O0 -g0 -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all "LINKER:--gc-sections")
  add_dependencies(gantry_clang_plugin_${version} ${target})
endforeach()
