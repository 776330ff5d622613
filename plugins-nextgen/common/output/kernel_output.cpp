#include "plugins-nextgen/common/output/kernel_output.h"

#include <cstring>

#include "plugins-nextgen/common/output/host_call.h"
#include "plugins-nextgen/common/output/printf_record.h"
#include "support/log.h"
#include "support/spin.h"

namespace gantry {
namespace {

using device::Failure;

// The thread that holds a stream's lock may be waiting for ours, and an unfinished record may be of
// a kernel whose fault nobody has noticed yet. Neither can be told from a short delay.
constexpr std::chrono::seconds kPatience{2};

template <size_t N>
std::string_view text_of(const char (&field)[N]) {
  return {field, strnlen(field, N)};
}

void log_failure(const Failure& failure, int device_number) {
  const std::string where = fmt::format("device {}, team {}, GPU thread {}", device_number,
                                        failure.block, failure.thread);
  if (failure.kind == Failure::kAssertion) {
    log(GANTRY_LOG_ERROR, "{}:{}: {}: assertion `{}` failed ({})", text_of(failure.file),
        failure.line, text_of(failure.function), text_of(failure.message), where);
  } else {
    log(GANTRY_LOG_ERROR, "{} ({})", text_of(failure.message), where);
  }
}

}  // namespace

bool KernelOutput::poll() {
  if (is_idle()) [[likely]] {
    return false;
  }
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock && write_locked(false);
}

void KernelOutput::flush() {
  if (!is_idle()) [[unlikely]] {
    write_up_to(ring_.end());
  }
  report();
}

void KernelOutput::flush_after_fault() {
  std::unique_lock lock(mutex_);
  write_locked(true);
  const uint64_t end = ring_.position();
  lock.unlock();
  write_up_to(end);
  report();
}

bool KernelOutput::write_locked(bool faulted) {
  // While another device's text goes into a slow pipe, our kernels wait and the backlog stays
  // short.
  if (!faulted && !backlog_.try_write() && TextBacklog::is_any_writing()) {
    return false;
  }
  const uint64_t start = ring_.position();
  ring_.read(faulted, [&](std::span<const uint64_t> record, bool is_for_stderr) {
    if (is_host_call(record)) {
      // What the kernel printed before the call comes before what the function prints.
      backlog_.try_write();
      answer_host_call(record, ring_.answers(), fortran_);
    } else if (FortranRecords::is_fortran(record)) {
      backlog_.try_write();
      fortran_.take(record);
    } else {
      backlog_.add(is_for_stderr ? stderr : stdout, format_printf_record(record));
    }
  });
  if (backlog_.try_write()) {
    written_ = ring_.position();
  }
  return ring_.position() != start;
}

void KernelOutput::write_up_to(uint64_t end) {
  Clock::time_point last_progress = Clock::now();
  Clock::time_point patience_ends = last_progress + kPatience;
  for (uint64_t seen = written_; seen < end;) {
    // Whoever has the mutex is writing, which takes as long as the reader of a pipe likes.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      write_locked(false);
      if (TextBacklog::is_any_writing()) {
        patience_ends = Clock::now() + kPatience;
      } else if (written_ == seen && (stalled_at_ == seen || Clock::now() > patience_ends)) {
        stalled_at_ = seen;
        return;
      }
    }
    if (const uint64_t written = written_; written != seen) {
      seen = written;
      last_progress = Clock::now();
      patience_ends = last_progress + kPatience;
    } else {
      nap(Clock::now() - last_progress);
    }
  }
}

void KernelOutput::report() {
  const Failure* failure = ring_.failure();
  if (ring_.dropped() == dropped_reported_ && (failure == nullptr || failure_reported_))
      [[likely]] {
    return;
  }
  // A second thread must not go on to end the program before the first has said why.
  flockfile(stderr);
  const uint64_t dropped = ring_.dropped();
  if (const uint64_t more = dropped - dropped_reported_.exchange(dropped); more != 0) {
    log(GANTRY_LOG_WARN,
        "device {}: {} calls of printf were lost because the buffer was full; kernels from an "
        "earlier Gantry do not wait for room, so build them again or raise "
        "GANTRY_PRINTF_BUFFER_SIZE",
        device_number_, more);
  }
  if (failure != nullptr && !failure_reported_) {
    log_failure(*failure, device_number_);
    failure_reported_ = true;
  }
  funlockfile(stderr);
}

}  // namespace gantry
