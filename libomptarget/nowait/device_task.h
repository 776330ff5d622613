// A task whose work is one construct, and how that gets onto its device without any thread waiting.
//
// A task goes behind a predecessor on that one's stream if it is the last there, and otherwise on a
// new stream, which awaits an event after each predecessor. Such a run of tasks is a lane. A
// construct that cannot be queued yet waits for its predecessors, and one that would keep a thread
// busy goes to a worker.
//
// While a thread keeps adding to a lane, it ends the lane's finished tasks itself.
//
// A lane's mutex comes before the graph's.
#pragma once

#include "libomptarget/constructs/dispatch.h"
#include "libomptarget/tasks/task.h"
#include "libomptarget/tasks/work_order.h"

namespace gantry {

class DeviceTask : public Task {
 public:
  static bool can_queue_on(const TargetDevice* target) {
    return target != nullptr && target->device.handle().info().queue_depth > 0;
  }

 protected:
  // Null is the host.
  explicit DeviceTask(TargetDevice* target);

  // For `start` to call, once `construct_` is prepared.
  void queue(ReadyTasks& ready);
  // Lets go of the construct and the token, and finishes.
  void end(ReadyTasks& ready);

  TargetDevice* const target_;
  OrderToken token_;
  ConstructLease construct_;

 private:
  class Lane;
  struct Prerequisites;
  enum class Outcome { kQueued, kRefused, kNoLane, kLaneGrew };

  std::shared_ptr<DeviceTask> self() {
    return std::static_pointer_cast<DeviceTask>(shared_from_this());
  }
  Outcome try_to_queue(const Edges& earlier, ReadyTasks& ready);
  // Without the lane's mutex, a true answer may be out of date.
  bool is_last_in_lane() const { return is_last_in_lane_.load(std::memory_order_relaxed); }
  void set_last_in_lane(bool is_last) {
    is_last_in_lane_.store(is_last, std::memory_order_relaxed);
  }
  bool precede(Prerequisites& prerequisites);
  void mark_end();
  bool enter(const std::shared_ptr<Lane>& lane, const Prerequisites& prerequisites,
             const Edge* leader, ReadyTasks& ready);

  // Set once, before any successor can look.
  std::shared_ptr<Lane> lane_;
  Fence end_;

  // The lane's mutex guards these.
  std::shared_ptr<Event> end_event_;
  bool is_in_lane_ = false;
  std::atomic<bool> is_last_in_lane_ = false;
  bool is_awaited_ = false;
  bool is_covered_ = false;  // by the task behind it, so its own end has no mark
  bool is_urgent_ = false;
  uint32_t weight_ = 0;
};

}  // namespace gantry
