# It works only in the flang whose headers it was built with. It links nothing: that flang has every
# symbol.
set(version ${GANTRY_LLVM_VERSION})
find_path(GANTRY_FLANG_INCLUDE_DIR flang/Frontend/FrontendPluginRegistry.h
          PATHS /usr/lib/llvm-${version}/include NO_DEFAULT_PATH)
if(NOT EXISTS "${GANTRY_FLANG_INCLUDE_DIR}/mlir/IR/Builders.h")
  message(STATUS "The plugin for flang is left out: it needs libflang-${version}-dev and "
                 "libmlir-${version}-dev")
  return()
endif()

# Few translation units, since the headers of MLIR and flang take far longer to compile than the
# sources do. Further arguments are patterns of those.
function(gantry_add_flang_unit name)
  file(GLOB includes CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${ARGN})
  list(TRANSFORM includes REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp" CONTENT "${text}")
  target_sources(gantry_flang_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
endfunction()

add_library(gantry_flang_plugin MODULE)
gantry_add_flang_unit(actions actions/*.cpp)
gantry_add_flang_unit(lowering device/*.cpp host/*.cpp ir/*.cpp)
# The headers of flang's semantic checks are not valid C++20.
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/actions.cpp" PROPERTIES
                            COMPILE_OPTIONS -std=c++17)
set_target_properties(gantry_flang_plugin PROPERTIES PREFIX "" OUTPUT_NAME flang-plugin
                      LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-${version}"
                      # MLIR knows a kind of operation by the address of a variable.
                      CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF)
target_include_directories(gantry_flang_plugin SYSTEM PRIVATE "${GANTRY_FLANG_INCLUDE_DIR}")
target_compile_definitions(gantry_flang_plugin PRIVATE FLANG_LITTLE_ENDIAN=1 NDEBUG)
target_compile_options(gantry_flang_plugin PRIVATE -O0 -g0 -fno-sanitize=all)
target_link_options(gantry_flang_plugin PRIVATE -fno-sanitize=all)
