// A device's hardware queues. The GPU schedules only a few well, so the table's queues share them:
// each borrows one while it has unfinished packets. Any thread may call anything here.
#pragma once

#include <vector>

#include "plugins-nextgen/amdgpu/hardware_queue.h"
#include "plugins-nextgen/amdgpu/platform.h"

namespace gantry::amdgpu {

class HardwareQueuePool {
 public:
  HardwareQueuePool(const Gpu& gpu, const Options& options, Health& health);

  // Makes the first shared queue, so that `borrow` always has one to give.
  Status start();
  // Prefers `previous`, which may be null, and takes no lock if that is idle.
  HardwareQueue& borrow(HardwareQueue* previous);
  static void give_back(HardwareQueue& queue) { --queue.borrowers; }

  // A hardware queue that nobody else is given.
  Result<HardwareQueue*> create_exclusive();
  Result<HardwareQueue*> adopt_exclusive(hsa_queue_t* native);
  void destroy_exclusive(HardwareQueue* queue);

  std::set<std::string_view> running_kernels();

 private:
  Status add_shared();
  HardwareQueue& round_robin();
  HardwareQueue& least_busy();
  bool try_to_grow();

  const hsa_agent_t agent_;
  const uint32_t packets_;
  const bool tracks_busy_queues_;
  Health& health_;

  std::mutex mutex_;
  size_t most_shared_;
  size_t next_ = 0;
  std::vector<std::unique_ptr<HardwareQueue>> shared_;
  std::vector<std::unique_ptr<HardwareQueue>> exclusive_;
};

}  // namespace gantry::amdgpu
