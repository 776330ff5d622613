# A plugin works only in the clang whose headers it was built with, so there is one for each. It
# links nothing: the compiler that loads it has every symbol.
file(GLOB includes CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.cpp)
list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" text ${includes})

foreach(version IN LISTS GANTRY_CLANG_VERSIONS)
  find_path(GANTRY_CLANG_${version}_INCLUDE_DIR clang/Frontend/FrontendPluginRegistry.h
            PATHS /usr/lib/llvm-${version}/include NO_DEFAULT_PATH)
  set(headers "${GANTRY_CLANG_${version}_INCLUDE_DIR}")
  if(NOT EXISTS "${headers}/llvm/IR/Module.h")
    message(STATUS "The plugin for clang ${version} is left out: it needs libclang-${version}-dev "
                   "and llvm-${version}-dev")
    continue()
  endif()

  # One translation unit, since clang's headers take far longer to compile than the sources do.
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/clang-${version}.cpp")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${text}")
  set(target gantry_clang_plugin_${version})
  add_library(${target} MODULE "${unit}")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME plugin
                        LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-${version}")
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  # Clang has no sanitizer's runtime.
  target_compile_options(${target} PRIVATE -O0 -g0 -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all "LINKER:--gc-sections")
endforeach()
