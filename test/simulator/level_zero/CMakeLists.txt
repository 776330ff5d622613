find_program(GANTRY_SPIRV_CLANG clang-22)
find_library(GANTRY_LEVEL_ZERO_LOADER ze_loader)
if(NOT TARGET gantry_sim_level_zero OR NOT GANTRY_SPIRV_CLANG OR NOT GANTRY_LEVEL_ZERO_LOADER)
  return()
endif()

set(modules "")
function(add_module name source)
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${source} VERBATIM
                     COMMAND "${GANTRY_SPIRV_CLANG}" --target=spirv64v1.3 -O1 -Wall -Werror -c ${ARGN}
                             "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${name}.spv)
  set(modules ${modules} ${name}.spv PARENT_SCOPE)
endfunction()

add_module(kernels kernels.cl -cl-std=CL2.0)
add_module(maths kernels.cl -cl-std=CL2.0 -DMATHS)
add_module(unknown_builtin kernels.cl -cl-std=CL2.0 -DUNKNOWN_BUILTIN)
add_module(unresolved kernels.cl -cl-std=CL2.0 -DUNRESOLVED)
add_module(function_pointers function_pointers.c -mllvm -spirv-ext=+SPV_INTEL_function_pointers)

gantry_add_gtest(level_zero_simulator_tests
  driver_test.cpp
  executor_test.cpp
  ranges_test.cpp
  rules_test.cpp
  session.cpp
  "${PROJECT_SOURCE_DIR}/simulators/level_zero/memory/ranges.cpp"
  ${modules})
target_compile_definitions(level_zero_simulator_tests PRIVATE
  MODULE_DIR="${CMAKE_CURRENT_BINARY_DIR}" MANUAL="${PROJECT_SOURCE_DIR}/docs/simulators.md")
target_link_libraries(level_zero_simulator_tests PRIVATE "${GANTRY_LEVEL_ZERO_LOADER}")
add_dependencies(level_zero_simulator_tests gantry-sim)

# add_level_zero_simulator_test(LOADER SEED)
function(add_level_zero_simulator_test loader seed)
  add_test(NAME simulator-level-zero-${loader}
           COMMAND gantry-sim level_zero --devices 2 --loader ${loader} --seed ${seed} --
                   $<TARGET_FILE:level_zero_simulator_tests> --gtest_brief=1)
  set_tests_properties(simulator-level-zero-${loader} PROPERTIES TIMEOUT 300)
endfunction()

add_level_zero_simulator_test(debian 0)
if(EXISTS "${GANTRY_DEPS_DIR}/level-zero/lib/libze_loader.so.1")
  add_level_zero_simulator_test(conda 7)
endif()
