find_library(GANTRY_FFI_LIBRARY NAMES libffi_pic.a ffi REQUIRED)

gantry_add_plugin(host
  controls.cpp
  grid.cpp
  image_bindings.cpp
  initial_thread.cpp
  league_tasks.cpp
  loaded_image.cpp
  plugin.cpp
  queue.cpp
  region_stack.cpp)
target_link_libraries(gantry_plugin_host PRIVATE "${GANTRY_FFI_LIBRARY}")
