// The points in a queue's work at which the host can see how far it has come, and the resources
// that each of them frees. One thread at a time. In a steady state it allocates nothing.
#pragma once

#include <array>

#include "plugins-nextgen/amdgpu/argument_ring.h"
#include "plugins-nextgen/amdgpu/hardware_queue.h"

namespace gantry::amdgpu {

// How the end of some work shows: `signal` falls to `value`.
struct Completion {
  hsa_signal_t signal{};
  hsa_signal_value_t value = 0;
  Signal share;  // if the signal is from the pool, and so can be depended on
};

class Timeline {
 public:
  explicit Timeline(Health& health) : health_(health) {}

  gantry_ticket completed() const { return completed_; }
  bool is_empty() const { return first_ == end_; }
  bool is_full() const { return end_ - first_ == points_.size(); }

  // What these three name is in use until the next point that is added has been reached.
  ArgumentRing& arguments() { return arguments_; }
  void retain(Signal signal) { next_.retained.push_back(std::move(signal)); }
  void note_packet(HardwareQueue& queue, uint64_t index) {
    next_.queue = &queue;
    next_.packet = index;
  }
  // Argument bytes that no point would free.
  uint64_t uncovered_argument_bytes() const { return arguments_.position() - covered_arguments_; }

  // The work up to `ticket` ends with `completion`, and has released its writes to the whole
  // system by then. The timeline is not full.
  void add(gantry_ticket ticket, Completion completion);
  // For a ticket that follows no unfinished work.
  void skip_to(gantry_ticket ticket) { completed_ = ticket; }

  // Passes every point that has been reached, having slept until the first is or the time is up.
  // Fails if the device is lost.
  Status advance(uint64_t sleep_nanoseconds);
  // Keeps every signal out of the pool for good, since work on a lost device may yet touch it.
  void abandon();

 private:
  struct Point {
    gantry_ticket ticket = 0;
    Completion completion;
    uint64_t argument_position = 0;
    std::vector<Signal> retained;
    HardwareQueue* queue = nullptr;
    uint64_t packet = 0;
  };

  void pass(Point& point);

  Health& health_;
  ArgumentRing arguments_;
  uint64_t covered_arguments_ = 0;
  gantry_ticket completed_ = 0;
  Point next_;
  // This also bounds the signals that one queue takes: the driver can wake only 4096 in all.
  std::array<Point, 128> points_;
  uint64_t first_ = 0;
  uint64_t end_ = 0;
};

}  // namespace gantry::amdgpu
