#include "plugins-nextgen/common/kernel_output.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

#include "plugins-nextgen/common/printf_record.h"
#include "support/log.h"

namespace gantry {
namespace {

using device::Failure;
using device::OutputBuffer;

// How long a running kernel gets to finish a record that lies ahead of a finished kernel's.
constexpr std::chrono::seconds kPatience{2};

template <class T>
T load(T& shared) {
  return std::atomic_ref(shared).load(std::memory_order_acquire);
}

template <size_t N>
std::string_view text_of(const char (&field)[N]) {
  return {field, strnlen(field, N)};
}

}  // namespace

size_t KernelOutput::bytes_for(uint64_t ring_words) {
  return sizeof(OutputBuffer) + ring_words * sizeof(uint64_t);
}

KernelOutput::KernelOutput(void* memory, uint64_t ring_words, int device_number)
    : buffer_(static_cast<OutputBuffer*>(std::memset(memory, 0, bytes_for(ring_words)))),
      ring_words_(ring_words),
      device_number_(device_number) {
  buffer_->ring_words = ring_words;
}

void KernelOutput::drain(bool faulted) {
  if (!faulted && load(buffer_->reserved) == written_ &&
      load(buffer_->dropped) == dropped_reported_) [[likely]] {
    return;
  }
  std::scoped_lock lock(mutex_);
  write_records(faulted);
  report_dropped();
  report_failure();
}

uint64_t& KernelOutput::ring_word(uint64_t position) const {
  return reinterpret_cast<uint64_t*>(buffer_ + 1)[position & (ring_words_ - 1)];
}

void KernelOutput::write_records(bool faulted) {
  uint64_t position = written_;
  const uint64_t end = position + std::min(load(buffer_->reserved) - position, ring_words_);
  std::vector<uint64_t> words;
  while (position < end) {
    const uint64_t header = complete_header(position, faulted);
    const bool is_complete = (header & OutputBuffer::kComplete) != 0;
    if (!is_complete && !faulted) {
      break;
    }
    words.resize(std::clamp<uint64_t>(header & OutputBuffer::kLengthMask, 1, end - position));
    for (uint64_t& word : words) {
      word = std::exchange(ring_word(position++), 0);
    }
    std::atomic_ref(buffer_->consumed).store(position, std::memory_order_release);
    if (is_complete) {
      const std::string text = format_printf_record(std::span(words).subspan(1));
      std::fwrite(text.data(), 1, text.size(),
                  (header & OutputBuffer::kToStderr) != 0 ? stderr : stdout);
    }
  }
  std::fflush(stdout);
  written_ = position;
}

// Gives the header as it stands if it does not become complete.
uint64_t KernelOutput::complete_header(uint64_t position, bool faulted) const {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  uint64_t header = load(ring_word(position));
  while ((header & OutputBuffer::kComplete) == 0 && !faulted &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
    header = load(ring_word(position));
  }
  return header;
}

void KernelOutput::report_dropped() {
  const uint64_t dropped = load(buffer_->dropped);
  if (const uint64_t more = dropped - dropped_reported_.exchange(dropped); more != 0) {
    log(GANTRY_LOG_WARN,
        "device {}: {} calls of printf were lost because the buffer was full; raise "
        "GANTRY_PRINTF_BUFFER_SIZE",
        device_number_, more);
  }
}

void KernelOutput::report_failure() {
  Failure& failure = buffer_->failure;
  if (load(failure.state) != Failure::kWritten || std::exchange(failure_reported_, true)) {
    return;
  }
  const std::string where = fmt::format("device {}, team {}, GPU thread {}", device_number_,
                                        failure.block, failure.thread);
  if (failure.kind == Failure::kAssertion) {
    log(GANTRY_LOG_ERROR, "{}:{}: {}: assertion `{}` failed ({})", text_of(failure.file),
        failure.line, text_of(failure.function), text_of(failure.message), where);
  } else {
    log(GANTRY_LOG_ERROR, "{} ({})", text_of(failure.message), where);
  }
}

}  // namespace gantry
