#include "plugins-nextgen/common/memory/copy_threads.h"

#include <pthread.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "support/bytes.h"
#include "support/log.h"
#include "support/rank.h"
#include "support/semaphore.h"
#include "support/settings.h"
#include "support/spin.h"
#include "support/system/core_set.h"
#include "support/system/signal_mask.h"

namespace gantry {
namespace {

constexpr size_t kSmallestSharedCopy = 128 * kKiB;
constexpr size_t kSmallestPart = 32 * kKiB;
// Long enough to bridge the gap between two chunks of one transfer.
constexpr auto kIdleSpin = std::chrono::microseconds(200);
// Threads that have run out of parts wait for the last, and the link waits for them all.
constexpr size_t kPartsPerThread = 16;
// A download in chunks of this size would not stay in one core's cache for the program to read.
constexpr size_t kUncachedDownloadBytes = 2 * kMiB;

using CopyFunction = void (*)(std::byte* to, const std::byte* from, size_t bytes);

void copy_through_caches(std::byte* to, const std::byte* from, size_t bytes) {
  std::memcpy(to, from, bytes);
}

// It does not read the destination first, and a device reads faster what is in no cache.
void copy_past_caches(std::byte* to, const std::byte* from, size_t bytes) {
  size_t done = 0;
#if defined(__x86_64__)
  constexpr size_t kLine = 64;
  // The processor's own prefetcher stops at the end of each page.
  constexpr size_t kAhead = 4 * kKiB;
  done = std::min(bytes, align_up(as_address(to), kLine) - as_address(to));
  std::memcpy(to, from, done);
  for (; done + kLine <= bytes; done += kLine) {
    auto* target = reinterpret_cast<__m128i*>(to + done);
    const auto* source = reinterpret_cast<const __m128i*>(from + done);
    // Unoptimised, _mm_prefetch does not compile once {fmt} has been included.
    __builtin_prefetch(as_pointer(as_address(source) + kAhead), /*rw=*/0, /*locality=*/2);
#pragma GCC unroll 4
    for (size_t i = 0; i < kLine / sizeof(__m128i); ++i) {
      _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

const CoreSet& allowed_cores() {
  static const CoreSet allowed = CoreSet::of_process();
  return allowed;
}

// The caller is one of them.
size_t copy_thread_count() {
  static const size_t count = [] {
    const size_t cores =
        allowed_cores().share(CoreSet::of_parent(), Rank::of_process().local_count);
    const size_t threads = std::clamp<size_t>(cores, 1, settings().number(Setting::kCopyThreads));
    log(GANTRY_LOG_DEBUG, "threads that share a large copy: {}", threads);
    return threads;
  }();
  return count;
}

class CopyThreads {
 public:
  explicit CopyThreads(const CoreSet& cores) : cores_(cores) {}

  const CoreSet& cores() const { return cores_; }

  bool try_copy(std::byte* to, const std::byte* from, size_t bytes, CopyFunction copy) {
    std::unique_lock lock(caller_, std::try_to_lock);
    if (!lock) {
      return false;
    }
    if (!std::exchange(started_, true)) {
      start_helpers();
    }
    job_ = {to, from, bytes,
            std::max(kSmallestPart, align_up(bytes / (kPartsPerThread * count_), 4 * kKiB)), copy};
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
    CopyFunction copy;
  };

  // A helper that cannot start only makes copies slower.
  void start_helpers() {
    const ProgramSignalsBlocked blocked;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setaffinity_np(&attributes, sizeof(cpu_set_t), &cores_.native());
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
        job_.copy(job_.to + offset, job_.from + offset,
                  std::min(job_.part_bytes, job_.bytes - offset));
        --unfinished_;
      }
    }
  }

  const CoreSet cores_;
  const size_t count_ = copy_thread_count();
  std::mutex caller_;
  bool started_ = false;
  Job job_{};
  alignas(64) std::atomic<size_t> unclaimed_ = 0;
  alignas(64) std::atomic<size_t> unfinished_ = 0;
  std::atomic<size_t> sleepers_ = 0;
  Semaphore wake_;
};

class ThreadsByDevice {
 public:
  CopyThreads& near(const std::string& pci_address) {
    std::scoped_lock lock(mutex_);
    CopyThreads*& threads = by_address_[pci_address];
    if (threads == nullptr) {
      const CoreSet cores =
          allowed_cores().narrowed_to(CoreSet::near(pci_address), copy_thread_count());
      auto same = std::ranges::find(all_, cores, &CopyThreads::cores);
      threads = same != all_.end() ? &*same : &all_.emplace_back(cores);
      log(GANTRY_LOG_DEBUG,
          "the copy threads for PCI address {} may use {} of the process's {} cores",
          pci_address.empty() ? "unknown" : pci_address, cores.size(), allowed_cores().size());
    }
    return *threads;
  }

 private:
  std::mutex mutex_;
  std::list<CopyThreads> all_;
  std::map<std::string, CopyThreads*> by_address_;
};

}  // namespace

void parallel_memcpy(const gantry_device_info& device, gantry_direction direction, void* to,
                     const void* from, size_t bytes) {
  if (bytes < kSmallestSharedCopy) {
    std::memcpy(to, from, bytes);
    return;
  }
  static auto* const threads = new ThreadsByDevice;
  auto* target = static_cast<std::byte*>(to);
  const auto* source = static_cast<const std::byte*>(from);
  const bool upload = direction == GANTRY_HOST_TO_DEVICE;
  // Several threads that write past the caches slow the link's own writes by more than they gain.
  const CopyFunction shared = upload ? copy_past_caches : copy_through_caches;
  if (copy_thread_count() == 1 ||
      !threads->near(device.pci_address).try_copy(target, source, bytes, shared)) {
    (bytes >= kUncachedDownloadBytes ? copy_past_caches : shared)(target, source, bytes);
  }
}

}  // namespace gantry
