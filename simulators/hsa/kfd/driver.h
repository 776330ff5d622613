// AMD's kernel driver, as one process sees it through /dev/kfd. Any thread may call anything here.
#pragma once

#include <deque>

#include "simulators/hsa/kfd/scheduler.h"

namespace gantry::sim::hsa::kfd {

// What gantry-sim asked for.
const Platform& platform();

// It is never destroyed, because programs offload from their exit handlers.
class Driver {
 public:
  // Starts it on first use. A forked child gets one of its own.
  static Driver& start();
  // Null unless `descriptor` came from this process's driver.
  static Driver* behind(int descriptor);

  // A new descriptor for a GPU's render node. Any of them serves as /dev/kfd too.
  int open(unsigned gpu);
  unsigned gpu_behind(int descriptor);
  // Answers an ioctl with 0 or an errno. The size in a request's code varies by release of ROCr,
  // so only its number is given.
  int answer(unsigned number, void* arguments);

 private:
  Driver();

  int answer_while_paused(unsigned number, void* arguments);
  template <class Request>
  int for_gpu(void* arguments, int (Driver::*handle)(Gpu&, Request&));
  int get_apertures(kfd_ioctl_get_process_apertures_new_args& request) const;
  int set_xnack(kfd_ioctl_set_xnack_mode_args& request);
  int set_mapped(kfd_ioctl_map_memory_to_gpu_args& request, bool is_mapped);
  int get_clocks(kfd_ioctl_get_clock_counters_args& request) const;
  int allocate(Gpu& gpu, kfd_ioctl_alloc_memory_of_gpu_args& request);
  int get_available_memory(Gpu& gpu, kfd_ioctl_get_available_memory_args& request);
  int create_queue(Gpu& gpu, kfd_ioctl_create_queue_args& request);
  int update_queue(const kfd_ioctl_update_queue_args& request);

  Events events_;
  Memory memory_;
  std::deque<Gpu> gpus_;
  std::map<int, unsigned> gpu_by_descriptor_;
  Scheduler scheduler_;
};

}  // namespace gantry::sim::hsa::kfd
