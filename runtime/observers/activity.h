// A construct or a routine's call while profilers watch it, and what a profiler implements.
//
// Unless one is active no activity is made, and all that a construct pays is a few tests of a null
// pointer. One thread at a time uses an activity, while it holds none of the mapping table's locks.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>

#include "runtime/observers/construct_kind.h"
#include "runtime/observers/launch_facts.h"
#include "runtime/observers/operation.h"

namespace gantry {

class Activity;

// Any thread may call these, and concurrently. An observer is never destroyed.
class Observer {
 public:
  virtual ~Observer() = default;

  // Called before any construct runs.
  void start_observing();
  static bool exists() { return first_.load(std::memory_order_relaxed) != nullptr; }
  static bool any_is_interested();
  // The program is about to abort.
  static void flush_all();

  virtual bool is_interested() { return true; }
  // Unless one does, the device is given nothing for observers' sake, and spans mean nothing.
  virtual bool needs_times() { return true; }
  virtual void activity_begins(Activity& /*activity*/) {}
  // On the thread that began it, and before it ends.
  virtual void activity_leaves_thread(Activity& /*activity*/) {}
  // Just before its operation begins. The launch lasts only for the call.
  virtual void kernel_is_launched(Activity& /*activity*/, const Launch& /*launch*/,
                                  DeviceHandle& /*device*/) {}
  virtual void operation_begins(Activity& /*activity*/, Operation& /*operation*/) {}
  virtual void operation_submitted(Activity& /*activity*/, Operation& /*operation*/) {}
  // All of its operations are over, and have their times.
  virtual void activity_ends(Activity& activity) = 0;
  virtual void flush() {}

 private:
  friend Activity;

  static inline constinit std::atomic<Observer*> first_ = nullptr;
  Observer* next_ = nullptr;
};

struct Subject {
  std::optional<ConstructKind> construct;  // empty for a routine
  std::string title;
  const DeviceHandle* device;  // null for the host
  const void* caller;
  std::string source;  // "file.c:12:3", or empty
  bool nowait = false;
  LaunchRequest request;              // of a region
  void* encountering_task = nullptr;  // its OMPT data, if another thread may do the work
};

class Activity {
 public:
  // Null if no observer is interested.
  // `planned` lists what was decided under the table's lock, and is yet to be reported.
  static std::unique_ptr<Activity> begin(Subject subject,
                                         std::vector<Operation>* planned = nullptr);

  // Has `work` do an operation to its end. It may fill in what only then is known.
  Status perform(const Operation& operation, const std::function<Status(Operation&)>& work);
  // The timer is that of the queue.
  Status launch(const Launch& launch, Queue& queue, uint32_t work_flags, WorkTimer& timer);
  // Has `submit` queue the operations together, on the timer's stream.
  Status submit(std::span<const Operation> together, WorkTimer& timer,
                const std::function<Status()>& submit);
  // The same for the copies in `planned` that go in that direction.
  Status submit_planned(gantry_direction direction, WorkTimer& timer,
                        const std::function<Status()>& submit);
  // Has `submit` queue a download before it is known to be due. If it is, this counts as its time.
  Status submit_ahead(WorkTimer& timer, const std::function<Status()>& submit);
  // All that has been submitted is complete.
  void read_times();
  // The thread goes on to other things, though the device has not finished.
  void leave_thread();
  // The device has finished.
  void end();

  const Subject subject;
  const int thread;
  const Clock::time_point began = Clock::now();
  Clock::time_point thread_left;
  Clock::time_point ended;
  Duration waited{};  // for it, by the program's threads; known when it ends
  std::vector<Operation> operations;

  LaunchFacts launch_facts;  // the summary's own

  // OMPT's own.
  uint64_t ompt_id = 0;
  uint64_t ompt_data = 0;
  uint64_t ompt_target_task_data = 0;

 private:
  struct Batch {
    size_t first;
    size_t count;
  };

  Activity(Subject begun, std::vector<Observer*> observers, std::vector<Operation>* planned);
  template <class Work>
  Status announce(const Operation& operation, Work work);
  // `submit` makes one piece on the timer, if the activity is timed.
  Status submit_piece(std::span<const Operation> together, WorkTimer& timer,
                      const std::function<Status()>& submit);
  std::vector<Operation> take_planned(const std::function<bool(const Operation&)>& is_wanted);
  void report_planned(Operation::Kind kind);
  void divide(const WorkSpan& span, Batch batch);

  const std::vector<Observer*> observers_;
  const bool is_timed_;
  std::vector<Operation>* const planned_;
  WorkTimer* timer_ = nullptr;
  std::vector<Batch> batches_;  // whose times have not been read; one with no operation is ahead
  std::optional<WorkSpan> ahead_;
};

// An exported routine, and where the program called it from.
struct Routine {
  const char* name;
  const void* caller;
};
#define GANTRY_THIS_ROUTINE (::gantry::Routine{__func__, __builtin_return_address(0)})

Status observe_slowly(Routine routine, const Operation& operation,
                      const std::function<Status(Operation*)>& work);

// Runs a routine's one operation. `work` gets its record, or null if nobody is watching.
template <class Work>
Status observe(Routine routine, const Operation& operation, Work work) {
  if (!Observer::exists()) [[likely]] {
    return work(nullptr);
  }
  return observe_slowly(routine, operation, work);
}

}  // namespace gantry
