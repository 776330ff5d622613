// A device's events, used again and again so that a steady state creates none.
//
// An event may be reset only when the command that signals it, and every command that waits for
// it, has finished. So each of those commands keeps a reference until then, and the last reference
// returns the event. Any thread may call anything here. The pool outlives its references.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "gantry/plugin.h"
#include "plugins-nextgen/level_zero/loader.h"

namespace gantry::level_zero {

// Who sees a command's writes once its event is signalled. Reaching the host flushes more caches.
enum class Scope { kDevice, kHost };

class EventPool {
  struct Event {
    EventPool* pool;
    ze_event_handle_t handle;
    Scope scope;
    std::atomic<uint32_t> references = 0;
    uint64_t* word = nullptr;
  };

 public:
  class Reference {
   public:
    Reference() = default;
    Reference(const Reference& other) : Reference(other.event_) {}
    Reference(Reference&& other) noexcept : event_(std::exchange(other.event_, nullptr)) {}
    Reference& operator=(Reference other) noexcept {
      std::swap(event_, other.event_);
      return *this;
    }
    ~Reference();

    // Null for an empty reference.
    ze_event_handle_t get() const { return event_ != nullptr ? event_->handle : nullptr; }
    // A word of host memory that lasts as the event does, for the command that signals it to write.
    Result<uint64_t*> word() const { return event_->pool->word_of(*event_); }

   private:
    friend EventPool;
    explicit Reference(Event* event);

    Event* event_ = nullptr;
  };

  EventPool(ze_context_handle_t context, ze_device_handle_t device, ze_event_pool_flags_t flags = 0)
      : context_(context), device_(device), flags_(flags) {}
  EventPool(const EventPool&) = delete;
  ~EventPool();

  // An event that is not signalled.
  Result<Reference> take(Scope scope);

 private:
  std::vector<Event*>& idle(Scope scope) { return idle_[static_cast<size_t>(scope)]; }
  Status grow(Scope scope);
  Result<uint64_t*> word_of(Event& event);

  ze_context_handle_t context_;
  ze_device_handle_t device_;
  ze_event_pool_flags_t flags_;

  std::mutex mutex_;
  std::vector<ze_event_pool_handle_t> batches_;
  std::deque<Event> events_;
  std::array<std::vector<Event*>, 2> idle_;
  std::vector<uint64_t*> word_batches_;
  size_t words_given_ = 0;
};

using EventReference = EventPool::Reference;

}  // namespace gantry::level_zero

struct gantry_event {
  ze_event_handle_t handle;
  gantry::level_zero::EventReference reference;  // unless the event is the application's

  // Of a timed event: the event of the command that writes its timestamp, and the clock's GPU.
  gantry::level_zero::EventReference timestamp;
  const gantry_device* device = nullptr;
};
