# The link step for spirv64. Nothing that a user's program loads links LLVM; only this tool does.

find_path(GANTRY_LLVM_22_INCLUDE_DIR llvm/IR/Module.h PATHS /usr/lib/llvm-22/include NO_DEFAULT_PATH)
find_library(GANTRY_LLVM_22_LIBRARY LLVM-22 HINTS /usr/lib/llvm-22/lib)
if(NOT GANTRY_LLVM_22_INCLUDE_DIR OR NOT GANTRY_LLVM_22_LIBRARY)
  message(STATUS "llvm-22-dev is missing, so gantry-cc cannot build for spirv64")
  return()
endif()

add_executable(spirv-link main.cpp unit.cpp)
set_target_properties(spirv-link PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/clang-22/spirv64-intel")
target_include_directories(spirv-link SYSTEM PRIVATE "${GANTRY_LLVM_22_INCLUDE_DIR}")
target_link_libraries(spirv-link PRIVATE gantry_support "${GANTRY_LLVM_22_LIBRARY}")
target_compile_definitions(spirv-link PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
# A link's time is spent inside LLVM's library, so optimising this would only slow the build.
target_compile_options(spirv-link PRIVATE -O0 -g0)
