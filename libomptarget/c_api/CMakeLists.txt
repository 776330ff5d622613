target_sources(omptarget PRIVATE
  call.cpp
  compilation.cpp
  devices.cpp
  events.cpp
  handles.cpp
  kernels.cpp
  modules.cpp
  native.cpp
  program_symbols.cpp
  streams.cpp
  symbols.cpp
  user_module.cpp
  user_stream.cpp)
target_link_libraries(omptarget PRIVATE gantry_compiler)
