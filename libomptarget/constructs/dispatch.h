// Chooses a construct's device or the host, and sees the construct through. One that fails stops
// the program. Any thread may call anything here.
#pragma once

#include "libomptarget/constructs/construct.h"
#include "libomptarget/devices/registry.h"
#include "libomptarget/tasks/work_order.h"

namespace gantry {

using ConstructLease = LeasePool<Construct>::Lease;

// All the steps, on the caller's thread, but for a wait that DeferredWork puts off. False if it is
// the host's to run.
bool dispatch(int64_t device_number, const ConstructCall& call);
// The same for the two calls that may be the ends of `target data`.
void dispatch_data_begin(int64_t device_number, const ConstructCall& call);
void dispatch_data_end(int64_t device_number, ConstructCall call);

// The steps. Null and empty mean the host: by request, or for want of a device or an image, where
// OMP_TARGET_OFFLOAD allows that and no data would be left behind.
TargetDevice* choose_device(const ConstructCall& call, int64_t number);
void await_events(const OrderToken& token, const abi::Ident* where, const TargetDevice& target);
ConstructLease prepare_construct(TargetDevice& target, const ConstructCall& call);
void run_to_end(TargetDevice& target, Construct& construct);

[[noreturn]] void stop_for(const Status& failure, TargetDevice& target, const Construct& construct);

inline void checked(const Status& status, TargetDevice& target, const Construct& construct) {
  if (!status.ok()) [[unlikely]] {
    stop_for(status, target, construct);
  }
}

template <class T>
T checked(Result<T> result, TargetDevice& target, const Construct& construct) {
  checked(result.status(), target, construct);
  return std::move(*result);
}

}  // namespace gantry
