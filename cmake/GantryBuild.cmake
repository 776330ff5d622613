# Compiler flags, output folders, and the kinds of target that the tree is made of.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
# A project that fetches Gantry, and names no build type, still wants a fast runtime.
add_compile_options($<$<CONFIG:>:-O2>)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# Plugins, simulators and device runtimes: found relative to the library or tool that needs them.
set(GANTRY_PRIVATE_DIR "${PROJECT_BINARY_DIR}/lib/gantry")

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections
                    -fdata-sections)
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Werror)
endif()
if(GANTRY_SANITIZE)
  add_compile_options(-fsanitize=${GANTRY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GANTRY_SANITIZE})
endif()
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")

include(GantryPrecompiled)
find_package(Threads REQUIRED)

include(GantryCompilers)
set(llvm_prefix /usr/lib/llvm-${GANTRY_LLVM_VERSION})
find_path(GANTRY_LLVM_INCLUDE_DIR llvm/IR/Module.h PATHS ${llvm_prefix}/include NO_DEFAULT_PATH)
find_library(GANTRY_LLVM_LIBRARY LLVM-${GANTRY_LLVM_VERSION} HINTS ${llvm_prefix}/lib)
if(GANTRY_LLVM_INCLUDE_DIR AND GANTRY_LLVM_LIBRARY)
  add_library(gantry_llvm INTERFACE)
  target_include_directories(gantry_llvm SYSTEM INTERFACE "${GANTRY_LLVM_INCLUDE_DIR}")
  target_link_libraries(gantry_llvm INTERFACE "${GANTRY_LLVM_LIBRARY}")
endif()

# Makes a shared object fit to live in someone else's process: it exports only what the version
# script lists, carries its own C++ library, and stays mapped until the process ends.
function(gantry_seal_library target version_script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${version_script}"
                      "LINKER:--gc-sections" "LINKER:--exclude-libs,ALL" "LINKER:-z,nodelete")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${version_script}")
  if(NOT GANTRY_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc "LINKER:--no-undefined")
  endif()
endfunction()

# gantry_add_plugin(NAME SOURCE...) builds lib/gantry/plugin-NAME.so, as target gantry_plugin_NAME.
function(gantry_add_plugin name)
  add_library(gantry_plugin_${name} MODULE ${ARGN})
  set_target_properties(gantry_plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME "plugin-${name}"
                        LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}")
  set_property(GLOBAL APPEND PROPERTY GANTRY_PLUGINS gantry_plugin_${name})
  target_link_libraries(gantry_plugin_${name} PRIVATE gantry_support)
  gantry_reuse_precompiled(gantry_plugin_${name} gantry_support)
  gantry_seal_library(gantry_plugin_${name} "${PROJECT_SOURCE_DIR}/cmake/plugin.map")
endfunction()

# gantry_add_gtest(NAME SOURCE...) builds test/bin/NAME. The caller registers it with add_test.
function(gantry_add_gtest name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/bin")
  # Optimising GoogleTest's macros triples the build time and buys nothing.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE gantry_support GTest::gmock GTest::gtest_main)
  get_property(first GLOBAL PROPERTY GANTRY_FIRST_GTEST)
  if(first)
    gantry_reuse_precompiled(${name} ${first})
  else()
    gantry_precompile(${name} <gmock/gmock.h> <gtest/gtest.h>)
    set_property(GLOBAL PROPERTY GANTRY_FIRST_GTEST ${name})
  endif()
endfunction()
