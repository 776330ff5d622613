// A queue of AQL packets, and the thread that processes them.
//
// The program writes the ring without a lock. The machine's lock guards everything else.
#pragma once

#include <deque>

#include "simulators/hsa/machine/dispatch.h"

namespace gantry::sim::hsa {

constexpr uint32_t kSmallestQueue = 64;
constexpr uint32_t kLargestQueue = 131072;
constexpr uint32_t kMostQueues = 128;  // for each GPU

class Queue : public Worker {
 public:
  struct ErrorCallback {
    void (*function)(hsa_status_t status, hsa_queue_t* source, void* data);
    void* data;
  };

  Queue(Machine& machine, const Agent& gpu, const hsa_queue_t& description, ErrorCallback on_error);

  hsa_queue_t* handle() { return &description_; }
  const Agent& gpu() const { return gpu_; }
  uint64_t read_index() const { return read_index_; }
  uint64_t& write_index() { return write_index_; }
  void set_profiling(bool on) { profiling_ = on; }

  void ring_doorbell(uint64_t index);
  // Stops the program unless the host has seen every kernel complete, none with a page fault.
  void check_destroyable();
  // Abandons whatever has not completed. Nothing runs afterwards.
  void inactivate(Lock& lock);

 private:
  uint16_t& header_at(uint64_t index);
  PacketBytes& slot_at(uint64_t index);
  void fetch();
  void step(Lock& lock) override;
  bool can_launch(const Packet& packet) const;
  // False if the next packet must go on waiting.
  bool launch_next();
  bool has_scratch_for(const Packet& packet);
  std::unique_ptr<Packet> consume_next();
  void advance_a_kernel(Lock& lock);
  void complete(Packet& packet);
  void report(Fault fault, const std::string& kernel);
  void fail(hsa_status_t status);
  void abandon_work();

  Machine& machine_;
  const Agent& gpu_;
  hsa_queue_t description_;
  ErrorCallback on_error_;
  Pages ring_;
  uint64_t write_index_ = 0;
  uint64_t fetch_index_ = 0;
  uint64_t read_index_ = 0;
  uint64_t last_doorbell_ = 0;
  bool profiling_ = false;
  bool halted_ = false;
  bool has_page_faulted_ = false;
  uint32_t scratch_bytes_ = 0;                         // for each work-item
  std::optional<Clock::time_point> scratch_deadline_;  // while more has been asked for

  std::deque<std::unique_ptr<Packet>> fetched_;
  std::vector<std::unique_ptr<Dispatch>> running_;
  SpareWaves spare_waves_;
  Users kernels_;
  Knowledge launched_;   // what the next packet knows, because packets start in order
  Knowledge completed_;  // what it also knows if it has the barrier bit
};

}  // namespace gantry::sim::hsa
