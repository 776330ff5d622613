#include "simulators/level_zero/executor/work_group.h"

#include <algorithm>

#include "simulators/level_zero/executor/collectives.h"
#include "simulators/level_zero/rules.h"

namespace gantry::sim::ze {
namespace {

using State = WorkItem::State;

constexpr uint32_t kLongestTurn = 1000;
constexpr uint64_t kTicksPerSwitch = 10;
constexpr std::byte kGarbage{0xcd};

bool is_same_meeting(const abi::Collective& a, const abi::Collective& b) {
  return a.scope == b.scope && a.site == b.site && a.combine == b.combine;
}

std::vector<WorkItem*> those_who_meet(std::span<WorkItem> items, const abi::Collective& request) {
  std::vector<WorkItem*> members;
  for (WorkItem& item : items) {
    if (item.state() == State::kWaiting && is_same_meeting(item.request(), request)) {
      members.push_back(&item);
    }
  }
  return members;
}

void shuffle(std::span<WorkItem*> items, Random& random) {
  for (size_t count = items.size(); count > 1; --count) {
    std::swap(items[count - 1], items[random.below(count)]);
  }
}

}  // namespace

WorkGroup::WorkGroup(Launch& launch, uint64_t index)
    : launch_(launch),
      index_(index),
      memory_(launch.dispatch().work_group_bytes, kGarbage),
      items_(volume(launch.dispatch().group_size)),
      unfinished_(items_.size()) {
  runnable_.reserve(items_.size());
  for (WorkItem& item : items_) {
    item.join(launch, *this, runnable_.size());
    runnable_.push_back(&item);
  }
  shuffle(runnable_, launch.random());
}

uint64_t WorkGroup::run_round() {
  uint64_t ticks = kTicksPerSwitch;
  size_t kept = 0;
  for (WorkItem* item : runnable_) {
    ticks += kTicksPerSwitch + item->take_turn(1 + launch_.random().below(kLongestTurn));
    switch (item->state()) {
      case State::kFaulted:
        return ticks;
      case State::kFinished:
        --unfinished_;
        break;
      case State::kWaiting:
        ++(item->request().scope == abi::Scope::kSubGroup ? waiting_for_sub_group_
                                                          : waiting_for_group_);
        break;
      case State::kRunnable:
      case State::kSpinning:
        runnable_[kept++] = item;
        break;
    }
  }
  runnable_.resize(kept);

  size_t lanes = sub_group_size(*launch_.dispatch().kernel);
  for (size_t first = 0; waiting_for_sub_group_ != 0 && first < items_.size(); first += lanes) {
    settle_sub_group(std::span(items_).subspan(first, std::min(lanes, items_.size() - first)));
  }
  if (unfinished_ != 0 && waiting_for_group_ == unfinished_) {
    settle_work_group();
  }
  if (unfinished_ != 0 && runnable_.empty()) {
    report_divergence();
  }
  shuffle(std::span(runnable_).subspan(kept), launch_.random());
  return ticks;
}

// Lanes that have parted ways go on at the earliest operation, so that the others can catch up.
void WorkGroup::settle_sub_group(std::span<WorkItem> lanes) {
  const abi::Collective* earliest = nullptr;
  size_t unfinished = 0;
  for (const WorkItem& lane : lanes) {
    if (lane.state() == State::kRunnable) {
      return;
    }
    unfinished += lane.state() != State::kFinished ? 1 : 0;
    // A site of zero wraps round, and comes last.
    if (lane.state() == State::kWaiting && lane.request().scope == abi::Scope::kSubGroup &&
        (earliest == nullptr || lane.request().site - 1 < earliest->site - 1)) {
      earliest = &lane.request();
    }
  }
  if (earliest == nullptr) {
    return;
  }
  std::vector<WorkItem*> members = those_who_meet(lanes, *earliest);
  if (earliest->site != 0 || members.size() == unfinished) {
    waiting_for_sub_group_ -= members.size();
    release(members, sub_group_size(*launch_.dispatch().kernel));
  }
}

void WorkGroup::settle_work_group() {
  const WorkItem& first = *std::ranges::find(items_, State::kWaiting, &WorkItem::state);
  std::vector<WorkItem*> members = those_who_meet(items_, first.request());
  if (members.size() == unfinished_) {
    waiting_for_group_ = 0;
    release(members, items_.size());
  }
}

void WorkGroup::release(std::span<WorkItem* const> members, uint64_t lanes) {
  complete_collective(members, lanes);
  runnable_.insert(runnable_.end(), members.begin(), members.end());
}

void WorkGroup::report_divergence() {
  const WorkItem& first = *std::ranges::find(items_, State::kWaiting, &WorkItem::state);
  std::string description = fmt::format(
      "{} waits for ever: {} work-items wait for their group, and {} for their sub-group",
      first.describe(), waiting_for_group_, waiting_for_sub_group_);
  broken(kDivergentBarrier, "{}", description);
  launch_.note_fault(description);
}

std::byte* WorkGroup::reach(uint64_t address, uint64_t bytes) {
  const std::vector<Dispatch::Slot>& slots = launch_.dispatch().slots;
  uint64_t slot = (address - abi::kWorkGroupBase) / abi::kWorkGroupSlotBytes;
  uint64_t offset = address % abi::kWorkGroupSlotBytes;
  if (slot >= slots.size() || bytes > slots[slot].bytes || offset > slots[slot].bytes - bytes) {
    return nullptr;
  }
  return memory_.data() + slots[slot].offset + offset;
}

}  // namespace gantry::sim::ze
