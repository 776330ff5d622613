# What gantry-sim needs too, to check its options.
add_library(gantry_sim_hsa_platform STATIC platform.cpp)
target_link_libraries(gantry_sim_hsa_platform PUBLIC gantry_sim_common)

if(NOT GANTRY_HSA_INCLUDE_DIR)
  message(STATUS "The HSA simulator is left out: hsa/hsa_ext_amd.h was not found")
  return()
endif()

add_library(gantry_sim_hsa_isa STATIC
  isa/addressing.cpp
  isa/atomics.cpp
  isa/code.cpp
  isa/control.cpp
  isa/cross_lane.cpp
  isa/disassembler.cpp
  isa/gfx11_names.cpp
  isa/global_memory.cpp
  isa/grid.cpp
  isa/loads_and_stores.cpp
  isa/opcode.cpp
  isa/operand_parser.cpp
  isa/parser.cpp
  isa/scalar_arithmetic.cpp
  isa/vector_comparisons.cpp
  isa/vector_conversions.cpp
  isa/vector_float.cpp
  isa/vector_integer.cpp
  isa/vector_unit.cpp
  isa/wave.cpp)
gantry_precompile(gantry_sim_hsa_isa)
target_link_libraries(gantry_sim_hsa_isa PUBLIC gantry_sim_common)
# Each instruction must round exactly as often as the hardware's does. The other two flags let
# roots and roundings be vectorized.
target_compile_options(gantry_sim_hsa_isa PRIVATE -ffp-contract=off -fno-math-errno
                       -fno-trapping-math)

add_library(gantry_sim_hsa_aql OBJECT aql.cpp)
target_include_directories(gantry_sim_hsa_aql SYSTEM PUBLIC "${GANTRY_HSA_INCLUDE_DIR}")
target_link_libraries(gantry_sim_hsa_aql PUBLIC gantry_sim_hsa_isa gantry_sim_hsa_platform)

add_library(gantry_sim_hsa_runtime OBJECT
  api/agents.cpp
  api/call.cpp
  api/copies.cpp
  api/executables.cpp
  api/pools.cpp
  api/queues.cpp
  api/signals.cpp
  api/symbols.cpp
  api/system.cpp
  machine/access_history.cpp
  machine/address_space.cpp
  machine/agent.cpp
  machine/callbacks.cpp
  machine/code_object.cpp
  machine/copy_engine.cpp
  machine/dispatch.cpp
  machine/kernel_memory.cpp
  machine/machine.cpp
  machine/memory.cpp
  machine/order.cpp
  machine/packet.cpp
  machine/queue.cpp
  machine/signal.cpp
  machine/worker.cpp)
gantry_reuse_precompiled(gantry_sim_hsa_runtime gantry_support)
target_link_libraries(gantry_sim_hsa_runtime PUBLIC gantry_sim_hsa_aql)
# HSA passes the vendor's attributes and statuses in enumerations that do not list them.
if(GANTRY_SANITIZE)
  target_compile_options(gantry_sim_hsa_runtime PRIVATE -fno-sanitize=enum)
endif()

# Builds FOLDER/libhsa-runtime64.so.1, and the link libhsa-runtime64.so that LLVM's runtime opens.
function(gantry_add_hsa_library target rocr_version folder)
  add_library(${target} SHARED api/version.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1
                        LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/sim/${folder}")
  target_compile_definitions(${target} PRIVATE GANTRY_OLD_ROCR=$<STREQUAL:${rocr_version},5.2>)
  target_link_libraries(${target} PRIVATE gantry_sim_hsa_runtime gantry_sim_hsa_aql)
  gantry_seal_library(${target} "${CMAKE_CURRENT_SOURCE_DIR}/rocr-${rocr_version}.map")
endfunction()

gantry_add_hsa_library(gantry_sim_hsa 6.3 amdgpu)
gantry_add_hsa_library(gantry_sim_hsa_old 5.2 amdgpu/rocr-5.2)

add_subdirectory(kfd)
