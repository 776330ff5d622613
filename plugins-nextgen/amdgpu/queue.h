// An in-order queue of the table, made of packets on a borrowed hardware queue and of copies on the
// engines. One thread at a time.
//
// Order. A packet follows a packet by its barrier bit. Everything else follows by a pooled signal:
// a copy lists it as a dependency, and a packet gets a barrier-AND packet in front. Work depends
// only on work submitted before it, so queues that share hardware cannot deadlock.
// An exclusive queue may wait for anything, so its copies reach an engine only once they can run.
//
// Signals. A packet gets one only if something will wait for it. If only the host will, it is the
// queue's own counter, which falls by one each time and so never has to be reset.
//
// Fences. A packet with a signal releases its writes to the whole system, and any other only to
// the GPU. Every kernel acquires from the whole system, because the table lets the host write to
// pinned memory before any launch without saying so.
//
// When the timeline or the argument ring is full, submitting waits for the oldest work.
#pragma once

#include "plugins-nextgen/amdgpu/module.h"
#include "plugins-nextgen/amdgpu/timeline.h"

namespace gantry::amdgpu {

class Queue {
 public:
  explicit Queue(Device& device) : device_(device), timeline_(device.health) {}
  Queue(const Queue&) = delete;
  ~Queue();

  Status start(bool exclusive);
  // An exclusive queue on the application's hardware queue.
  Status start_on(hsa_queue_t* native);
  Device& device() const { return device_; }
  // Null unless the queue is exclusive.
  hsa_queue_t* native_queue() const { return exclusive_ ? hardware_->handle() : nullptr; }

  // These seven take the table's work flags. On success, `last_ticket` is theirs.
  Status mark(uint32_t flags);
  Status launch(const gantry_launch& launch, uint32_t flags);
  Status launch_timed(const gantry_launch& launch, uint32_t begin, uint32_t end, uint32_t flags);
  Status transfer(const Transfer& transfer, uint32_t flags);
  // A signal that falls to 0 after all that is on the queue.
  Result<Signal> record(uint32_t flags);
  // Blocks an exclusive queue until `signal` is 0. `share` is empty for the application's signal.
  Status await(hsa_signal_t signal, Signal share, uint32_t flags);
  Status timestamp(uint32_t number, uint32_t flags);
  gantry_ticket last_ticket() const { return last_ticket_; }
  // Has the next packet note its times in its signal.
  Status start_profiling() { return hardware_queue().start_profiling(); }
  // In ticks of HSA's system clock.
  Result<uint64_t> read_timestamp(uint32_t number) const;

  // Notices what has completed, after sleeping for the oldest work or until the time is up.
  Status advance(uint64_t sleep_nanoseconds);
  gantry_ticket completed() const { return timeline_.completed(); }
  // Waits for all that has been submitted.
  Status drain();

 private:
  // The last work, which the next must follow.
  struct Tail {
    enum Kind { kFinished, kPacket, kCopy };

    Kind kind = kFinished;
    gantry_ticket ticket = 0;
    Signal signal;  // a copy always has one
  };

  // One end of a profiled packet.
  struct Timestamp {
    Signal signal;
    bool is_start = false;
  };

  Status prepare();
  Status dispatch(const gantry_launch& launch, uint32_t flags, bool is_timed);
  void take_timestamp_from_tail(uint32_t number, bool is_start);
  Result<std::byte*> place_arguments(const KernelMetadata& kernel);
  HardwareQueue& hardware_queue();
  Status submit_barrier(uint32_t flags, bool needs_signal);
  Status submit_packet(Packet packet, const Kernel* kernel, uint32_t flags, bool needs_signal);
  Status start_when_ready(const Transfer& transfer, hsa_signal_t completion);
  void set_busy(bool is_busy);
  void retain_tail_signal();

  Device& device_;
  bool exclusive_ = false;
  HardwareQueue* hardware_ = nullptr;  // the one last borrowed, or the exclusive one
  bool is_borrowing_ = false;
  bool is_busy_ = false;
  hsa_signal_t counter_{};
  hsa_signal_value_t counter_value_ = INT64_MAX / 2;  // once all that is submitted has completed
  std::byte* argument_buffer_ = nullptr;

  Timeline timeline_;
  gantry_ticket last_ticket_ = 0;
  Tail tail_;
  std::vector<Timestamp> timestamps_;
};

}  // namespace gantry::amdgpu

struct gantry_queue : gantry::amdgpu::Queue {
  using Queue::Queue;
};
