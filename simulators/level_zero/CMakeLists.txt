# What gantry-sim needs too, to check its options.
add_library(gantry_sim_level_zero_platform STATIC platform.cpp)
target_link_libraries(gantry_sim_level_zero_platform PUBLIC gantry_sim_common)

find_path(GANTRY_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_ddi.h)
find_program(GANTRY_LLVM_SPIRV llvm-spirv-19 HINTS "${GANTRY_DEPS_DIR}/llvm-spirv-19/bin")
if(NOT (GANTRY_LEVEL_ZERO_INCLUDE_DIR AND TARGET gantry_llvm AND GANTRY_LLVM_SPIRV
        AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64))
  message(STATUS "The Level Zero simulator is left out: it needs x86-64, libze-dev, llvm-22-dev and "
                 "conda-forge's llvm-spirv-19")
  return()
endif()

set(folder "${GANTRY_PRIVATE_DIR}/sim/level_zero")

add_executable(gantry_sim_level_zero_translator
  translator/builtins.cpp
  translator/collectives.cpp
  translator/description.cpp
  translator/guards.cpp
  translator/main.cpp
  translator/opencl.cpp)
set_target_properties(gantry_sim_level_zero_translator PROPERTIES OUTPUT_NAME translator
                      RUNTIME_OUTPUT_DIRECTORY "${folder}")
target_compile_definitions(gantry_sim_level_zero_translator PRIVATE
                           GANTRY_VERSION="${PROJECT_VERSION}")
# Its time is spent inside LLVM's library, whose objects the sanitizers would misread. Stripped,
# it is the same file in every checkout, so they all share cached translations.
target_compile_options(gantry_sim_level_zero_translator PRIVATE -O0 -fno-sanitize=all)
target_link_options(gantry_sim_level_zero_translator PRIVATE -s "LINKER:--build-id=none"
                    "LINKER:--gc-sections")
target_link_libraries(gantry_sim_level_zero_translator PRIVATE gantry_support gantry_llvm)

add_library(gantry_sim_level_zero MODULE
  api/appends.cpp
  api/call.cpp
  api/devices.cpp
  api/events.cpp
  api/kernels.cpp
  api/lists.cpp
  api/memory.cpp
  api/modules.cpp
  api/tables.cpp
  executor/collectives.cpp
  executor/fiber.cpp
  executor/global_view.cpp
  executor/imports.cpp
  executor/launch.cpp
  executor/maths.cpp
  executor/printf.cpp
  executor/work_group.cpp
  executor/work_item.cpp
  machine/engine.cpp
  machine/history.cpp
  machine/machine.cpp
  machine/scheduler.cpp
  memory/address_space.cpp
  memory/ranges.cpp
  program/binary.cpp
  program/program.cpp
  program/translation.cpp)
gantry_precompile(gantry_sim_level_zero)
set_target_properties(gantry_sim_level_zero PROPERTIES PREFIX "" OUTPUT_NAME driver
                      LIBRARY_OUTPUT_DIRECTORY "${folder}")
target_include_directories(gantry_sim_level_zero SYSTEM PRIVATE "${GANTRY_LEVEL_ZERO_INCLUDE_DIR}")
set_source_files_properties(program/translation.cpp PROPERTIES
                            COMPILE_DEFINITIONS GANTRY_LLVM_SPIRV="${GANTRY_LLVM_SPIRV}")
# Sanitizers cannot follow fibers, and neither can a shadow stack.
target_compile_options(gantry_sim_level_zero PRIVATE -fno-sanitize=all -fcf-protection=none)
target_link_libraries(gantry_sim_level_zero PRIVATE gantry_sim_level_zero_platform)
gantry_seal_library(gantry_sim_level_zero "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_dependencies(gantry_sim_level_zero gantry_sim_level_zero_translator)
