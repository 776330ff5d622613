#include "simulators/hsa/machine/dispatch.h"

#include <ctime>

#include "simulators/common/counter.h"
#include "simulators/hsa/machine/machine.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

// About a millisecond, after which the queue looks at its other work.
constexpr uint64_t kSliceInstructions = 20'000;

Counter instructions("wave-instructions");
Counter kernel_time("kernel-cpu-nanoseconds");

uint64_t thread_nanoseconds() {
  timespec now{};
  if (options().stats) {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  }
  return now.tv_sec * kSystemTicksPerSecond + now.tv_nsec;
}

}  // namespace

Dispatch::Dispatch(Machine& machine, std::unique_ptr<Packet> packet, SpareWaves& spare_waves,
                   Random random)
    : packet_(std::move(packet)),
      memory_(machine.memory, machine.order, packet_->accessor, machine.platform.xnack,
              std::as_writable_bytes(std::span(&launch_page_, 1))),
      grid_(describe_launch(machine, *packet_), memory_, spare_waves, random) {
  launch_page_.packet = packet_->bytes;
  launch_page_.queue.group_segment_aperture_base_hi = kSharedAperture >> 32;
  launch_page_.queue.private_segment_aperture_base_hi = kPrivateAperture >> 32;
}

Launch Dispatch::describe_launch(const Machine& machine, const Packet& packet) {
  auto fields = packet.as<hsa_kernel_dispatch_packet_t>();
  return {.chip = packet.code_object->gpu().chip,
          .code = &packet.code_object->code(),
          .descriptor = packet.kernel->kernel.value_or(KernelDescriptor{}),
          .descriptor_address = packet.kernel->address,
          .grid_size = {fields.grid_size_x, fields.grid_size_y, fields.grid_size_z},
          .group_size = {fields.workgroup_size_x, fields.workgroup_size_y, fields.workgroup_size_z},
          .lds_bytes = fields.group_segment_size,
          .private_bytes = fields.private_segment_size,
          .kernarg_address = as_address(fields.kernarg_address),
          .packet_address = kLaunchPage + offsetof(LaunchPage, packet),
          .queue_address = kLaunchPage + offsetof(LaunchPage, queue),
          .dispatch_id = packet.index,
          .compute_units = machine.platform.compute_units};
}

std::optional<Fault> Dispatch::advance(Lock& lock) {
  memory_.drop_stale_translations();
  std::optional<Fault> fault;
  uint64_t start = thread_nanoseconds();
  try {
    Unlocked unlocked(lock);
    instructions.add(grid_.run(kSliceInstructions));
  } catch (Fault& caught) {
    fault = std::move(caught);
  }
  // A fault is often the consequence of a broken rule, which is the more useful thing to hear of.
  if (fault || finished()) {
    if (packet_->kernargs.have_changed()) {
      broken(kKernargReused, "the arguments of {} changed before it completed",
             packet_->accessor.operation->name);
    }
    memory_.record_accesses();
  }
  kernel_time.add(thread_nanoseconds() - start);
  return fault;
}

}  // namespace gantry::sim::hsa
