#include "simulators/hsa/kfd/dispatch.h"

#include "simulators/common/counter.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa::kfd {
namespace {

Counter dispatches("dispatch");
Counter instructions("wave-instructions");

}  // namespace

Dispatch::Dispatch(Gpu& gpu, const hsa_kernel_dispatch_packet_t& packet, uint64_t queue,
                   uint64_t id, Random random)
    : gpu_(gpu),
      packet_(packet),
      descriptor_(gpu.read<KernelDescriptor>(packet.kernel_object)),
      code_(gpu.code.find(gpu.chip, gpu.memory.find(gpu.index, packet.kernel_object, Access::kRead),
                          packet.kernel_object)),
      start_ticks_(gpu.ticks()),
      epoch_(gpu.memory.epoch()),
      grid_(describe_launch(queue, id), *this, gpu.spare_waves, random) {
  dispatches.add();
  check_segment_sizes(packet, descriptor_, name());
}

Launch Dispatch::describe_launch(uint64_t queue, uint64_t id) const {
  Launch launch = launch_of(packet_, descriptor_, gpu_.chip, *code_, gpu_.platform);
  launch.packet_address = as_address(&packet_);
  launch.queue_address = queue;
  launch.dispatch_id = id;
  return launch;
}

std::string Dispatch::name() const {
  const std::string entry = code_->describe(packet_.kernel_object + descriptor_.entry_offset);
  return fmt::format("kernel {} (on GPU {})", entry.substr(0, entry.rfind('+')), gpu_.index);
}

bool Dispatch::advance() {
  if (std::exchange(epoch_, gpu_.memory.epoch()) != gpu_.memory.epoch()) {
    forget_translations();
  }
  try {
    instructions.add(grid_.run(kSliceInstructions));
  } catch (Fault& fault) {
    fault.what = fmt::format("{} {}", name(), fault.what);
    throw;
  }
  return grid_.finished();
}

GlobalMemory::Mapping Dispatch::translate(uint64_t address, size_t size, Access access) {
  if (const uint64_t copy = as_address(&packet_); address - copy < sizeof(packet_)) {
    return {copy, copy + sizeof(packet_), reinterpret_cast<std::byte*>(&packet_), false};
  }
  Region region = gpu_.memory.find(gpu_.index, address, access);
  if (address + size > region.end) {
    const Region next = gpu_.memory.find(gpu_.index, region.end, access);
    if (next.backing != region.backing + (region.end - region.begin)) {
      throw Fault{Fault::Kind::kPageFault, "ran from one allocation into another", &kOutOfBounds,
                  region.end};
    }
    region.end = next.end;
  }
  return static_cast<Mapping>(region);
}

void Dispatch::check_atomic(uint64_t address, AtomicKind kind) const {
  if (!may_drop(gpu_.chip, kind)) {
    return;
  }
  const Region region = gpu_.memory.find(gpu_.index, address, Access::kWrite);
  if (region.is_fine_grained) {
    check_fine_grained_atomic(address, kind, region.owner != gpu_.index,
                              region.owner ? "fine-grained device memory" : "the host's memory");
  }
}

}  // namespace gantry::sim::hsa::kfd
