// Commands, the streams that they are submitted to, and the events between them.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "simulators/level_zero/executor/launch.h"
#include "simulators/level_zero/machine/knowledge.h"
#include "simulators/level_zero/object.h"

namespace gantry::sim::ze {

struct Command;
struct Submission;

struct EventPool : Object {
  static constexpr std::string_view kKind = "event pool";

  bool is_host_visible = false;
  bool takes_timestamps = false;
  uint32_t slots = 0;
  std::set<uint32_t> taken_slots;
  std::vector<Device*> devices;  // empty for all
};

// What an event and a fence have in common.
struct Signal : Object {
  void reset_from_host() {
    is_signalled = false;
    will_be_signalled = false;
    is_observed = false;
    device = nullptr;
  }

  Scope scope = Scope::kHost;
  bool is_signalled = false;
  bool will_be_signalled = false;  // once all that has been submitted has run
  bool is_observed = false;        // the host has signalled it, or found it signalled
  const Device* device = nullptr;  // of the last command that was submitted to signal it
  uint64_t submission = 0;         // and its number
  Knowledge knowledge;
  Range ticks{};  // when that command began and ended
  std::vector<Submission*> waiters;
};

struct Event : Signal {
  static constexpr std::string_view kKind = "event";

  EventPool& pool() const { return static_cast<EventPool&>(*parent); }

  uint32_t slot = 0;
  // Whether it is counter-based. The lists that signal it decide, and a reset changes nothing.
  enum class Basis { kUndecided, kCounter, kNeverCounter } basis = Basis::kUndecided;
};

// What was appended. That of a closed list may be submitted again and again.
struct Command {
  enum class Order {
    kFree,
    kHoldsBackLater,  // later commands of its stream start after it
    kFollowsEarlier,  // it starts after the earlier ones
    kBarrier,         // both
  };

  std::string name;
  Order order = Order::kFree;
  bool is_in_order = false;
  Scope flushes = Scope::kList;
  std::vector<std::shared_ptr<Signal>> waits;
  std::shared_ptr<Signal> signal;
  std::shared_ptr<Signal> reset;
  std::vector<std::shared_ptr<Object>> uses;  // the three above included

  std::optional<Dispatch> dispatch;
  std::function<void()> action;
  Footprint footprint;                // of the action
  std::span<const std::byte> source;  // host memory that the action reads
};

// The queue behind an immediate list, or a command queue.
struct Stream {
  Device* device = nullptr;
  uint64_t id = 0;
  bool is_synchronous = false;
  uint32_t ordinal = 0;  // with the index and the device, its engine
  uint32_t index = 0;
  std::shared_ptr<Submission> gate;  // the last that holds back later commands
  // Whatever else the stream was given precedes one of these, or has been seen by the host.
  std::deque<std::shared_ptr<Submission>> open;
};

// One run of a command.
struct Submission {
  void use(std::shared_ptr<Object> object) {
    ++object->users;
    used.push_back(std::move(object));
  }

  std::shared_ptr<const Command> command;
  const Device* device = nullptr;
  uint64_t stream = 0;
  uint32_t ordinal = 0;  // these two as the stream's
  uint32_t index = 0;
  uint64_t number = 0;  // in the order of submission

  size_t unfinished_predecessors = 0;
  std::vector<Submission*> successors;
  size_t waits_passed = 0;
  Knowledge knowledge;
  std::optional<std::array<uint64_t, 2>> source_digest;  // dropped if the source may rightly change
  std::unique_ptr<Launch> launch;
  bool is_spinning = false;
  uint64_t start_tick = 0;

  bool is_finished = false;
  bool is_seen = false;  // the host knows that it has finished
  Position position;
  Footprint footprint;
  std::vector<std::shared_ptr<Object>> used;  // each counts it among its users until it is seen
};

}  // namespace gantry::sim::ze
