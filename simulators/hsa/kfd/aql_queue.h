// A compute queue, and the packet processor that reads its AQL packets.
#pragma once

#include <list>

#include "simulators/hsa/kfd/dispatch.h"
#include "simulators/hsa/kfd/queue.h"

namespace gantry::sim::hsa::kfd {

class AqlQueue : public Queue {
 public:
  AqlQueue(Gpu& gpu, uint64_t& doorbell, const kfd_ioctl_create_queue_args& request, Random random);

 private:
  // ROCr's handler thread provides the memory behind private variables, and the queue stands still
  // meanwhile. The interpreter keeps its own, but a program must see the same waits.
  enum class Scratch : uint8_t { kSettled, kAskedFor, kLentOnce, kReturning };

  bool advance() override;
  void raise(Fault::Kind kind) override;

  bool take_next_packet();
  // These say whether the packet has been dealt with. If not, it is tried again.
  bool take_dispatch(const hsa_kernel_dispatch_packet_t& packet);
  bool take_barrier(const hsa_barrier_and_packet_t& packet, bool needs_all);
  bool take_vendor_packet(const PacketBytes& packet);
  bool refuse(std::string_view problem);

  bool has_scratch_for(const hsa_kernel_dispatch_packet_t& packet);
  bool scratch_is_settled();
  void complete(hsa_signal_t signal, uint64_t start_ticks);
  void signal_inactive(int64_t reason);
  void raise(unsigned exception, int64_t reason);

  // A field of the amd_queue_t.
  template <class T>
  std::atomic_ref<T> field(size_t offset) const {
    return gpu_.word<T>(descriptor_ + offset);
  }
  bool has_property(uint32_t property) const;
  hsa_signal_t inactive_signal() const;

  const uint64_t descriptor_;
  const uint64_t ring_;
  const uint64_t slots_;
  const SaveAreaHeader save_area_;
  Random random_;
  uint64_t last_doorbell_ = UINT64_MAX;
  uint64_t write_index_ = 0;  // as it was when the doorbell last rang
  uint64_t read_index_ = 0;
  std::list<Dispatch> running_;
  Scratch scratch_ = Scratch::kSettled;
};

}  // namespace gantry::sim::hsa::kfd
