// Reads the ring of a device::OutputBuffer while kernels write it. It trusts nothing that it finds.
//
// The memory belongs to the caller. Any thread may call what is const, and one at a time the rest.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "device/interface/host_calls.h"
#include "device/interface/records.h"

namespace gantry {

class OutputRing {
 public:
  using Visit = std::function<void(std::span<const uint64_t> record, bool is_for_stderr)>;

  static size_t bytes_for(uint64_t ring_words);

  // `memory` has `bytes_for(ring_words)`, and `ring_words` is a power of two.
  OutputRing(void* memory, uint64_t ring_words);

  uint64_t reserved() const { return load(buffer_->reserved); }
  uint64_t dropped() const { return load(buffer_->dropped); }
  bool has_trapped() const { return load(buffer_->has_trapped) != 0; }
  // Null until a kernel has failed.
  const device::Failure* failure() const;
  device::HostAnswers& answers();

  // How far it has been read.
  uint64_t position() const { return position_; }
  // The end of what kernels have had room to write, and so of all that finished ones wrote.
  uint64_t end() const;
  // Visits the records up to `end()`, and gives their room back. It stops at one that is not
  // complete, unless `faulted` says that no more will come; then it passes over it.
  void read(bool faulted, const Visit& visit);

 private:
  template <class T>
  static T load(T& shared) {
    return std::atomic_ref(shared).load(std::memory_order_acquire);
  }

  uint64_t& word_at(uint64_t position) const;
  void give_room_back();

  device::OutputBuffer* const buffer_;
  const uint64_t ring_words_;
  uint64_t position_ = 0;
  uint64_t given_back_ = 0;
  std::vector<uint64_t> record_;  // the parts so far, without their headers
};

}  // namespace gantry
