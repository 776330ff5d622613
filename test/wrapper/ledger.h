// What the caller owns, and what it can know to be finished. Every class here is thread-safe.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::wrapper {

// How far the caller has been shown that a queue has come: by the queue's own reports, or by those
// of an event that was recorded on it, or of a queue that waits for such an event.
class Progress {
 public:
  bool has_reached(gantry_ticket ticket) const { return reached_ >= ticket; }
  void reach(gantry_ticket ticket);
  // Reaching `ticket` proves that `other` has reached `other_ticket`.
  void imply(gantry_ticket ticket, std::shared_ptr<Progress> other, gantry_ticket other_ticket);

 private:
  struct Implication {
    gantry_ticket ticket;
    std::shared_ptr<Progress> other;
    gantry_ticket other_ticket;
  };

  std::mutex mutex_;
  std::atomic<gantry_ticket> reached_{0};
  std::deque<Implication> implications_;
};

struct Use {
  std::shared_ptr<Progress> progress;
  gantry_ticket ticket;
};

// The last work on each queue that uses one object.
class Uses {
 public:
  void add(const Use& use);
  bool pending() const;

 private:
  mutable std::mutex mutex_;
  std::vector<Use> uses_;
};

class Device {
 public:
  Device(gantry_device* inner_device, const gantry_device_info& device_info)
      : inner(inner_device), info(device_info) {}

  // The first loss is the one that every later report repeats.
  void lose(Status cause);
  Status loss() const;
  // On a lost device nothing is pending, since nothing will complete.
  bool has_pending(const Uses& uses) const { return uses.pending() && loss().ok(); }

  void add_peer(const Device* source);
  bool has_peer(const Device* source) const;

  gantry_device* const inner;
  const gantry_device_info info;
  std::atomic<int> queues{0};
  std::atomic<int> events{0};
  std::atomic<int> modules{0};
  std::atomic<bool> has_loaded_module{false};

 private:
  mutable std::mutex mutex_;
  Status loss_;
  std::set<const Device*> peers_;
};

// Allocations and pinned ranges, of all devices.
class MemoryLedger {
 public:
  static MemoryLedger& get();

  void add_allocation(const Device& device, gantry_memory_kind kind, void* address, size_t bytes);
  void remove_allocation(const Device& device, gantry_memory_kind kind, void* address);
  void check_unpinned(const Device& device, void* host, size_t bytes);
  void add_pin(const Device& device, void* host, size_t bytes, void* device_address);
  void remove_pin(const Device& device, void* host);
  bool holds_memory_of(const Device& device);

  // These give the record of the range's uses, or null if the range is not known here. They stop
  // if it is the wrong kind of memory, or leaves its allocation.
  Uses* find_host_range(const Device& device, const void* address, size_t bytes);
  Uses* find_device_range(const Device& device, const void* address, size_t bytes);

 private:
  struct Range {
    const Device* device = nullptr;
    gantry_memory_kind kind = GANTRY_MEMORY_PINNED;
    size_t bytes = 0;
    uintptr_t host = 0;  // of a pinned range
    Uses uses;
  };
  using Ranges = std::map<uintptr_t, Range>;

  static Ranges::value_type* find_containing(Ranges& ranges, const void* address);
  Range* find_allocation(const void* address, size_t bytes);

  std::mutex mutex_;
  Ranges allocations_;
  std::map<const Device*, Ranges> pins_;  // by the device's address
};

}  // namespace gantry::wrapper
