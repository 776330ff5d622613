// An open Intel GPU. Any thread may call anything here, but no other call overlaps `init` or
// `shutdown`.
#pragma once

#include "plugins-nextgen/level_zero/events.h"
#include "plugins-nextgen/level_zero/gpu.h"
#include "plugins-nextgen/level_zero/options.h"

struct gantry_device {
  const gantry::level_zero::Gpu& gpu;
  ze_context_handle_t context;
  gantry::level_zero::EventPool events;
  gantry::level_zero::EventPool timing_events;  // which note when a kernel began and ended
  const std::string build_key;
  // Cleared if the flag is refused, as an old loader's validation does whatever the driver.
  std::atomic<bool> has_in_order_lists;
  // These spread the lists over the engines.
  std::atomic<uint32_t> copy_lists_made = 0;
  std::atomic<uint32_t> exclusive_lists_made = 0;
  std::mutex making_queue;
  ze_command_queue_handle_t command_queue = nullptr;  // for the application's own lists
};

namespace gantry::level_zero {

// A submission may add two commands, and a queue keeps events for twice this many.
constexpr uint32_t kQueueDepth = 128;

// These two are valid between `init` and `shutdown`.
const Options& options();
const Gpu& gpu_at(uint32_t index);

// The first call makes it.
Result<ze_command_queue_handle_t> command_queue_of(gantry_device& device);

// The table's slots of the same names.
Status init(const gantry_services* services, uint32_t* device_count);
void shutdown();
Status device_info(uint32_t index, gantry_device_info* info);
Status device_open(uint32_t index, int32_t number, gantry_device** device);
Status device_adopt(uint32_t index, int32_t number, void* context, gantry_device** device);
void device_close(gantry_device* device);

}  // namespace gantry::level_zero
