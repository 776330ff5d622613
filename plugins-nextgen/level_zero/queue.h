// An in-order queue, made of an immediate command list for a compute engine and, once it is needed,
// another for a copy engine.
//
// Level Zero orders commands only within a list that has the in-order flag. Everywhere else, a
// command waits for the event of the one before it. Progress is read from events too, so with that
// flag only the commands that somebody will wait for have one.
//
// Calls on one queue never overlap.
#pragma once

#include <map>
#include <string>

#include "plugins-nextgen/level_zero/device.h"
#include "support/spin.h"

namespace gantry::level_zero {

enum class Engine { kCompute, kCopy };

struct Command {
  Engine engine = Engine::kCompute;
  uint32_t work_flags = 0;
  const gantry_kernel* kernel = nullptr;
  const gantry_event* also_after = nullptr;
  bool is_small_copy = false;
  bool needs_event = false;                   // for the next command to name
  const EventReference* own_event = nullptr;  // to signal, in place of one from the usual pool
};

// Where to append a command, and the three arguments with which every append ends.
struct Placement {
  ze_command_list_handle_t list;
  ze_event_handle_t signal;
  uint32_t wait_count;
  ze_event_handle_t* waits;
};

// A kernel between two timestamps.
struct TimedKernel {
  EventReference event;
  std::optional<uint32_t> end;  // empty if that timestamp failed
};

class Queue {
 public:
  // An exclusive queue has only its compute list, to which the application appends too.
  Queue(gantry_device& device, bool exclusive) : device_(device), exclusive_(exclusive) {}
  // An exclusive queue on the application's immediate list, which need not be in order.
  Queue(gantry_device& device, ze_command_list_handle_t adopted)
      : device_(device), exclusive_(true), lists_{{{.handle = adopted, .is_adopted = true}}} {}
  Queue(const Queue&) = delete;
  ~Queue();

  const gantry_device& device() const { return device_; }
  bool has_copy_engine() const { return !exclusive_ && !device_.gpu.copy_engines.empty(); }
  Result<ze_command_list_handle_t> list(Engine engine);
  // kQueueDepth words of host memory.
  Result<uint64_t*> timestamps();
  Result<EventReference> timing_event() { return device_.timing_events.take(Scope::kHost); }
  // By the number of the timestamp that comes before each.
  std::map<uint32_t, TimedKernel> timed_kernels;

  // Has `append(placement)` append the command, after all earlier ones.
  template <class Append>
  Status submit(const Command& command, gantry_ticket* ticket, Append append) {
    GANTRY_TRY(prepare_for(command));
    GANTRY_TRY(enqueue(command, submitted_ + 1, append));
    *ticket = ++submitted_;
    return options().command_mode == CommandMode::kSync ? wait(*ticket, UINT64_MAX) : Status();
  }
  Status mark(uint32_t work_flags, gantry_ticket* ticket);
  // These two never wait, whatever the command mode.
  Result<EventReference> record(gantry_ticket* ticket);
  Status await(const gantry_event& event, uint32_t work_flags, gantry_ticket* ticket);

  gantry_ticket completed() const { return completed_; }
  // These two raise `completed`.
  Status poll();
  Status wait(gantry_ticket ticket, uint64_t timeout_nanoseconds);

 private:
  // A command that has an event, and is not known to be complete.
  struct Pending {
    gantry_ticket ticket = 0;
    EventReference signal;
    std::array<EventReference, 2> waits;
    bool reaches_host = false;
    bool prints = false;
  };

  struct List {
    ze_command_list_handle_t handle = nullptr;
    bool in_order = false;
    bool is_adopted = false;
  };

  template <class Append>
  Status enqueue(const Command& command, gantry_ticket ticket, Append append) {
    GANTRY_ASSIGN(ze_command_list_handle_t handle, list(command.engine));
    GANTRY_ASSIGN(Pending pending, plan(command, ticket));
    std::array<ze_event_handle_t, 2> waits{};
    uint32_t count = 0;
    if (pending.waits[0].get() != nullptr) {
      waits[count++] = pending.waits[0].get();
    }
    if (command.also_after != nullptr) {
      waits[count++] = command.also_after->handle;
    }
    const Placement placement = {handle, pending.signal.get(), count,
                                 count > 0 ? waits.data() : nullptr};
    GANTRY_TRY(remember_if_lost(append(placement)));
    remember(command, std::move(pending));
    return {};
  }

  EngineAddress choose(Engine engine);
  Result<List> create_list(Engine engine);
  Result<Pending> plan(const Command& command, gantry_ticket ticket);
  void remember(const Command& command, Pending pending);
  Status prepare_for(const Command& command);
  Status follow_application();
  Status hand_over_to(Engine engine);
  const Pending& first_from(gantry_ticket ticket) const;
  Status retire();
  Status check_for_hang();
  Status remember_if_lost(Status status);

  gantry_device& device_;
  const bool exclusive_;
  std::array<List, 2> lists_;  // by Engine
  void* timestamps_ = nullptr;

  gantry_ticket submitted_ = 0;
  gantry_ticket completed_ = 0;
  std::vector<Pending> pending_;  // oldest first
  Engine last_engine_ = Engine::kCompute;
  bool last_reaches_host_ = true;
  bool last_has_event_ = true;

  Clock::time_point next_hang_check_;
  Status loss_;
};

}  // namespace gantry::level_zero

struct gantry_queue : gantry::level_zero::Queue {
  using Queue::Queue;
};
