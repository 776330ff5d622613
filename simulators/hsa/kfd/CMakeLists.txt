# The emulated driver under AMD's own runtime, which gantry-sim preloads.
find_path(GANTRY_DRM_INCLUDE_DIR amdgpu.h PATH_SUFFIXES libdrm)
if(NOT GANTRY_DRM_INCLUDE_DIR)
  message(STATUS "The emulated AMD driver is left out: libdrm/amdgpu.h was not found")
  return()
endif()

add_library(gantry_sim_kfd MODULE
  aql_queue.cpp
  code_cache.cpp
  dispatch.cpp
  driver.cpp
  events.cpp
  gpu.cpp
  libc.cpp
  libdrm.cpp
  memory.cpp
  queue.cpp
  scheduler.cpp
  sdma_queue.cpp
  topology.cpp)
set_target_properties(gantry_sim_kfd PROPERTIES OUTPUT_NAME gantry-sim-kfd
                      LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PRIVATE_DIR}/sim/amdgpu/kfd")
gantry_reuse_precompiled(gantry_sim_kfd gantry_support)
# Linux's header asks for drm/drm.h, which Debian has only under libdrm's name.
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/include")
file(CREATE_LINK "${GANTRY_DRM_INCLUDE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/include/drm" SYMBOLIC)
target_include_directories(gantry_sim_kfd SYSTEM PRIVATE "${GANTRY_DRM_INCLUDE_DIR}"
                           "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(gantry_sim_kfd PRIVATE gantry_sim_hsa_aql)
gantry_seal_library(gantry_sim_kfd "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
