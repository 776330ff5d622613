// The host's end of one buffer that carries kernels' printf and Fortran output, their calls of host
// functions, and the reason for a trap.
//
// Any thread may call anything here, while kernels write. The memory belongs to the caller. With
// nothing to write, `poll` and `flush` take no lock.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "plugins-nextgen/common/output/fortran_records.h"
#include "plugins-nextgen/common/output/output_ring.h"
#include "plugins-nextgen/common/output/text_backlog.h"

namespace gantry {

class KernelOutput {
 public:
  // The first two are as for an OutputRing.
  KernelOutput(void* memory, uint64_t ring_words, int device_number)
      : ring_(memory, ring_words), device_number_(device_number) {}

  // Writes up to a ring of what is ready, unless another thread is at it. True if it got further.
  bool poll();
  // Writes all that finished kernels have sent. If that is held up for long, by a thread that keeps
  // a stream's lock or by an unfinished record, it leaves the rest to later calls.
  void flush();
  // No more will come, so records that were cut short are passed over.
  void flush_after_fault();
  // On a GPU that cannot trap, this is all that shows that a kernel tried to.
  bool has_trapped() const { return ring_.has_trapped(); }

 private:
  bool is_idle() const { return ring_.reserved() == written_; }
  bool write_locked(bool faulted);
  void write_up_to(uint64_t end);
  void report();

  OutputRing ring_;
  const int device_number_;

  std::mutex mutex_;  // held to read the ring, and to change the next four
  TextBacklog backlog_;
  FortranRecords fortran_;
  std::atomic<uint64_t> written_ = 0;  // the text before this position is out
  std::optional<uint64_t> stalled_at_;

  // These change under the lock of stderr.
  std::atomic<uint64_t> dropped_reported_ = 0;
  std::atomic<bool> failure_reported_ = false;
};

}  // namespace gantry
