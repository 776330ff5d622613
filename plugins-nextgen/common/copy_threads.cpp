#include "plugins-nextgen/common/copy_threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "support/bytes.h"
#include "support/semaphore.h"
#include "support/settings.h"
#include "support/signal_mask.h"
#include "support/spin.h"

namespace gantry {
namespace {

constexpr size_t kSmallestSharedCopy = 128 * kKiB;
constexpr size_t kSmallestPart = 32 * kKiB;
// Long enough to bridge the gap between two chunks of one transfer.
constexpr auto kIdleSpin = std::chrono::microseconds(200);
constexpr size_t kPartsPerThread = 4;

void copy_for(Reader reader, std::byte* to, const std::byte* from, size_t bytes) {
  size_t done = 0;
#if defined(__x86_64__)
  constexpr size_t kLine = 64;
  if (reader == Reader::kDevice) {
    done = std::min(bytes, align_up(as_address(to), kLine) - as_address(to));
    std::memcpy(to, from, done);
    for (; done + kLine <= bytes; done += kLine) {
      auto* target = reinterpret_cast<__m128i*>(to + done);
      const auto* source = reinterpret_cast<const __m128i*>(from + done);
#pragma GCC unroll 4
      for (size_t i = 0; i < kLine / sizeof(__m128i); ++i) {
        _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
      }
    }
    _mm_sfence();
  }
#else
  (void)reader;
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

class CopyThreads {
 public:
  CopyThreads() {
    // The main thread's mask: the caller's may be a single place of a bound team.
    if (sched_getaffinity(getpid(), sizeof allowed_, &allowed_) == 0) {
      count_ = std::min<size_t>(CPU_COUNT(&allowed_), settings().number(Setting::kCopyThreads));
    }
  }

  size_t count() const { return count_; }

  bool try_copy(std::byte* to, const std::byte* from, size_t bytes, Reader reader) {
    std::unique_lock lock(caller_, std::try_to_lock);
    if (!lock) {
      return false;
    }
    if (!std::exchange(started_, true)) {
      start_helpers();
    }
    job_ = {to, from, bytes,
            std::max(kSmallestPart, align_up(bytes / (kPartsPerThread * count_), 4 * kKiB)),
            reader};
    const size_t parts = divide_up(bytes, job_.part_bytes);
    unfinished_ = parts;
    unclaimed_ = parts;
    for (size_t asleep = sleepers_.exchange(0); asleep > 0; --asleep) {
      wake_.release();
    }
    // The caller never waits for a helper to wake, only for parts that one has begun.
    copy_parts();
    for (Clock::time_point start = Clock::now(); unfinished_ != 0;) {
      spin_once(Clock::now() - start);
    }
    return true;
  }

 private:
  struct Job {
    std::byte* to;
    const std::byte* from;
    size_t bytes;
    size_t part_bytes;
    Reader reader;
  };

  // A helper that cannot start only makes copies slower.
  void start_helpers() {
    const ProgramSignalsBlocked blocked;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setaffinity_np(&attributes, sizeof allowed_, &allowed_);
    for (size_t i = 1; i < count_; ++i) {
      pthread_t thread;
      pthread_create(&thread, &attributes, help, this);
    }
    pthread_attr_destroy(&attributes);
  }

  static void* help(void* argument) {
    pthread_setname_np(pthread_self(), "gantry-copy");
    auto& self = *static_cast<CopyThreads*>(argument);
    while (true) {
      self.copy_parts();
      self.await_work();
    }
  }

  // A job that is posted just as a helper falls asleep goes on without it.
  void await_work() {
    for (Clock::time_point start = Clock::now(); unclaimed_ == 0;) {
      const Duration waited = Clock::now() - start;
      if (waited > kIdleSpin) {
        ++sleepers_;
        wake_.acquire();
        return;
      }
      spin_once(waited);
    }
  }

  void copy_parts() {
    for (size_t left = unclaimed_; left > 0; left = unclaimed_) {
      if (unclaimed_.compare_exchange_weak(left, left - 1)) {
        // The job cannot change until this part is finished.
        const size_t offset = (left - 1) * job_.part_bytes;
        copy_for(job_.reader, job_.to + offset, job_.from + offset,
                 std::min(job_.part_bytes, job_.bytes - offset));
        --unfinished_;
      }
    }
  }

  cpu_set_t allowed_{};
  size_t count_ = 1;
  std::mutex caller_;
  bool started_ = false;
  Job job_{};
  alignas(64) std::atomic<size_t> unclaimed_ = 0;
  alignas(64) std::atomic<size_t> unfinished_ = 0;
  std::atomic<size_t> sleepers_ = 0;
  Semaphore wake_;
};

CopyThreads& copy_threads() {
  static auto* const threads = new CopyThreads;
  return *threads;
}

}  // namespace

size_t copy_thread_count() {
  return copy_threads().count();
}

void parallel_memcpy(void* to, const void* from, size_t bytes, Reader reader) {
  if (bytes < kSmallestSharedCopy || copy_thread_count() == 1 ||
      !copy_threads().try_copy(static_cast<std::byte*>(to), static_cast<const std::byte*>(from),
                               bytes, reader)) {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace gantry
