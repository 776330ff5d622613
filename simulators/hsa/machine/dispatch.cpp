#include "simulators/hsa/machine/dispatch.h"

#include <ctime>

#include "simulators/common/counter.h"
#include "simulators/hsa/machine/machine.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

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
  Launch launch = launch_of(
      packet.as<hsa_kernel_dispatch_packet_t>(), packet.kernel->kernel.value_or(KernelDescriptor{}),
      *packet.code_object->gpu().chip, packet.code_object->code(), machine.platform);
  launch.packet_address = kLaunchPage + offsetof(LaunchPage, packet);
  launch.queue_address = kLaunchPage + offsetof(LaunchPage, queue);
  launch.dispatch_id = packet.index;
  return launch;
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
