// A stream that the program has a handle of. Any thread may call anything here.
//
// A step goes straight to the device's queue, unless it must wait on the host, or the plugin would
// do the work before it returned. Then it goes to the stream's backlog, as do the steps behind it.
// Native work could not be kept behind a backlog, so a stream that may have some has none: the
// caller's own thread does the waiting.
//
// It owns what its work needs, staged arguments and profilers' records, until it sees that the work
// has finished: at later such work, or when it is synchronised.
#pragma once

#include <deque>

#include "gantry/gantry.h"
#include "plugins-nextgen/common/devices/staged_arguments.h"
#include "runtime/objects/backlog.h"
#include "runtime/objects/external_stream.h"
#include "runtime/objects/handles.h"
#include "runtime/observers/activity.h"

namespace gantry {

// What must last until a launch, a copy or a fill has finished.
struct WorkInFlight {
  std::unique_ptr<StagedArguments> staged;  // null if the launch itself takes all the arguments
  std::unique_ptr<Activity> activity;       // null unless a profiler is watching
};

class UserStream {
 public:
  static constexpr HandleKind kHandleKind = {"stream"};

  // Work on an ordered stream follows the default stream's earlier work, and the other way round.
  enum class Kind { kIndependent, kOrdered, kDefault };

  // A place in its work. If `step` is not zero, the ticket is not known until that step is done.
  struct Point {
    uint64_t step;
    gantry_ticket ticket;
  };

  // With `native`, it is on that queue of the application's.
  static Result<std::shared_ptr<UserStream>> create(Device& device, Kind kind,
                                                    std::optional<void*> native = std::nullopt);
  UserStream(Device& device, Kind kind, std::unique_ptr<Queue> queue, bool shares_hardware);
  ~UserStream();

  Device& device() const { return direct_.device(); }
  Kind kind() const { return kind_; }
  Result<void*> native_handle();

  // Runs `at_once()`, or leaves to the backlog what `for_later()` gives. Either calls `submit`.
  template <class AtOnce, class ForLater>
  Status add(const AtOnce& at_once, const ForLater& for_later) {
    GANTRY_TRY(follow_other_streams());
    Status added = add_unordered(false, at_once, for_later);
    ++work_count_;
    return added;
  }
  // The same for a step that can be copied.
  template <class Step>
  Status add(const Step& step) {
    return add(step, [&] { return step; });
  }
  // For a step to call. Runs `submit(queue, timer)`, and keeps `work` until that has finished.
  template <class Submit>
  Status submit(WorkInFlight& work, Submit submit) {
    const bool is_observed = work.activity != nullptr;
    Status submitted = direct_.submit([&](Queue& queue) {
      Status outcome = submit(queue, timer_);
      // An upload of arguments may be on the queue though the launch failed.
      if (is_observed || work.staged != nullptr) {
        keep_until(queue.end().ticket, std::move(work));
      }
      return outcome;
    });
    // Where there are no timestamps, work ends at the moment that the host sees it. A fault is left
    // for the next call to report, as it is with no profiler.
    if (is_observed) {
      std::ignore = make_room(0);
    }
    return submitted;
  }
  // For a step to call. Waits for earlier launches if their staged arguments and `bytes` more would
  // be too many.
  Status make_room(size_t bytes);
  // For a step to call. Waits for all that the steps before it have submitted.
  Status drain();

  Result<std::shared_ptr<Event>> record(bool is_timed = false);
  // The event may be another device's.
  Status await(const std::shared_ptr<Event>& event);
  Status call(gantry_host_function* function, void* data);

  // The end of what has been added.
  Point end() const;
  Status reach(Point point);
  // These two cover native work and the streams that it follows.
  Status synchronize();
  Result<bool> query();

  // Fails inside a host function, which may be holding up the very work that it would wait for.
  static Status check_may_wait();

 private:
  struct Unfinished {
    gantry_ticket ticket;
    WorkInFlight work;
  };

  template <class AtOnce, class ForLater>
  Status add_unordered(bool waits_on_host, const AtOnce& at_once, const ForLater& for_later) {
    GANTRY_TRY(device().handle().health());
    const bool would_block = waits_on_host || device().handle().info().queue_depth == 0;
    if (!backlog_.is_empty() || (would_block && !has_native_work_)) [[unlikely]] {
      return backlog_.add(for_later());
    }
    return at_once();
  }

  Status follow_other_streams();
  Status follow(UserStream& other, uint64_t& followed);
  Result<std::shared_ptr<Event>> record_unordered(bool is_timed);
  Status await_unordered(const std::shared_ptr<Event>& event);
  Result<Point> cover_all_work();
  Result<bool> wait(Point& point, Duration timeout);
  Status reach_in_step(gantry_ticket ticket);
  bool is_known_idle() const;
  void keep_until(gantry_ticket ticket, WorkInFlight work);
  void retire_up_to(gantry_ticket reached);

  const Kind kind_;
  const bool shares_hardware_;  // and so may not keep its queue waiting for an event
  ExternalStream direct_;
  WorkTimer timer_;  // used while submitting
  std::atomic<bool> has_native_work_ = false;
  std::atomic<bool> has_awaited_ = false;

  // How much has been added here, and how much of that the default stream has followed; and how
  // much of the default stream's work this one has. Only a thread with the follower's `following_`
  // touches the last two.
  std::atomic<uint64_t> work_count_ = 0;
  uint64_t followed_by_default_ = 0;
  uint64_t followed_of_default_ = 0;
  std::mutex following_;

  std::mutex keeping_;  // guards the next two
  std::deque<Unfinished> unfinished_;
  size_t staged_bytes_ = 0;

  std::mutex querying_;  // guards the mark
  gantry_ticket queried_mark_ = 0;

  Backlog backlog_;
};

}  // namespace gantry
