#include "simulators/level_zero/executor/work_item.h"

#include <algorithm>

#include "simulators/level_zero/executor/work_group.h"
#include "simulators/level_zero/rules.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

using abi::Access;
using abi::Space;

// An access below this loses the device and breaks no rule, so that tests can ask for a fault.
constexpr uint64_t kNullBytes = 64 * kKiB;
// A turn this short may end before a spin loop has gone round once.
constexpr int32_t kLongestSpinTicks = 100;

std::string_view name_of(Space space) {
  constexpr std::string_view kNames[] = {"private", "global", "constant", "work-group", "generic"};
  return kNames[static_cast<size_t>(space)];
}

}  // namespace

void WorkItem::join(Launch& launch, WorkGroup& group, uint32_t index) {
  launch_ = &launch;
  group_ = &group;
  index_ = index;
}

void WorkItem::run_kernel() {
  WorkItem& item = running();
  const Dispatch& dispatch = item.launch().dispatch();
  dispatch.kernel->entry(dispatch.arguments.data());
  item.suspend(State::kFinished);
}

uint64_t WorkItem::take_turn(int32_t ticks) {
  if (!fiber_.is_started()) {
    fiber_.start(run_kernel);
  }
  running_ = this;
  ticks_left_ = ticks;
  fiber_.resume();
  if (state_ != State::kSpinning && (state_ != State::kRunnable || ticks > kLongestSpinTicks)) {
    launch_->note_progress();
  }
  if (state_ == State::kFinished) {
    fiber_.release();
  }
  return ticks - ticks_left_;
}

std::string WorkItem::describe() const {
  return fmt::format("kernel {} (group {}, work-item {})",
                     in_quotes(launch_->dispatch().kernel->name), group_->index(), index_);
}

void WorkItem::wake(uint64_t answer) {
  answer_ = answer;
  state_ = State::kRunnable;
}

void WorkItem::suspend(State state) {
  state_ = state;
  fiber_.suspend();
}

void WorkItem::tick() {
  if (as_address(__builtin_frame_address(0)) < fiber_.bottom()) [[unlikely]] {
    fault(kStackOverflow, fmt::format("needs more than {}", format_size(abi::kMaxPrivateBytes)));
  }
  if (--ticks_left_ <= 0) [[unlikely]] {
    suspend(State::kRunnable);
  }
}

Space WorkItem::space_of(uint64_t address) const {
  if (address >= fiber_.bottom() && address < fiber_.top()) {
    return Space::kPrivate;
  }
  // The slot before the first is counted in, to explain an underrun.
  return (address + abi::kWorkGroupSlotBytes) / abi::kWorkGroupBase == 1 ? Space::kWorkGroup
                                                                         : Space::kGlobal;
}

void* WorkItem::reach(uint64_t address, uint64_t bytes, Space space, Access access) {
  if (--ticks_left_ <= 0) [[unlikely]] {
    suspend(State::kRunnable);
  }
  if (bytes == 0) [[unlikely]] {
    return nullptr;
  }
  Space actual = space_of(address);
  if (access == Access::kAtomic) {
    check_atomic(address);
    access = Access::kSynchronise;
  }
  std::byte* storage = nullptr;
  if (actual == Space::kGlobal) {
    storage = launch_->memory().reach(address, bytes, access);
  } else if (actual == Space::kWorkGroup) {
    storage = group_->reach(address, bytes);
  } else if (bytes <= fiber_.top() - address) {
    storage = static_cast<std::byte*>(as_pointer(address));
  }
  if (storage == nullptr) [[unlikely]] {
    report_stray(address, bytes, access);
  }
  if (space != actual && space != Space::kGeneric &&
      (space != Space::kConstant || actual != Space::kGlobal)) [[unlikely]] {
    report_wrong_space(address, space);
  }

  if (actual != Space::kPrivate && access == Access::kSynchronise) {
    watch_for_spinning(address, storage, bytes);
  } else if (actual != Space::kPrivate && access == Access::kWrite) {
    launch_->note_progress();
  }
  return storage;
}

void WorkItem::check_atomic(uint64_t address) {
  if (device_window().contains(address) ||
      launch_->dispatch().rights.device->gpu->chip->has_host_atomics) {
    return;
  }
  const Allocation* allocation = launch_->space().find(address);
  if (allocation != nullptr && allocation->kind == MemoryKind::kHost) {
    fault(kHostAtomic,
          fmt::format("has an atomic operation at {}", launch_->space().describe(address)));
  }
}

// One that finds a value again is waiting for another, so it gives up its turn.
void WorkItem::watch_for_spinning(uint64_t address, const std::byte* storage, uint64_t bytes) {
  auto look = [&] {
    uint64_t value = 0;
    std::memcpy(&value, storage, std::min(bytes, sizeof value));
    return value;
  };
  auto* last = std::ranges::find(sightings_, address, &Sighting::address);
  if (last == sightings_.end()) {
    last = &sightings_[sighted_++ % sightings_.size()];
  } else if (last->value == look()) {
    suspend(State::kSpinning);
    if (last->value == look()) {
      return;
    }
  }
  *last = {address, look()};
  launch_->note_progress();
}

uint64_t WorkItem::meet(const abi::Collective& request) {
  request_ = &request;
  suspend(State::kWaiting);
  return answer_;
}

[[gnu::noinline]] void WorkItem::report_stray(uint64_t address, uint64_t bytes, Access access) {
  std::string deed =
      fmt::format("{} {} at", access == Access::kRead ? "reads" : "writes", format_size(bytes));
  if (address == 0 && access != Access::kRead) {
    fault(kNullStore, fmt::format("{} address 0", deed));
  }
  if (address < kNullBytes) {
    fault(fmt::format("{} address {:#x}", deed, address));
  }
  if (space_of(address) == Space::kWorkGroup) {
    fault(kOutOfBounds, fmt::format("{} offset {} of a work-group variable or argument", deed,
                                    static_cast<int32_t>(address)));
  }
  fault(kOutOfBounds, fmt::format("{} {}", deed, launch_->space().describe(address)));
}

[[gnu::noinline]] void WorkItem::report_wrong_space(uint64_t address, Space claimed) {
  broken(kAddressSpace, "{} reaches {} memory through a {} pointer", describe(),
         name_of(space_of(address)), name_of(claimed));
}

void WorkItem::fault(std::string_view what) {
  launch_->note_fault(fmt::format("{} {}", describe(), what));
  suspend(State::kFaulted);
  __builtin_unreachable();
}

void WorkItem::fault(const Rule& rule, std::string_view what) {
  broken(rule, "{} {}", describe(), what);
  fault(what);
}

}  // namespace gantry::sim::ze
