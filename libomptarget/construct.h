// One execution of a target construct on a device, from its map items to its last copy.
//
// `start` submits what can be submitted at once, and `advance` does the rest. Constructs are
// pooled with their buffers, so that a steady state allocates nothing. One thread at a time uses
// one. After a failure it is not used again, because the program stops.
#pragma once

#include <unordered_map>

#include "libomptarget/device_images.h"
#include "libomptarget/mapping/map_plan.h"
#include "libomptarget/observers/activity.h"
#include "plugins-nextgen/common/in_place_trial.h"

namespace gantry {

struct ConstructCall {
  ConstructKind kind;
  const abi::Ident* where;
  abi::MapArrays maps;
  bool nowait;
  const void* caller = nullptr;

  // For a region.
  const void* kernel_key = nullptr;
  LaunchRequest launch;
  bool takes_launch_environment = false;
  Bytes packed_arguments;  // of a CUDA-style launch, which has no maps
};

class Construct {
 public:
  Construct(DataEnvironment& environment, DeviceImages& images)
      : device_(environment.device()),
        environment_(environment),
        images_(images),
        plan_(environment) {}

  // False, with nothing done, if the device has no image with the region's kernel.
  Result<bool> start(const ConstructCall& call);
  // True once the construct is over, on the device and on the host.
  Result<bool> advance(Duration timeout);

  // Between the two: whether `advance` may add to the queue, as it does to copy results back.
  bool may_submit_more() const;
  // Also between the two: some other call of `advance` will see it to its end.
  void leave_thread();
  Queue& queue() const { return *stream_->queue; }

  const abi::Ident* where() const { return where_; }
  // What a message calls it.
  std::string describe() const;

 private:
  using Access = DataEnvironment::Access;

  struct KnownKernel : ReadyKernel {
    InPlaceChooser in_place;
    bool moved_nothing = false;  // at its last launch, which makes it likely at the next
  };

  Result<bool> find_kernel(const void* key);
  Result<Access> lock_when_settled();
  Status start_data();
  Status start_region(const ConstructCall& call);
  Result<AddressRange> offer_in_place(uint64_t trip_count);
  Status enter_region(uint64_t trip_count);
  Status launch(const ConstructCall& call, const LaunchShape& shape);
  Status leave_region();
  bool is_alone() const;
  Status submit(gantry_direction direction, Transfer& transfer, uint32_t work_flags);
  Status submit_uploads(uint32_t work_flags);
  Status submit_downloads();
  void publish_or_release(const Access& access);
  void withdraw(const Access& access);
  void report_items() const;

  Device& device_;
  DataEnvironment& environment_;
  DeviceImages& images_;

  ConstructKind kind_{};
  const abi::Ident* where_ = nullptr;
  bool nowait_ = false;
  KnownKernel* kernel_ = nullptr;
  bool kernel_running_ = false;
  bool claims_variables_ = false;
  // Then its transit stays open until it leaves, so nothing else ever sees its new mappings.
  bool alone_ = false;
  bool found_present_ = false;
  bool published_ = false;
  StreamLease stream_;
  std::unique_ptr<Activity> activity_;  // null unless a profiler is watching

  MapItems items_;
  MapPlan plan_;
  KernelArguments arguments_;
  std::vector<Transfer::Rect> variable_moves_;

  // Each construct has its own, so that a launch needs no lock to find its kernel.
  std::unordered_map<const void*, KnownKernel> known_kernels_;
  uint64_t known_generation_ = 0;
};

}  // namespace gantry
