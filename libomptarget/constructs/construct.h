// One execution of a target construct on a device, from its map items to its last copy: what a
// region and a data construct have in common.
//
// The steps are `prepare`, `plan` or `try_plan`, `submit`, and `advance` until it is over.
// Constructs are pooled with their buffers, so that a steady state allocates nothing. One thread at
// a time uses one. After a failure it is not used again, because the program stops.
#pragma once

#include "libomptarget/images/device_images.h"
#include "libomptarget/mapping/forecast.h"
#include "libomptarget/mapping/map_plan.h"
#include "runtime/observers/activity.h"

namespace gantry {

class DeferredWork;

struct ConstructCall {
  ConstructKind kind;
  const abi::Ident* where;
  abi::MapArrays maps;
  bool nowait;
  const void* caller = nullptr;
  void* encountering_task = nullptr;  // for OMPT, if the call is not made by that task's thread
  Encounter encounter;
  bool ends_data_region = false;  // as against `target exit data`

  // For a region.
  const void* kernel_key = nullptr;
  LaunchRequest launch;
  bool takes_launch_environment = false;
  Bytes packed_arguments;  // of a CUDA-style launch, which has no maps
};

// Where a construct would be queued by a thread that must not wait.
struct QueuePlace {
  std::span<const Fence> earlier;  // unfinished work that it follows on the device
  uint32_t room;                   // how much of the queue's depth is left
};

class Construct {
 public:
  virtual ~Construct() = default;

  // Reads the call, and loads what it needs. False if the device has no image with its kernel.
  virtual Result<bool> prepare(const ConstructCall& call);

  // Changes the table. The stream is the construct's to submit to, and outlasts it.
  Status plan(Stream& stream);
  // The same, unless this or `submit` might wait, or might do something that the program could
  // tell from its being done after the earlier work. Then it does nothing, and says false.
  Result<bool> try_plan(Stream& stream, const QueuePlace& place);
  virtual Status submit() = 0;
  // True once the construct is over, on the device and on the host.
  Result<bool> advance(Duration timeout);

  // The next four are for after `try_plan` and `submit`.
  // Whether the host has no more to do that a later construct could depend on.
  bool can_be_followed() const { return can_be_followed_; }
  // How much of the queue's depth it takes, at the most.
  uint32_t weight() const { return weight_; }
  Fence end() const { return end_; }
  // Whether `advance` may add to the queue, as it does to copy results back.
  virtual bool may_submit_more() const { return false; }
  // Some other thread may see it to its end.
  void leave_thread();

  // After `prepare`: false if its wait could not be put off, whatever the table holds.
  virtual bool might_be_deferred() const { return false; }

  const ConstructCall& call() const { return call_; }
  const MapItems& items() const { return items_; }
  // What a message calls it.
  virtual std::string describe() const = 0;

 protected:
  using Access = DataEnvironment::Access;

  struct Deferral {
    DeferredWork* work = nullptr;  // of the thread, on whose stream the construct goes
    bool is_permitted = false;
    bool is_deferred = false;  // `make_plan` has left to that work all that follows `submit`
    bool can_repeat = false;   // as Region has it
  };

  Construct(DataEnvironment& environment, DeviceImages& images)
      : device_(environment.device()),
        environment_(environment),
        images_(images),
        plan_(environment) {}

  // `place` is null for a thread that may wait, and then the result is true.
  virtual Result<bool> make_plan(const QueuePlace* place) = 0;
  // The work up to `end_` is complete. It may submit more.
  virtual Status follow_up() { return {}; }

  bool touches(PendingCopies& pending) const;
  // Whether its data is being copied by work that does not come before that place.
  bool must_await_copies(const Access& access, const QueuePlace& place) const;
  // Whether the construct can be queued there as the table stands. It ignores pending copies.
  bool admits(const Access& access, const QueuePlace& place);
  // For a plan with copies: other constructs wait for them from now on.
  void publish(const Access& access);
  void withdraw(const Access& access);
  // Locks at a moment when its items may leave the table.
  Result<Access> lock_to_leave();
  // Once they have left: releases the plan, or publishes it and says that it has data to copy back.
  bool release_or_publish(const Access& access);
  Status move_to_spare_stream();
  Status submit_copies(gantry_direction direction, uint32_t work_flags);
  // It is the last of the construct's work.
  Status submit_download();

  Device& device_;
  DataEnvironment& environment_;
  DeviceImages& images_;

  ConstructCall call_{};  // its arrays may be gone after `prepare`
  MapItems items_;
  MapPlan plan_;
  Stream* stream_ = nullptr;
  Fence end_;
  StreamLease spare_stream_;  // if it has had to leave the first
  bool is_behind_work_ = false;
  bool can_be_followed_ = false;
  bool is_published_ = false;
  Deferral deferral_;
  std::unique_ptr<Activity> activity_;  // null unless a profiler is watching

 private:
  friend DeferredWork;

  void begin_on(Stream& stream, bool is_behind_work);
  void begin_activity();
  void report_items() const;

  uint32_t weight_ = 0;
  std::vector<Operation> journal_;
};

}  // namespace gantry
