add_library(gantry_common STATIC
  copies/copier.cpp
  copies/stager.cpp
  copies/staging_pool.cpp
  devices/device.cpp
  devices/device_report.cpp
  devices/gpu_presence.cpp
  devices/platform.cpp
  devices/rect_copy.cpp
  devices/runtime_memory.cpp
  devices/staged_arguments.cpp
  launch/launch.cpp
  launch/launch_environment.cpp
  launch/launch_shape.cpp
  memory/allocator.cpp
  memory/arena.cpp
  memory/copy_threads.cpp
  memory/memory_choice.cpp
  memory/pinned_ranges.cpp
  modules/device_runtime.cpp
  modules/image_advice.cpp
  modules/module.cpp
  modules/module_cache.cpp
  output/host_call.cpp
  output/kernel_output.cpp
  output/output_ring.cpp
  output/output_service.cpp
  output/polling_thread.cpp
  output/printf_record.cpp
  output/text_backlog.cpp
  queues/event.cpp
  queues/queue.cpp
  queues/work_timer.cpp
  table/device_handle.cpp
  table/plugin_loader.cpp
  table/running_kernels.cpp)
gantry_reuse_precompiled(gantry_common gantry_support)
target_link_libraries(gantry_common PUBLIC gantry_support)
