add_executable(gantry-sim
  amdgpu.cpp
  level_zero.cpp
  main.cpp
  simulator.cpp
  vendor_runtime.cpp)
target_link_libraries(gantry-sim PRIVATE gantry_support gantry_sim_hsa_platform gantry_sim_level_zero_platform)
# Optimising CLI11 triples the build time, and it runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(level_zero.cpp vendor_runtime.cpp PROPERTIES
                            COMPILE_DEFINITIONS GANTRY_DEPS_DIR="${GANTRY_DEPS_DIR}")
foreach(simulator gantry_sim_hsa gantry_sim_hsa_old gantry_sim_kfd gantry_sim_level_zero)
  if(TARGET ${simulator})
    add_dependencies(gantry-sim ${simulator})
  endif()
endforeach()
