#include "libomptarget/tasks/dependence_table.h"

#include <algorithm>

namespace gantry {
namespace {

using abi::Dependence;

constexpr intptr_t kAllMemory = 0;
constexpr size_t kMostIdleEntries = 64;

bool writes(const Dependence& dependence) {
  return (dependence.flags & abi::kDependenceKinds) != abi::kDependIn;
}

// Among our own tasks `inoutset` counts as a write. But such a task need not follow a host task of
// the same set, so libomp is told the true kind.
bool joins_set(const Dependence& dependence) {
  return (dependence.flags & abi::kDependenceKinds) == abi::kDependInOutSet;
}

Dependence on(intptr_t address, bool writes) {
  const uint8_t kind = writes ? abi::kDependInOut : abi::kDependIn;
  return {address, 1, address == kAllMemory ? abi::kDependOnAllMemory : kind};
}

bool is_unfinished(const std::shared_ptr<Task>& task) {
  return task != nullptr && !task->is_finished();
}

}  // namespace

bool DependenceTable::names_all_memory(Dependences dependences) {
  // omp_all_memory is given by a flag, or by the address -1.
  return std::ranges::any_of(dependences, [](const Dependence& dependence) {
    return (dependence.flags & abi::kDependOnAllMemory) != 0 || dependence.address == -1;
  });
}

DependenceTable::Entry& DependenceTable::entry_of(intptr_t address) {
  return entries_.try_emplace(address, all_memory_).first->second;
}

// The readers follow the writer, and finish after it.
void DependenceTable::follow(Task& task, const Entry& entry, bool writes) {
  if (!writes || entry.readers.empty()) {
    task.follow(entry.writer);
    return;
  }
  for (const std::shared_ptr<Task>& reader : entry.readers) {
    task.follow(reader);
  }
}

void DependenceTable::add_reader(Entry& entry, const std::shared_ptr<Task>& task) {
  // An address that is only ever read would otherwise keep every task alive.
  if (entry.readers.size() == entry.readers.capacity()) {
    std::erase_if(entry.readers, [](const auto& reader) { return reader->is_finished(); });
    entry.readers.reserve(2 * entry.readers.size());
  }
  entry.readers.push_back(task);
}

DependenceTable::DependenceList DependenceTable::add(const std::shared_ptr<Task>& task,
                                                     Dependences dependences) {
  if (names_all_memory(dependences)) {
    task->add_access({kAllMemory, true});
    add_waiter(*task, dependences);
    entries_.clear();
    all_memory_ = {.writer = task, .host_may_write = false, .host_may_read = false};
    return {on(kAllMemory, true)};
  }
  for (const Dependence& dependence : dependences) {
    task->add_access({dependence.address, writes(dependence)});
  }
  DependenceList for_host;
  for (const Dependence& dependence : dependences) {
    // libomp ignores a null address too.
    if (dependence.address == 0) {
      continue;
    }
    Entry& entry = entry_of(dependence.address);
    const bool is_write = writes(dependence);
    follow(*task, entry, is_write);
    if (entry.host_may_write || (is_write && entry.host_may_read)) {
      for_host.push_back(joins_set(dependence) ? dependence : on(dependence.address, is_write));
    }
    if (!is_write) {
      add_reader(entry, task);
      continue;
    }
    entry.writer = task;
    entry.readers.clear();
    entry.writer_is_exported = false;
    // Whatever comes later follows this task, and so the host tasks that it waits for.
    if (!joins_set(dependence)) {
      entry.host_may_write = entry.host_may_read = false;
    }
  }
  return for_host;
}

void DependenceTable::note_no_host_task(Dependences dependences) {
  for (const Dependence& dependence : dependences) {
    if (const auto found = entries_.find(dependence.address);
        found != entries_.end() && !joins_set(dependence)) {
      found->second.host_may_write = false;
    }
  }
}

void DependenceTable::add_waiter(Task& waiter, Dependences dependences) const {
  if (names_all_memory(dependences)) {
    follow(waiter, all_memory_, true);
    for (const auto& [address, entry] : entries_) {
      follow(waiter, entry, true);
    }
    return;
  }
  for (const Dependence& dependence : dependences) {
    const auto found = entries_.find(dependence.address);
    follow(waiter, found != entries_.end() ? found->second : all_memory_, writes(dependence));
  }
}

// No host task has named the address since those tasks were generated, or it would have had them
// exported. So among libomp's tasks they take exactly the place that they would have had.
void DependenceTable::export_to_host(intptr_t address, Entry& entry, bool writes,
                                     std::vector<Export>& exports) {
  if (!std::exchange(entry.writer_is_exported, true) && is_unfinished(entry.writer)) {
    exports.push_back({on(address, true), {entry.writer}});
  }
  if (!writes) {
    entry.host_may_read = true;
    return;
  }
  if (std::ranges::any_of(entry.readers, is_unfinished)) {
    exports.push_back({on(address, false), std::move(entry.readers)});
  }
  entry = {};
}

std::vector<DependenceTable::Export> DependenceTable::add_host_task(Dependences dependences) {
  std::vector<Export> exports;
  if (names_all_memory(dependences)) {
    export_to_host(kAllMemory, all_memory_, true, exports);
    for (auto& [address, entry] : entries_) {
      export_to_host(address, entry, true, exports);
    }
    entries_.clear();
    return exports;
  }
  for (const Dependence& dependence : dependences) {
    // An entry is needed only to keep something other than what an absent one would say.
    if (dependence.address != 0 &&
        (entries_.contains(dependence.address) || all_memory_.writer != nullptr)) {
      export_to_host(dependence.address, entry_of(dependence.address), writes(dependence), exports);
    }
  }
  return exports;
}

void DependenceTable::forget_finished() {
  if (entries_.size() > kMostIdleEntries) {
    entries_.clear();
    all_memory_ = {};
  }
}

}  // namespace gantry
