find_path(GANTRY_FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(GANTRY_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)
find_path(GANTRY_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(gantry_support STATIC
  file.cpp
  fmt_instance.cpp
  images/amdgpu/code_object.cpp
  images/amdgpu/message_pack.cpp
  images/amdgpu/target_id.cpp
  images/elf_file.cpp
  images/image_format.cpp
  images/image_names.cpp
  images/spills.cpp
  images/spirv/outline.cpp
  images/spirv/program.cpp
  log.cpp
  names.cpp
  plugin/exit.cpp
  plugin/exit_handlers.cpp
  plugin/services.cpp
  plugin/spirv.cpp
  rank.cpp
  setting_type.cpp
  settings.cpp
  status.cpp
  system/atomic_file.cpp
  system/child.cpp
  system/core_set.cpp
  system/disk_cache.cpp
  system/fork.cpp
  system/imports.cpp
  system/linked_libraries.cpp
  system/loaded_object.cpp
  system/loader.cpp
  system/process.cpp
  system/shared_library.cpp
  text.cpp)
gantry_precompile(gantry_support)
target_include_directories(gantry_support SYSTEM PUBLIC "${GANTRY_FMT_INCLUDE_DIR}"
                           "${GANTRY_SPIRV_INCLUDE_DIR}")
target_link_libraries(gantry_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(gantry_support SYSTEM PRIVATE "${GANTRY_XXHASH_INCLUDE_DIR}")
