#include "plugins-nextgen/common/output/output_ring.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gantry {

using device::Failure;
using device::OutputBuffer;

size_t OutputRing::bytes_for(uint64_t ring_words) {
  return sizeof(OutputBuffer) + ring_words * sizeof(uint64_t) + sizeof(device::HostAnswers);
}

OutputRing::OutputRing(void* memory, uint64_t ring_words)
    : buffer_(static_cast<OutputBuffer*>(std::memset(memory, 0, bytes_for(ring_words)))),
      ring_words_(ring_words) {
  buffer_->ring_words = ring_words;
}

const Failure* OutputRing::failure() const {
  return load(buffer_->failure.state) == Failure::kWritten ? &buffer_->failure : nullptr;
}

device::HostAnswers& OutputRing::answers() {
  return *reinterpret_cast<device::HostAnswers*>(&word_at(0) + ring_words_);
}

uint64_t OutputRing::end() const {
  const uint64_t consumed = load(buffer_->consumed);
  return consumed + std::min(reserved() - consumed, ring_words_);
}

uint64_t& OutputRing::word_at(uint64_t position) const {
  return reinterpret_cast<uint64_t*>(buffer_ + 1)[position & (ring_words_ - 1)];
}

void OutputRing::give_room_back() {
  if (std::exchange(given_back_, position_) != position_) {
    std::atomic_ref(buffer_->consumed).store(position_, std::memory_order_release);
  }
}

void OutputRing::read(bool faulted, const Visit& visit) {
  const uint64_t start = position_;
  // Once room is given back, a part may be written that begins before a ring's length from here
  // and ends after it.
  const uint64_t available = reserved() - start;
  const uint64_t end = start + (faulted ? std::min(available, ring_words_) : available);
  while (position_ != end && position_ - start < ring_words_) {
    const uint64_t header = load(word_at(position_));
    const bool is_complete = (header & OutputBuffer::kComplete) != 0;
    if (!is_complete && !faulted) {
      break;
    }
    const uint64_t words = std::clamp<uint64_t>(header & OutputBuffer::kLengthMask, 1,
                                                std::min(end - position_, ring_words_));
    word_at(position_++) = 0;
    for (uint64_t i = 1; i < words; ++i) {
      record_.push_back(std::exchange(word_at(position_++), 0));
    }
    // Waiting threads keep reading `consumed`, which makes each store to it slow.
    if (position_ - given_back_ >= ring_words_ / 8) {
      give_room_back();
    }
    if (!is_complete) {
      record_.clear();
    } else if ((header & OutputBuffer::kContinues) == 0) {
      visit(record_, (header & OutputBuffer::kToStderr) != 0);
      record_.clear();
    }
  }
  give_room_back();
}

}  // namespace gantry
