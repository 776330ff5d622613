#include "simulators/hsa/machine/copy_engine.h"

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/hsa/rules.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint64_t kWatchedSourceBytes = 4 * kKiB;
// How far ahead of the oldest copy an engine looks.
constexpr uint32_t kReorderWindow = 4;

Counter copies("copy");
Counter bytes_copied("copy-bytes");

}  // namespace

std::byte* Transfer::Side::locate(uint64_t inside) const {
  return allocation != nullptr ? allocation->locate(inside)
                               : static_cast<std::byte*>(as_pointer(inside));
}

template <class Visit>
void Transfer::for_each_run(Visit visit) const {
  for (uint64_t slice = 0; slice < slices; ++slice) {
    for (uint64_t row = 0; row < rows; ++row) {
      visit(to.address + slice * to.slice_pitch + row * to.row_pitch,
            from.address + slice * from.slice_pitch + row * from.row_pitch);
    }
  }
}

uint64_t Transfer::extent(const Side& side) const {
  return (slices - 1) * side.slice_pitch + (rows - 1) * side.row_pitch + width;
}

void Transfer::resolve(const Memory& memory, GpuSet gpus, bool xnack) {
  resolve_side(from, "source", memory, gpus, xnack);
  resolve_side(to, "destination", memory, gpus, xnack);
  for_each_run([&](uint64_t to_run, uint64_t from_run) {
    if (std::max(to_run, from_run) - std::min(to_run, from_run) < width) {
      broken(kOverlappingCopy, "{} bytes are copied from {:#x} to {:#x}", width, from_run, to_run);
    }
  });
}

void Transfer::resolve_side(Side& side, const char* role, const Memory& memory, GpuSet gpus,
                            bool xnack) const {
  uint64_t size = extent(side);
  side.allocation = memory.find_near(side.address);
  if (side.allocation == nullptr && !DeviceWindow::get().contains(side.address)) {
    if (gpus != 0 && !xnack) {
      broken(kUnpinnedCopy, "the {} of a copy, {:#x}, is {}", role, side.address,
             memory.find_lock(side.address) != nullptr ? "the host's address of a locked range"
                                                       : "pageable");
    }
    if (!host_has_mapped(side.address, size)) {
      stop(fmt::format("the {} of a copy, {} bytes at {:#x}, is not mapped", role, size,
                       side.address));
    }
    return;
  }
  if (side.allocation == nullptr || !side.allocation->holds(side.address, size)) {
    std::string problem = fmt::format(
        "the {} of a copy, {} bytes at {:#x}, lies outside {}", role, size, side.address,
        side.allocation != nullptr ? side.allocation->describe() : "every allocation");
    broken(kOutOfBounds, "{}", problem);
    stop(problem);
  }
  // With XNACK a device reaches all host memory.
  bool needs_grant = !xnack || side.allocation->pool->owner->is_gpu();
  if (GpuSet lacking = gpus & ~side.allocation->granted; lacking != 0 && needs_grant) {
    broken(kNoAccessGrant, "the {} of a copy is in {}, which GPU {} may not touch", role,
           side.allocation->describe(), std::countr_zero(lacking));
  }
}

void Transfer::record(const Accessor& accessor) const {
  for_each_run([&](uint64_t to_run, uint64_t from_run) {
    if (from.allocation != nullptr) {
      from.allocation->history.record(accessor, Access::kRead, from_run, from_run + width);
    }
    if (to.allocation != nullptr) {
      to.allocation->history.record(accessor, Access::kWrite, to_run, to_run + width);
    }
  });
}

void Transfer::move_bytes() const {
  for_each_run([&](uint64_t to_run, uint64_t from_run) {
    std::memmove(to.locate(to_run), from.locate(from_run), width);
  });
}

CopyEngine::CopyEngine(Order& order, Pace& pace, Random random)
    : Worker("sim-copies", pace, random), order_(order), pace_(pace) {}

void CopyEngine::submit(const Transfer& transfer, const std::vector<SignalRef>& dependencies,
                        const SignalRef& completion) {
  uint64_t size = transfer.width * transfer.rows * transfer.slices;
  OperationRef operation =
      order_.begin(nullptr, fmt::format("the copy of {} bytes from {:#x} to {:#x}", size,
                                        transfer.from.address, transfer.to.address));
  if (const Operation* other = completion->completers.find_unsettled(order_)) {
    broken(kSharedCopySignal, "{} shares its signal with {}", operation->name, other->name);
  }
  completion->completers.add(operation, order_);
  for (const Transfer::Side* side : {&transfer.to, &transfer.from}) {
    if (side->allocation != nullptr) {
      side->allocation->users.add(operation, order_);
    }
  }
  bytes_copied.add(size);
  Copy& copy = copies_.emplace_back(Copy{transfer,
                                         {operation, order_.host()},
                                         {},
                                         completion,
                                         pace_.hold(random_),
                                         copies.add_and_check_failure()});
  for (const SignalRef& dependency : dependencies) {
    dependency->add_dependent(operation, order_);
    copy.dependencies.emplace_back(dependency, Condition{}, wake_);
  }
  // Changes by devices show in the access history. Those by the host can only be seen like this.
  const AllocationRef& source = transfer.from.allocation;
  if (source != nullptr && !source->pool->owner->is_gpu() &&
      std::ranges::all_of(copy.dependencies, &Watch::holds)) {
    const std::byte* start = transfer.from.locate(transfer.from.address);
    copy.source_start.assign(start, start + std::min(transfer.width, kWatchedSourceBytes));
  }
  wake();
}

const Operation* CopyEngine::find_waiting_for(const Signal& signal) const {
  for (const Copy& copy : copies_) {
    for (const Watch& dependency : copy.dependencies) {
      if (&dependency.signal() == &signal && !dependency.holds()) {
        return copy.accessor.operation.get();
      }
    }
  }
  return nullptr;
}

// Copies that are ready finish in any order, but one that is not blocks those behind it, as it does
// in a real engine's ring.
void CopyEngine::step(Lock& lock) {
  uint32_t ready = 0;
  for (auto copy = copies_.begin(); copy != copies_.end() && ready < kReorderWindow;
       ++copy, ++ready) {
    observe(copy->dependencies, copy->accessor.knowledge);
    if (!copy->dependencies.empty()) {
      break;
    }
  }
  if (ready == 0) {
    sleep(lock);
    return;
  }
  auto chosen = std::next(copies_.begin(), random_.below(ready));
  if (!sleep_if_held(chosen->hold, lock)) {
    run(*chosen, lock);
    copies_.erase(chosen);
  }
}

void CopyEngine::run(Copy& copy, Lock& lock) {
  auto& [operation, knowledge] = copy.accessor;
  Signal& completion = *copy.completion;
  uint64_t start_ticks = system_ticks();
  if (copy.fails) {
    order_.note_failure();
  } else {
    copy.transfer.record(copy.accessor);
    Unlocked unlocked(lock);
    const std::byte* source = copy.transfer.from.locate(copy.transfer.from.address);
    if (!std::equal(copy.source_start.begin(), copy.source_start.end(), source)) {
      broken(kCopySourceChanged, "the source of {} changed after it was submitted",
             operation->name);
    }
    copy.transfer.move_bytes();
  }
  knowledge.complete(*operation);
  completion.start_ticks = start_ticks;
  completion.end_ticks = system_ticks();
  completion.set(copy.fails ? -1 : completion.value - 1, knowledge);
}

}  // namespace gantry::sim::hsa
