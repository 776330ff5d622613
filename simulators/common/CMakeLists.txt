add_library(gantry_sim_common STATIC
  call_sites.cpp
  counter.cpp
  options.cpp
  report.cpp
  virtual_memory.cpp)
target_link_libraries(gantry_sim_common PUBLIC gantry_support)
