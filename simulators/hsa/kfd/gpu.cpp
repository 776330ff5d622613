#include "simulators/hsa/kfd/gpu.h"

#include "simulators/hsa/isa/clock.h"

namespace gantry::sim::hsa::kfd {

std::span<std::byte> Gpu::locate(uint64_t address, uint64_t most, Access access) const {
  const Region region = memory.find(index, address, access);
  return {region.backing + (address - region.begin), std::min(most, region.end - address)};
}

void Gpu::read(uint64_t address, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const std::span<std::byte> part = locate(address + done, bytes.size() - done, Access::kRead);
    std::memcpy(&bytes[done], part.data(), part.size());
    done += part.size();
  }
}

void Gpu::copy(uint64_t to, uint64_t from, uint64_t bytes) const {
  for (uint64_t done = 0; done < bytes;) {
    const std::span<std::byte> part = locate(to + done, bytes - done, Access::kWrite);
    read(from + done, part);
    done += part.size();
  }
}

void Gpu::interrupt(hsa_signal_t signal) const {
  const auto mailbox = read<uint64_t>(signal.handle + offsetof(amd_signal_t, event_mailbox_ptr));
  if (mailbox != 0) {
    const auto event = read<uint32_t>(signal.handle + offsetof(amd_signal_t, event_id));
    word<uint64_t>(mailbox) = event;
    events.set(event);
  }
}

uint64_t Gpu::ticks() const {
  return system_ticks() / (kSystemTicksPerSecond / chip.realtime_hz);
}

}  // namespace gantry::sim::hsa::kfd
