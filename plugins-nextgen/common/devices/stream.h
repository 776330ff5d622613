// A queue, with all that a construct needs to use it without sharing anything with another.
//
// One thread at a time borrows it from its device, and gives it back idle. It lasts as long as the
// device, which alone can make one: the staging pool and the mappings keep fences of its queue.
#pragma once

#include "plugins-nextgen/common/copies/copier.h"
#include "plugins-nextgen/common/launch/launch_environment.h"
#include "plugins-nextgen/common/queues/work_timer.h"

namespace gantry {

struct Stream {
  Stream(std::unique_ptr<Queue> created, uint32_t number, DeviceHandle& device,
         Allocator& device_memory, Allocator& pinned_memory, StagingPool& staging,
         PinnedRanges& pinned_ranges)
      : queue(std::move(created)),
        stager(device, *queue, pinned_memory, staging),
        copier(device, *queue, stager, pinned_ranges),
        launch_environment(device_memory, *queue, copier),
        timer(device, *queue, number) {}

  const std::unique_ptr<Queue> queue;
  Stager stager;
  Copier copier;
  LaunchEnvironment launch_environment;
  WorkTimer timer;
};

}  // namespace gantry
