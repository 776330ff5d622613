add_library(gantry_sim_common STATIC
  call_sites.cpp
  counter.cpp
  options.cpp
  report.cpp
  virtual_memory.cpp)
gantry_reuse_precompiled(gantry_sim_common gantry_support)
target_link_libraries(gantry_sim_common PUBLIC gantry_support)
