// Deferred work that Gantry orders itself, in the place of a task of libomp's.
//
// A task starts when its predecessors have finished. One that runs on a device starts sooner, once
// they are all queued on that device, so that it can be queued behind them.
//
// Any thread may call anything here. The graph's one mutex guards every task's edges and state.
#pragma once

#include <absl/container/inlined_vector.h>

#include <atomic>
#include <memory>
#include <vector>

#include "support/spin.h"
#include "support/system/fork.h"

namespace gantry {

class Batch;
class Device;
class Task;

BrieflyHeld<ForkSafeMutex>& graph_mutex();

// What finishing one task sets off. It is collected under locks and run outside them, in a loop, so
// that a long chain takes no stack.
class ReadyTasks {
 public:
  void add(std::shared_ptr<Task> task) { tasks_.push_back(std::move(task)); }
  // The event of a detached task of libomp's.
  void fulfil(void* event) { events_.push_back(event); }
  // The caller holds no lock, since libomp may run the program's own tasks from here.
  void run();

 private:
  absl::InlinedVector<std::shared_ptr<Task>, 4> tasks_;
  absl::InlinedVector<void*, 2> events_;
};

class Task : public std::enable_shared_from_this<Task> {
 public:
  struct Edge {
    std::shared_ptr<Task> task;
    bool is_covered;  // whatever waits for that task also waits for this one
  };
  using Edges = absl::InlinedVector<Edge, 2>;

  struct Access {
    intptr_t address;
    bool writes;
  };

  Task(const Task&) = delete;
  virtual ~Task() = default;

  // These six need the graph's mutex. A task is made blocked, so that it cannot start while its
  // edges are being added. Each `block` needs an `unblock` too.
  void block();
  void unblock_locked(ReadyTasks& ready);
  bool is_blocked_once() const { return blocks_ == 1; }
  void join(Batch& batch) { batch_ = &batch; }
  void add_access(Access access) { accesses_.push_back(access); }
  // Comes after `add_access`, while the task is blocked.
  void follow(const std::shared_ptr<Task>& earlier);

  bool is_finished() const { return is_finished_.load(std::memory_order_acquire); }
  void unblock(ReadyTasks& ready);
  // While the task is blocked. It may then leave its work undone.
  void cancel() { is_cancelled_ = true; }

 protected:
  // Null unless it can be queued on that device behind other tasks.
  explicit Task(const Device* device = nullptr) : device_(device) {}

  // It must not wait. It leads to `finish`, or to its being called again.
  virtual void start(ReadyTasks& ready) = 0;

  bool is_cancelled() const { return is_cancelled_; }
  // All of those are queued on this task's device. The list is for the thread that has started the
  // task, until another could finish it or start it again.
  const Edges& unfinished_predecessors();
  // False if there are none. Otherwise `start` is called again once they have finished.
  bool wait_for_predecessors();
  // All of its work is on the device, where its successors may be queued behind it.
  void note_queued(ReadyTasks& ready);
  // Its own work is over. It counts as finished once its predecessors do too. The caller has a
  // share in it.
  void finish(ReadyTasks& ready);

 private:
  friend ReadyTasks;

  enum class State { kWaiting, kStarted, kDone };

  bool is_followable_by(const Task& later) const { return is_queued_ && later.device_ == device_; }
  bool covers(const Task& earlier) const;
  void start_if_free(ReadyTasks& ready);
  void set_urgent(bool is_urgent);
  // Adds the successors that were done already, and finish with it.
  void count_as_finished(ReadyTasks& ready, std::vector<std::shared_ptr<Task>>& finishing);

  const Device* const device_;
  State state_ = State::kWaiting;
  std::atomic<bool> is_finished_ = false;
  bool is_queued_ = false;
  bool is_urgent_ = false;
  bool is_cancelled_ = false;
  bool needs_finished_predecessors_ = false;
  uint32_t blocks_ = 1;
  size_t unfinished_ = 0;    // predecessors
  size_t unfollowable_ = 0;  // those of them that it cannot be queued behind
  Edges predecessors_;
  absl::InlinedVector<std::shared_ptr<Task>, 2> successors_;
  absl::InlinedVector<Access, 2> accesses_;
  Batch* batch_ = nullptr;  // which lasts while it has an unfinished task
};

}  // namespace gantry
