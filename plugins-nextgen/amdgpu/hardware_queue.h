// One HSA queue: a ring of AQL packets that several of the table's queues may write to. Any thread
// may call anything here.
//
// A batch of packets is published in index order, and the doorbell is rung once. When the ring is
// full, the writer waits, and so does everyone behind it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "plugins-nextgen/amdgpu/health.h"

namespace gantry::amdgpu {

// One of the two kinds of packet that the plugin sends. Both have the same first and last fields.
union Packet {
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
};

constexpr uint16_t kBarrierBit = 1 << HSA_PACKET_HEADER_BARRIER;

constexpr uint16_t packet_header(hsa_packet_type_t type, hsa_fence_scope_t acquire,
                                 hsa_fence_scope_t release) {
  return type << HSA_PACKET_HEADER_TYPE | acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

class HardwareQueue {
 public:
  // `packets` is a size that the agent allows. A fault in the queue is reported to `health`.
  static Result<std::unique_ptr<HardwareQueue>> create(hsa_agent_t agent, uint32_t packets,
                                                       Health& health);
  // The application's queue, whose faults go to its own callback.
  static Result<std::unique_ptr<HardwareQueue>> adopt(hsa_queue_t* queue, Health& health);
  HardwareQueue(const HardwareQueue&) = delete;
  ~HardwareQueue();

  hsa_queue_t* handle() const { return queue_; }

  // A batch holds a few packets at most. If its last is a dispatch, `kernel_name` outlives the
  // queue. If that packet lowers a counter, `final_count` is what it leaves there. Gives its index.
  // Fails only if the device is lost.
  Result<uint64_t> submit(std::span<const Packet> batch, const char* kernel_name,
                          std::optional<hsa_signal_value_t> final_count = {});
  void note_completed(uint64_t index);
  // From now on, a packet leaves its times in its completion signal.
  Status start_profiling();
  // Adds the kernels that may be running. It takes no lock, so a fault handler may call it.
  // Tickets show only what the host has waited for; the read index also rules out the kernels that
  // have finished since, and those that have not started.
  void list_running(std::set<std::string_view>& kernel_names) const;

  // How many of the table's queues have unfinished work here.
  std::atomic<uint32_t> borrowers{0};

 private:
  // What is known of the packet in one slot of the ring.
  struct Record {
    std::atomic<uint64_t> index{UINT64_MAX};
    std::atomic<uint64_t> completed_index{UINT64_MAX};
    std::atomic<const char*> kernel_name{nullptr};
    std::atomic<bool> waits_for_earlier{false};
    std::atomic<uint64_t> counter{0};  // a signal's handle, which lasts until it is noted complete
    std::atomic<hsa_signal_value_t> final_count{0};

    bool is_known_unfinished() const;
  };

  explicit HardwareQueue(Health& health) : health_(health) {}
  static void on_error(hsa_status_t status, hsa_queue_t* source, void* self);
  Packet& slot(uint64_t index) const;
  Record& record(uint64_t index) const { return records_[index & (queue_->size - 1)]; }
  uint32_t quarter() const { return queue_->size / 4; }
  Status wait_for_slot(uint64_t index);
  void publish(uint64_t index, const Packet& packet, const char* kernel_name,
               std::optional<hsa_signal_value_t> final_count);

  Health& health_;
  hsa_queue_t* queue_ = nullptr;
  bool is_adopted_ = false;
  std::unique_ptr<Record[]> records_;
  std::atomic<uint64_t> last_completed_{0};

  std::mutex mutex_;         // locked from reserving a batch to ringing the doorbell
  uint64_t read_index_ = 0;  // as last seen
  bool is_profiling_ = false;
};

// " in kernel 'a'", " in one of the kernels 'a', 'b'", or nothing.
std::string blame(const std::set<std::string_view>& kernel_names);

}  // namespace gantry::amdgpu
