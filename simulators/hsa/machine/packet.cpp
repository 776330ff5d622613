#include "simulators/hsa/machine/packet.h"

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/hsa/machine/machine.h"
#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

constexpr unsigned kReservedHeaderBits = 13;
constexpr unsigned kBadScope = 3;

Counter packets("packets");
Counter dispatches("dispatch");
Counter barriers("barrier-packets");
Counter completion_signals("packets-with-signal");
Counter system_acquires("packets-with-system-acquire");
Counter system_releases("packets-with-system-release");

}  // namespace

bool Kernargs::have_changed() const {
  return !published.empty() &&
         !std::equal(published.begin(), published.end(), allocation->locate(address));
}

void KernargLedger::add(const Kernargs& kernargs, const OperationRef& kernel, const Order& order) {
  uint64_t begin = kernargs.address;
  uint64_t end = begin + kernargs.published.size();
  auto next = blocks_.upper_bound(begin);
  if (next != blocks_.begin() &&
      std::prev(next)->first + std::prev(next)->second.bytes.size() > begin) {
    --next;
  }
  while (next != blocks_.end() && next->first < end) {
    const auto& [address, block] = *next;
    uint64_t first = std::max(begin, address);
    uint64_t count = std::min(end, address + block.bytes.size()) - first;
    if (!order.is_settled(*block.kernel) &&
        std::memcmp(&block.bytes[first - address], &kernargs.published[first - begin], count) !=
            0) {
      broken(kKernargReused, "the arguments of {} overwrote those of {} at {:#x}", kernel->name,
             block.kernel->name, first);
    }
    next = blocks_.erase(next);
  }
  blocks_.emplace(begin, Block{kernel, kernargs.published});
}

Packet::Packet(Machine& machine, const Agent& gpu, uint64_t packet_index,
               const PacketBytes& packet_bytes, std::condition_variable& wake)
    : index(packet_index),
      bytes(packet_bytes),
      accessor{machine.order.begin(&gpu, fmt::format("packet {} on GPU {}", index, gpu.gpu_index)),
               machine.order.host()} {
  packets.add();
  require(header_field(kReservedHeaderBits, 3) == 0 &&
              header_field(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2) != kBadScope &&
              header_field(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2) != kBadScope,
          kPacketFormat, "has reserved bits set in its header");
  system_acquires.add(acquire_scope() == HSA_FENCE_SCOPE_SYSTEM ? 1 : 0);
  system_releases.add(release_scope() == HSA_FENCE_SCOPE_SYSTEM ? 1 : 0);
  switch (header_field(HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE)) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
      read_dispatch(machine);
      break;
    case HSA_PACKET_TYPE_BARRIER_OR:
      needs_one_dependency = true;
      [[fallthrough]];
    case HSA_PACKET_TYPE_BARRIER_AND:
      read_barrier(machine, wake);
      break;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
      read_barrier_value(machine, wake);
      break;
    default:
      require(false, kPacketFormat, "has a type that a GPU does not take");
  }
  if (hsa_signal_t handle = as<hsa_barrier_and_packet_t>().completion_signal; handle.handle != 0) {
    completion_signals.add();
    completion = machine.signal(handle, accessor.operation->name);
    completion->completers.add(accessor.operation, machine.order);
  }
}

void Packet::require(bool condition, const Rule& rule, std::string_view problem,
                     hsa_status_t status) {
  if (!condition) {
    broken(rule, "{} {}", accessor.operation->name, problem);
    error = status;
  }
}

void Packet::read_dispatch(Machine& machine) {
  auto dispatch = as<hsa_kernel_dispatch_packet_t>();
  if (dispatches.add_and_check_failure()) {
    error = HSA_STATUS_ERROR_EXCEPTION;
  }
  const Symbol* symbol = machine.find_kernel(dispatch.kernel_object);
  if (symbol == nullptr || !symbol->kernel || &symbol->object->gpu() != accessor.operation->gpu) {
    require(false, kInvalidKernel,
            fmt::format("names {:#x}, which is not a kernel of that GPU", dispatch.kernel_object));
    return;
  }
  const KernelDescriptor& descriptor = *symbol->kernel;
  kernel = symbol;
  code_object = symbol->object->shared_from_this();
  code_object->dispatches().add(accessor.operation, machine.order);
  std::string& name = accessor.operation->name;
  name = fmt::format("kernel {} ({})",
                     std::string_view(symbol->name).substr(0, symbol->name.size() - 3), name);

  if (std::optional<Malformation> wrong = check_shape(dispatch)) {
    require(false, kPacketFormat, wrong->problem, wrong->status);
  }
  check_segment_sizes(dispatch, descriptor, name);
  if (dispatch.private_segment_size > kMaxPrivateBytes) {
    error = HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  if (descriptor.kernarg_bytes != 0) {
    read_kernargs(machine, as_address(dispatch.kernarg_address), descriptor.kernarg_bytes);
  }
}

void Packet::read_kernargs(Machine& machine, uint64_t address, uint32_t size) {
  AllocationRef allocation = machine.memory.find(address);
  const char* problem = nullptr;
  if (allocation == nullptr || !allocation->pool->is_for_kernargs()) {
    problem = "are not in the kernarg pool";
  } else if (!allocation->holds(address, size)) {
    problem = "run past the end of their allocation";
  } else if (address % 16 != 0) {
    problem = "are not aligned to 16";
  } else if ((allocation->granted & accessor.operation->gpu->as_set()) == 0) {
    problem = "are in memory that the GPU was not granted";
  }
  if (problem != nullptr) {
    broken(kKernargMemory, "the {} bytes of arguments of {}, at {:#x}, {}", size,
           accessor.operation->name, address, problem);
    return;
  }
  allocation->users.add(accessor.operation, machine.order);
  kernargs = {
      allocation, address, {allocation->locate(address), allocation->locate(address + size)}};
  machine.kernarg_ledger.add(kernargs, accessor.operation, machine.order);
}

void Packet::read_barrier(Machine& machine, std::condition_variable& wake) {
  barriers.add();
  auto barrier = as<hsa_barrier_and_packet_t>();
  require(barrier.reserved0 == 0 && barrier.reserved1 == 0 && barrier.reserved2 == 0, kPacketFormat,
          "has a reserved field that is not 0");
  for (hsa_signal_t handle : barrier.dep_signal) {
    if (handle.handle != 0) {
      SignalRef signal = machine.signal(handle, accessor.operation->name);
      signal->add_dependent(accessor.operation, machine.order);
      dependencies.emplace_back(signal, Condition{}, wake);
    }
  }
}

void Packet::read_barrier_value(Machine& machine, std::condition_variable& wake) {
  barriers.add();
  auto barrier = as<hsa_amd_barrier_value_packet_t>();
  require(barrier.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE &&
              barrier.cond <= HSA_SIGNAL_CONDITION_GTE,
          kPacketFormat, "is a vendor packet other than a barrier on a value");
  require((barrier.header.reserved | barrier.reserved0 | barrier.reserved1 | barrier.reserved2 |
           barrier.reserved3) == 0,
          kPacketFormat, "has a reserved field that is not 0");
  if (error == HSA_STATUS_SUCCESS && barrier.signal.handle != 0) {
    SignalRef signal = machine.signal(barrier.signal, accessor.operation->name);
    signal->dependents.add(accessor.operation, machine.order);
    Condition condition{static_cast<hsa_signal_condition_t>(barrier.cond), barrier.value,
                        barrier.mask};
    dependencies.emplace_back(signal, condition, wake);
  }
}

}  // namespace gantry::sim::hsa
