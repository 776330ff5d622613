add_executable(gantry-sim
  amdgpu.cpp
  level_zero.cpp
  main.cpp
  simulator.cpp)
target_compile_definitions(gantry-sim PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(gantry-sim PRIVATE gantry_sim_hsa_platform gantry_sim_level_zero_platform)
# Optimising CLI11 triples the build time, and it runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(gantry-sim gantry_sim_hsa gantry_sim_hsa_old)
set_source_files_properties(level_zero.cpp PROPERTIES
                            COMPILE_DEFINITIONS GANTRY_DEPS_DIR="${GANTRY_DEPS_DIR}")
if(TARGET gantry_sim_level_zero)
  add_dependencies(gantry-sim gantry_sim_level_zero)
endif()
