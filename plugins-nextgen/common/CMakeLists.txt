add_library(gantry_common STATIC
  allocator.cpp
  arena.cpp
  copier.cpp
  copy_threads.cpp
  device.cpp
  device_handle.cpp
  device_report.cpp
  device_runtime.cpp
  event.cpp
  gpu_presence.cpp
  image_advice.cpp
  kernel_output.cpp
  launch_environment.cpp
  launch_shape.cpp
  memory_choice.cpp
  module.cpp
  module_cache.cpp
  output_ring.cpp
  output_service.cpp
  pinned_ranges.cpp
  platform.cpp
  plugin_loader.cpp
  polling_thread.cpp
  printf_record.cpp
  queue.cpp
  region_copy.cpp
  running_kernels.cpp
  runtime_memory.cpp
  staged_arguments.cpp
  stager.cpp
  staging_pool.cpp
  text_backlog.cpp
  work_timer.cpp)
gantry_reuse_precompiled(gantry_common gantry_support)
target_link_libraries(gantry_common PUBLIC gantry_support)
