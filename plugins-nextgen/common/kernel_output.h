// The host's end of the buffer that carries kernels' printf, and the reason for a kernel's trap.
//
// Any thread may drain, while kernels write. The memory belongs to the caller.
#pragma once

#include <atomic>
#include <mutex>

#include "device/host_interface.h"

namespace gantry {

class KernelOutput {
 public:
  static size_t bytes_for(uint64_t ring_words);

  // `memory` has `bytes_for(ring_words)`, and `ring_words` is a power of two.
  KernelOutput(void* memory, uint64_t ring_words, int device_number);

  device::OutputBuffer* buffer() const { return buffer_; }

  // Writes all that finished kernels have sent. `faulted` says that no more will come, so that
  // records cut short are passed over. It takes no lock when there is nothing to write.
  void drain(bool faulted);

 private:
  uint64_t& ring_word(uint64_t position) const;
  void write_records(bool faulted);
  uint64_t complete_header(uint64_t position, bool faulted) const;
  void report_dropped();
  void report_failure();

  device::OutputBuffer* const buffer_;
  const uint64_t ring_words_;
  const int device_number_;

  std::mutex mutex_;  // held while writing, and to change what follows
  std::atomic<uint64_t> written_ = 0;
  std::atomic<uint64_t> dropped_reported_ = 0;
  bool failure_reported_ = false;
};

}  // namespace gantry
