#include "simulators/hsa/kfd/aql_queue.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa_ext_amd.h>

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa::kfd {
namespace {

// What the packet processor stores in a queue's inactive signal.
enum Reason : int64_t {
  kNeedsScratch = 0x1,
  kBadPacket = 0x20,
  kReturnsScratch = 0x200,
  kNeedsWave32Scratch = 0x400,
  kApertureViolated = 0x2000'0000,
  kIllegalInstruction = 0x4000'0000,
  kTrapped = 0x8000'0000,
};

// The bits in which a driver that has exceptions reports the same.
enum Exception : uint8_t {
  kWaveTrap = 1,
  kWaveIllegalInstruction = 3,
  kWaveMemoryViolation = 4,
  kWaveApertureViolation = 5,
  kUnsupportedPacket = 19,
};

// A vendor packet that jumps to commands in the packet processor's own language, PM4.
struct Pm4Packet {
  hsa_amd_vendor_packet_header_t header;
  uint32_t jump;
  uint64_t commands;
  uint32_t reserved[10];
  hsa_signal_t completion_signal;
};
constexpr uint8_t kPm4Format = 1;
constexpr uint32_t kInvalidateCaches = 0x58;

Counter packets("packets");
Counter scratch_requests("scratch-requests");

}  // namespace

AqlQueue::AqlQueue(Gpu& gpu, uint64_t& doorbell, const kfd_ioctl_create_queue_args& request,
                   Random random)
    : Queue(gpu, doorbell),
      descriptor_(request.read_pointer_address - offsetof(amd_queue_t, read_dispatch_id)),
      ring_(request.ring_base_address),
      slots_(request.ring_size / sizeof(PacketBytes)),
      save_area_(gpu.read<SaveAreaHeader>(request.ctx_save_restore_address)),
      random_(random) {
  doorbell_ = last_doorbell_;
}

bool AqlQueue::advance() {
  const bool took_one = scratch_is_settled() && take_next_packet();
  if (running_.empty()) {
    return took_one;
  }
  auto chosen = std::next(running_.begin(), random_.below(running_.size()));
  if (chosen->advance()) {
    complete(chosen->completion(), chosen->start_ticks());
    running_.erase(chosen);
  }
  return true;
}

bool AqlQueue::take_next_packet() {
  // Producers may ring out of order, so the doorbell's value says only that there is news.
  if (const uint64_t rung = doorbell_; std::exchange(last_doorbell_, rung) != rung) {
    write_index_ = field<uint64_t>(offsetof(amd_queue_t, write_dispatch_id));
  }
  if (read_index_ == write_index_) {
    return false;
  }
  const uint64_t slot = ring_ + read_index_ % slots_ * sizeof(PacketBytes);
  const std::atomic_ref header = gpu_.word<uint16_t>(slot);
  const uint8_t type = header & 0xff;
  const bool waits_for_earlier = (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0;
  if (type == HSA_PACKET_TYPE_INVALID ||
      running_.size() >= (waits_for_earlier ? 1 : kMostOverlappingKernels)) {
    return false;
  }

  const auto packet = gpu_.read<PacketBytes>(slot);
  bool is_taken = false;
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    is_taken = take_dispatch(std::bit_cast<hsa_kernel_dispatch_packet_t>(packet));
  } else if (type == HSA_PACKET_TYPE_BARRIER_AND || type == HSA_PACKET_TYPE_BARRIER_OR) {
    is_taken = take_barrier(std::bit_cast<hsa_barrier_and_packet_t>(packet),
                            type == HSA_PACKET_TYPE_BARRIER_AND);
  } else if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC) {
    is_taken = take_vendor_packet(packet);
  } else {
    return refuse("has a type that a GPU does not take");
  }
  if (!is_taken) {
    return false;
  }
  packets.add();
  header = HSA_PACKET_TYPE_INVALID;
  field<uint64_t>(offsetof(amd_queue_t, read_dispatch_id)) = ++read_index_;
  if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    complete(std::bit_cast<hsa_barrier_and_packet_t>(packet).completion_signal, gpu_.ticks());
  }
  return true;
}

bool AqlQueue::take_dispatch(const hsa_kernel_dispatch_packet_t& packet) {
  if (std::optional<Malformation> wrong = check_shape(packet)) {
    return refuse(wrong->problem);
  }
  if (!has_scratch_for(packet)) {
    return false;
  }
  running_.emplace_back(gpu_, packet, descriptor_, read_index_, Random(random_.next(), 0));
  return true;
}

bool AqlQueue::take_barrier(const hsa_barrier_and_packet_t& packet, bool needs_all) {
  auto is_met = [&](hsa_signal_t signal) {
    return signal.handle == 0 ? needs_all : gpu_.value_of(signal) == 0;
  };
  return needs_all ? std::ranges::all_of(packet.dep_signal, is_met)
                   : std::ranges::any_of(packet.dep_signal, is_met);
}

bool AqlQueue::take_vendor_packet(const PacketBytes& packet) {
  const auto barrier = std::bit_cast<hsa_amd_barrier_value_packet_t>(packet);
  if (barrier.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE &&
      barrier.cond <= HSA_SIGNAL_CONDITION_GTE) {
    const Condition condition{static_cast<hsa_signal_condition_t>(barrier.cond), barrier.value,
                              barrier.mask};
    return barrier.signal.handle == 0 || condition.holds_for(gpu_.value_of(barrier.signal));
  }
  if (barrier.header.AmdFormat != kPm4Format) {
    return refuse("is a vendor packet of no known format");
  }
  const uint32_t opcode =
      gpu_.read<uint32_t>(std::bit_cast<Pm4Packet>(packet).commands) >> 8 & 0xff;
  if (opcode != kInvalidateCaches) {
    throw Fault{Fault::Kind::kUnsupported,
                fmt::format("the PM4 command {:#x} is not simulated", opcode)};
  }
  gpu_.code.invalidate();
  return true;
}

bool AqlQueue::refuse(std::string_view problem) {
  broken(kPacketFormat, "packet {} on GPU {} {}", read_index_, gpu_.index, problem);
  is_halted_ = true;
  raise(kUnsupportedPacket, kBadPacket);
  return false;
}

bool AqlQueue::has_scratch_for(const hsa_kernel_dispatch_packet_t& packet) {
  if (packet.private_segment_size == 0) {
    return true;
  }
  const bool is_wave32 =
      gpu_.read<KernelDescriptor>(packet.kernel_object).wave_size() == kHalfLanes;
  const uint64_t provided = field<uint32_t>(offsetof(amd_queue_t, scratch_wave64_lane_byte_size));
  if (packet.private_segment_size <= provided * (is_wave32 ? 2 : 1)) {
    if (has_property(AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE)) {
      scratch_ = Scratch::kLentOnce;
    }
    return true;
  }
  // ROCr takes the old memory away, so nothing may be running in it.
  if (running_.empty()) {
    scratch_requests.add();
    scratch_ = Scratch::kAskedFor;
    signal_inactive(is_wave32 ? kNeedsWave32Scratch : kNeedsScratch);
  }
  return false;
}

bool AqlQueue::scratch_is_settled() {
  if (scratch_ == Scratch::kLentOnce && running_.empty()) {
    scratch_ = Scratch::kReturning;
    signal_inactive(kReturnsScratch);
  } else if ((scratch_ == Scratch::kAskedFor && gpu_.value_of(inactive_signal()) == 0) ||
             (scratch_ == Scratch::kReturning &&
              !has_property(AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE))) {
    scratch_ = Scratch::kSettled;
  }
  return scratch_ == Scratch::kSettled;
}

void AqlQueue::complete(hsa_signal_t signal, uint64_t start_ticks) {
  if (signal.handle == 0) {
    return;
  }
  if (has_property(AMD_QUEUE_PROPERTIES_ENABLE_PROFILING)) {
    gpu_.word<uint64_t>(signal.handle + offsetof(amd_signal_t, start_ts)) = start_ticks;
    gpu_.word<uint64_t>(signal.handle + offsetof(amd_signal_t, end_ts)) = gpu_.ticks();
  }
  gpu_.value_of(signal) -= 1;
  gpu_.interrupt(signal);
}

void AqlQueue::signal_inactive(int64_t reason) {
  gpu_.value_of(inactive_signal()) = reason;
  gpu_.interrupt(inactive_signal());
}

void AqlQueue::raise(Fault::Kind kind) {
  running_.clear();
  if (kind == Fault::Kind::kTrap) {
    raise(kWaveTrap, kTrapped);
  } else if (kind == Fault::Kind::kIllegalInstruction) {
    raise(kWaveIllegalInstruction, kIllegalInstruction);
  } else if (kind == Fault::Kind::kApertureViolation) {
    raise(kWaveApertureViolation, kApertureViolated);
  } else if (save_area_.error_address != 0) {
    raise(kWaveMemoryViolation, 0);
  }
}

void AqlQueue::raise(unsigned exception, int64_t reason) {
  if (save_area_.error_address == 0) {
    signal_inactive(reason);
    return;
  }
  gpu_.word<uint64_t>(save_area_.error_address) |= uint64_t{1} << exception;
  gpu_.events.set(save_area_.error_event);
}

bool AqlQueue::has_property(uint32_t property) const {
  return (field<uint32_t>(offsetof(amd_queue_t, queue_properties)) & property) != 0;
}

hsa_signal_t AqlQueue::inactive_signal() const {
  return {field<uint64_t>(offsetof(amd_queue_t, queue_inactive_signal))};
}

}  // namespace gantry::sim::hsa::kfd
