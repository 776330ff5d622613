// An OpenMP interop object: a device's native handles, and a stream that is the application's.
//
// The stream is made when it is first needed, since the compiler reports `init(target, targetsync)`
// as plain `target`. Any thread may call anything here.
#pragma once

#include <functional>

#include "libomptarget/devices/target_device.h"
#include "runtime/objects/user_stream.h"

namespace gantry {

// A runtime that is built on gantry.h, and so serves every device.
struct ForeignRuntime {
  static constexpr int kMostIds = 16;

  // The name lasts for good.
  static void offer(int id, const char* name);
  // Whether that code is of a library which has offered one.
  static bool owns_code(uintptr_t address);
  // `word` is what the object held, as in interop_preference.h. Empty for the device's own runtime.
  static std::optional<ForeignRuntime> choose(uintptr_t word, const DeviceHandle& device);

  int id;
  const char* name;
};

class Interop {
 public:
  // The place of one construct's task among the application's work on the stream.
  struct Step {
    std::shared_ptr<Event> earlier_work;  // null if there was no stream
    std::shared_ptr<HostEvent> finished;  // null unless later work waits for the step
  };

  Interop(TargetDevice& target, std::optional<ForeignRuntime> offered)
      : target_(target), offered_(offered) {}
  ~Interop();

  const DeviceHandle& device() const { return target_.device.handle(); }
  ForeignRuntime runtime() const;
  // Whether the application can put more work on a native queue, as it cannot after `close`.
  bool takes_native_work() const {
    return !is_closed_ && (offered_ || device().has_native_handles());
  }
  // Whether its stream can be made to wait for the host.
  bool can_block() const { return offered_ || HostEvent::reaches_queues_of(device()); }
  void close() { is_closed_ = true; }
  // GANTRY_ERROR_UNSUPPORTED if the vendor has no such thing.
  Result<void*> native_handle(gantry_native_kind kind);

  // `blocks_later_work` needs `can_block`.
  Result<Step> begin_step(bool blocks_later_work);
  // Once the earlier work is over: calls the callbacks, and lets the later work go.
  void finish_step(const Step& step);
  void add_callback(std::function<void()> callback);

 private:
  Status make_stream();

  TargetDevice& target_;
  const std::optional<ForeignRuntime> offered_;
  std::atomic<bool> is_closed_ = false;
  std::mutex mutex_;
  std::shared_ptr<UserStream> stream_;
  void* queue_ = nullptr;  // as the application knows the stream
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace gantry
