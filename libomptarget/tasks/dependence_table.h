// The `depend` clauses of one task's children: which of our tasks last wrote or read each address,
// and whether the program's host tasks, which only libomp orders, may have done so since.
//
// Every kind of dependence but `in` counts as a write. The graph's mutex guards it.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "libomptarget/abi/records.h"
#include "libomptarget/tasks/task.h"

namespace gantry {

class DependenceTable {
 public:
  using Dependences = std::span<const abi::Dependence>;
  using DependenceList = absl::InlinedVector<abi::Dependence, 4>;

  // Unfinished tasks of ours that libomp must be told of, as one task with that dependence.
  struct Export {
    abi::Dependence dependence;
    std::vector<std::shared_ptr<Task>> tasks;
  };

  static bool names_all_memory(Dependences dependences);

  // Has a new task follow the earlier ones. It gives the dependences on which host tasks may be
  // ahead of it.
  DependenceList add(const std::shared_ptr<Task>& task, Dependences dependences);
  // libomp has found no host task ahead on those.
  void note_no_host_task(Dependences dependences);
  // For a wait, which nothing can follow.
  void add_waiter(Task& waiter, Dependences dependences) const;
  std::vector<Export> add_host_task(Dependences dependences);

  // All of the tasks have finished. It keeps a few addresses, which spares libomp a question each.
  void forget_finished();

 private:
  struct Entry {
    std::shared_ptr<Task> writer;
    std::vector<std::shared_ptr<Task>> readers;  // since the writer
    bool writer_is_exported = false;
    // Nothing is known of an address until libomp has been asked.
    bool host_may_write = true;
    bool host_may_read = true;
  };

  Entry& entry_of(intptr_t address);
  static void follow(Task& task, const Entry& entry, bool writes);
  static void add_reader(Entry& entry, const std::shared_ptr<Task>& task);
  static void export_to_host(intptr_t address, Entry& entry, bool writes,
                             std::vector<Export>& exports);

  std::unordered_map<intptr_t, Entry> entries_;
  Entry all_memory_;  // stands for every address that has no entry
};

}  // namespace gantry
