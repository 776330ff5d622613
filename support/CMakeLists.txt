find_path(GANTRY_FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(GANTRY_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(gantry_support STATIC
  disk_cache.cpp
  elf_file.cpp
  file.cpp
  fmt_instance.cpp
  fork.cpp
  image_format.cpp
  image_names.cpp
  loader.cpp
  log.cpp
  names.cpp
  plugin_exit.cpp
  plugin_services.cpp
  rank.cpp
  setting_type.cpp
  settings.cpp
  shared_library.cpp
  status.cpp
  text.cpp)
gantry_precompile(gantry_support)
target_include_directories(gantry_support SYSTEM PUBLIC "${GANTRY_FMT_INCLUDE_DIR}")
target_link_libraries(gantry_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(gantry_support SYSTEM PRIVATE "${GANTRY_XXHASH_INCLUDE_DIR}")
