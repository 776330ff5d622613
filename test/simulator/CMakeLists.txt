find_program(GANTRY_KERNEL_CLANG NAMES clang-19 clang-22 REQUIRED)
find_program(GANTRY_NEWEST_CLANG NAMES clang-22 clang-19 REQUIRED)

function(compile_expressions output compiler source)
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" expressions.h VERBATIM
                     COMMAND "${compiler}" -Wall -Werror -ffp-contract=off ${ARGN}
                             "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${output}")
endfunction()

# Between them, these have every chip, both wave sizes, both compilers and both code object versions.
set(amdgpu --target=amdgcn-amd-amdhsa -nogpulib -ffreestanding)
compile_expressions(gfx90a-O2.hsaco "${GANTRY_KERNEL_CLANG}" kernels.c ${amdgpu} -mcpu=gfx90a -O2)
compile_expressions(gfx90a-O0.hsaco "${GANTRY_NEWEST_CLANG}" kernels.c ${amdgpu} -mcpu=gfx90a -O0)
compile_expressions(gfx942-O2.hsaco "${GANTRY_NEWEST_CLANG}" kernels.c ${amdgpu} -mcpu=gfx942 -O2)
compile_expressions(gfx942-O0.hsaco "${GANTRY_KERNEL_CLANG}" kernels.c ${amdgpu} -mcpu=gfx942 -O0)
set(gfx1100 kernels.c ${amdgpu} -mcpu=gfx1100)
compile_expressions(gfx1100-O2.hsaco "${GANTRY_NEWEST_CLANG}" ${gfx1100} -O2)
# With half registers, unoptimised code from LLVM 22 gets __builtin_bswap64 wrong.
compile_expressions(gfx1100-O0.hsaco "${GANTRY_NEWEST_CLANG}" ${gfx1100} -O0
                    -Xclang -target-feature -Xclang -real-true16)
compile_expressions(gfx1100-wave64.hsaco "${GANTRY_KERNEL_CLANG}" ${gfx1100} -O2 -mwavefrontsize64)
compile_expressions(expressions_on_host.o "${GANTRY_KERNEL_CLANG}" expressions_on_host.c -c -fPIC)

gantry_add_gtest(hsa_simulator_tests
  rules_test.cpp
  runtime_test.cpp
  session.cpp
  expressions_on_host.o
  gfx90a-O0.hsaco gfx90a-O2.hsaco gfx942-O0.hsaco gfx942-O2.hsaco
  gfx1100-O0.hsaco gfx1100-O2.hsaco gfx1100-wave64.hsaco)
target_include_directories(hsa_simulator_tests SYSTEM PRIVATE "${GANTRY_HSA_INCLUDE_DIR}")
target_compile_definitions(hsa_simulator_tests PRIVATE KERNEL_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                           MANUAL="${PROJECT_SOURCE_DIR}/docs/simulators.md")
target_link_libraries(hsa_simulator_tests PRIVATE gantry_sim_hsa)
add_dependencies(hsa_simulator_tests gantry-sim)

# add_hsa_simulator_test(NAME FILTER OPTION...)
function(add_hsa_simulator_test name filter)
  add_test(NAME simulator-${name}
           COMMAND gantry-sim amdgpu --devices 2 ${ARGN} -- $<TARGET_FILE:hsa_simulator_tests>
                   --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(simulator-${name} PROPERTIES TIMEOUT 300)
endfunction()

add_hsa_simulator_test(runtime "Runtime*")
# A rule is caught whatever the seed.
add_hsa_simulator_test(rules "*Rule*")
add_hsa_simulator_test(rules-other-seed "*Rule*" --seed 7)
add_hsa_simulator_test(old-rocr "*UnlessOld" --old-rocr)

gantry_add_gtest(hsa_instruction_tests instruction_test.cpp)
target_link_libraries(hsa_instruction_tests PRIVATE gantry_sim_hsa_isa)
add_test(NAME simulator-instructions COMMAND hsa_instruction_tests --gtest_brief=1)

add_test(NAME simulator-command-line
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/command_line_test.sh" $<TARGET_FILE:gantry-sim>)

add_subdirectory(level_zero)
