// Objects that one thread at a time borrows, and that are never destroyed while the pool lives.
//
// Any thread may borrow, and any thread may give back. Neither takes a lock, and a thread tends to
// get the object that it had last, which is still in its cache.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

namespace gantry {

template <class T>
class LeasePool {
  struct alignas(64) Slot {
    std::unique_ptr<T> object;
    const LeasePool* pool;
    Slot* next = nullptr;
    std::atomic<bool> leased = true;

    bool try_take() { return !leased.load(std::memory_order_relaxed) && !leased.exchange(true); }
  };

 public:
  class Lease {
   public:
    Lease() = default;
    Lease(Lease&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
    Lease& operator=(Lease&& other) noexcept {
      std::swap(slot_, other.slot_);
      return *this;
    }
    ~Lease() {
      if (slot_ != nullptr) {
        slot_->leased.store(false, std::memory_order_release);
      }
    }

    explicit operator bool() const { return slot_ != nullptr; }
    T& operator*() const { return *slot_->object; }
    T* operator->() const { return slot_->object.get(); }

   private:
    friend LeasePool;
    explicit Lease(Slot* slot) : slot_(slot) {}

    Slot* slot_ = nullptr;
  };

  LeasePool() = default;
  LeasePool(const LeasePool&) = delete;
  ~LeasePool() {
    generation_.fetch_add(1);
    for (Slot* slot = head_; slot != nullptr;) {
      delete std::exchange(slot, slot->next);
    }
  }

  // Empty if every object is on loan.
  Lease try_borrow() {
    Hint& hint = hint_;
    size_t generation = generation_.load(std::memory_order_relaxed);
    Slot* const last =
        hint.generation == generation && hint.slot->pool == this ? hint.slot : nullptr;
    // Objects tend to come back in order, so the search starts after the one that was lent last.
    Slot* found = take_between(last, nullptr);
    if (found == nullptr) {
      found = take_between(head_.load(std::memory_order_acquire), last);
    }
    if (found != nullptr) {
      hint = {found, generation};
    }
    return Lease(found);
  }

  // Takes `object` into the pool, and lends it to the caller.
  Lease add(std::unique_ptr<T> object) {
    auto* slot = new Slot{std::move(object), this, head_.load()};
    while (!head_.compare_exchange_weak(slot->next, slot)) {
    }
    return Lease(slot);
  }

  // Visits every object, on loan or not.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Slot* slot = head_.load(std::memory_order_acquire); slot != nullptr; slot = slot->next) {
      visit(*slot->object);
    }
  }

  size_t count_leased() const {
    size_t count = 0;
    for (Slot* slot = head_; slot != nullptr; slot = slot->next) {
      count += slot->leased ? 1 : 0;
    }
    return count;
  }

 private:
  static Slot* take_between(Slot* first, Slot* end) {
    while (first != end && !first->try_take()) {
      first = first->next;
    }
    return first != end ? first : nullptr;
  }

  struct Hint {
    Slot* slot;
    size_t generation;
  };

  static inline constinit thread_local Hint hint_ = {};
  // Rises when any pool is destroyed, which voids the hints that may point into it.
  static inline constinit std::atomic<size_t> generation_ = 1;

  std::atomic<Slot*> head_ = nullptr;
};

}  // namespace gantry
