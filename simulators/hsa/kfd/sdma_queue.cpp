#include "simulators/hsa/kfd/sdma_queue.h"

#include "simulators/common/counter.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa::kfd {
namespace {

enum Opcode : uint8_t {
  kPadding = 0,
  kCopy = 1,
  kFence = 5,
  kTrap = 6,
  kPoll = 8,
  kAtomic = 10,
  kFill = 11,
  kTimestamp = 13,
  kCacheControl = 17,
};
constexpr uint32_t kLinearCopy = 0;
constexpr uint32_t kRectangleCopy = 4;
constexpr uint32_t kUntilEqual = 3;
constexpr uint32_t kAdd64 = 47;

// ROCr pads the end of its ring with words of zero, which are each a command.
constexpr int kCommandsPerStep = 64;

Counter copies("copy");

}  // namespace

// ROCr never lets a command run over the end of the ring.
class SdmaQueue::Command {
 public:
  Command(const Gpu& gpu, uint64_t address) : gpu_(gpu), address_(address) {}

  uint32_t word(uint64_t index) const { return gpu_.read<uint32_t>(address_ + 4 * index); }
  uint64_t pair(uint64_t index) const { return gpu_.read<uint64_t>(address_ + 4 * index); }
  uint64_t field(unsigned index, unsigned offset, unsigned width) const {
    return word(index) >> offset & ((uint64_t{1} << width) - 1);
  }

 private:
  const Gpu& gpu_;
  uint64_t address_;
};

SdmaQueue::SdmaQueue(Gpu& gpu, uint64_t& doorbell, const kfd_ioctl_create_queue_args& request)
    : Queue(gpu, doorbell),
      ring_(request.ring_base_address),
      ring_bytes_(request.ring_size),
      read_pointer_(request.read_pointer_address) {
  doorbell_ = 0;
}

bool SdmaQueue::advance() {
  int done = 0;
  try {
    for (; done < kCommandsPerStep && position_ < doorbell_.load(); ++done) {
      const uint64_t words = execute({gpu_, ring_ + position_ % ring_bytes_});
      if (words == 0) {
        break;
      }
      position_ += 4 * words;
      gpu_.word<uint64_t>(read_pointer_) = position_;
    }
  } catch (Fault& fault) {
    fault.what = fmt::format("a copy engine of GPU {} {}", gpu_.index, fault.what);
    throw;
  }
  return done > 0;
}

uint32_t SdmaQueue::execute(const Command& command) {
  switch (command.field(0, 0, 8)) {
    case kPadding:
      return 1 + command.field(0, 16, 14);
    case kCopy:
      if (command.field(0, 8, 8) == kLinearCopy) {
        copies.add();
        copy(command.pair(5), command.pair(3), command.field(1, 0, 30) + 1);
        return 7;
      }
      if (command.field(0, 8, 8) == kRectangleCopy) {
        copies.add();
        copy_rectangle(command);
        return 13;
      }
      break;
    case kFence:
      gpu_.word<uint32_t>(command.pair(1)) = command.word(3);
      return 4;
    case kTrap:
      gpu_.events.set(command.field(1, 0, 28));
      return 2;
    case kPoll:
      // Of a register, it flushes the host's writes, which nothing delays here.
      if (command.field(0, 31, 1) == 0) {
        return 6;
      }
      if (command.field(0, 28, 3) == kUntilEqual) {
        const uint32_t value = gpu_.word<uint32_t>(command.pair(1), Access::kRead);
        return (value & command.word(4)) == command.word(3) ? 6 : 0;
      }
      break;
    case kAtomic:
      if (command.field(0, 25, 7) == kAdd64) {
        gpu_.word<uint64_t>(command.pair(1)) += command.pair(3);
        return 8;
      }
      break;
    case kFill:
      fill(command);
      return 5;
    case kTimestamp:
      gpu_.word<uint64_t>(command.pair(1)) = gpu_.ticks();
      return 3;
    case kCacheControl:
      return 5;
    default:
      break;
  }
  throw Fault{Fault::Kind::kUnsupported,
              fmt::format("met the command {:#010x}, which is not simulated", command.word(0))};
}

void SdmaQueue::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  if (to < from + bytes && from < to + bytes) {
    broken(kOverlappingCopy, "a copy of {} bytes goes from {:#x} to {:#x}", bytes, from, to);
  }
  gpu_.copy(to, from, bytes);
}

void SdmaQueue::copy_rectangle(const Command& command) {
  const uint64_t element = uint64_t{1} << command.field(0, 29, 3);
  // Each side has five words from `first` on: its address, a corner, and two pitches.
  auto row_of = [&](unsigned first, uint64_t y, uint64_t z) {
    const uint64_t pitch = command.field(first + 3, 13, 19) + 1;
    const uint64_t slice_pitch = command.field(first + 4, 0, 28) + 1;
    return command.pair(first) + element * (command.field(first + 2, 0, 14) +
                                            (command.field(first + 2, 16, 14) + y) * pitch +
                                            (command.field(first + 3, 0, 11) + z) * slice_pitch);
  };
  for (uint64_t z = 0; z <= command.field(12, 0, 11); ++z) {
    for (uint64_t y = 0; y <= command.field(11, 16, 14); ++y) {
      copy(row_of(6, y, z), row_of(1, y, z), element * (command.field(11, 0, 14) + 1));
    }
  }
}

// The count is of bytes, less one word.
void SdmaQueue::fill(const Command& command) {
  const uint64_t first = command.pair(1);
  const uint64_t last = first + command.field(4, 0, 22);
  const uint32_t value = command.word(3);
  for (uint64_t address = first; address <= last; address += sizeof(value)) {
    gpu_.word<uint32_t>(address).store(value, std::memory_order_relaxed);
  }
}

}  // namespace gantry::sim::hsa::kfd
