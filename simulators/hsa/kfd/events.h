// The driver's events, on which ROCr's threads sleep until a GPU interrupts. Any thread may call
// anything here. A request gives 0 or an errno.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "simulators/hsa/kfd/interface.h"

namespace gantry::sim::hsa::kfd {

class Events {
 public:
  int create(kfd_ioctl_create_event_args& request);
  int destroy(uint32_t id);
  int set(uint32_t id);
  int reset(uint32_t id);
  int wait(kfd_ioctl_wait_events_args& request);

  // Sets every event that is for page faults.
  void report(const kfd_hsa_memory_exception_data& fault);

 private:
  struct Event {
    void set();

    uint32_t type;
    bool resets_itself;
    bool is_set = false;
    bool is_destroyed = false;
    uint32_t waiters = 0;
    uint64_t age = 1;  // one more than the times that it has been set
    kfd_hsa_memory_exception_data fault{};
  };
  struct Waiter;

  template <class Change>
  int change(uint32_t id, Change how);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint32_t, std::shared_ptr<Event>> events_;
};

}  // namespace gantry::sim::hsa::kfd
