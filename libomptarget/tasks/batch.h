// Makes `taskwait`, `taskgroup` and barriers wait for our tasks, with one task of libomp's for all
// that a task generates in one taskgroup until something waits.
//
// That stand-in lies in libomp's queue until a thread comes to a scheduling point. The thread then
// helps our tasks along, and the stand-in ends with the last of them. So a chain of constructs
// costs libomp nothing for each link.
//
// Unless it says otherwise, all of it needs the graph's mutex.
#pragma once

#include <list>

#include "libomptarget/tasks/dependence_table.h"

namespace gantry {

// Our tasks among the children of one task of libomp's. It lasts while they have a batch.
struct Siblings {
  // Both are for the current task. The first gives null if it has none.
  static Siblings* find();
  static Siblings& find_or_add();
  // Whether any task has, or has had. These need no lock.
  static bool any_exist();
  static bool have_ever_existed();

  const void* parent;
  DependenceTable dependences;
  std::shared_ptr<Batch> current;             // null if the next task needs a new one
  std::list<std::shared_ptr<Batch>> batches;  // oldest first
  size_t unfinished = 0;
  // Some of them may be waiting for host tasks, so a thread that waits for them must run those.
  bool involve_host = false;
  // A host task on omp_all_memory is among them, and later stand-ins wait for it.
  bool have_host_barrier = false;
};

class Batch : public std::enable_shared_from_this<Batch> {
 public:
  // Puts the task in the siblings' current batch. It gives that batch if it is new, and then the
  // caller posts it.
  static std::shared_ptr<Batch> add(Task& task, Siblings& siblings);
  explicit Batch(Siblings& siblings) : siblings_(&siblings) {}

  // Without the mutex, on the parent's thread: gives libomp the stand-in.
  void post();
  void note_finished(ReadyTasks& ready);
  // It needs no lock.
  bool is_over() const { return unfinished_ == 0; }

  // These two take the mutex.
  void fulfil_at_end(void* event);
  // Runs the current task's stand-ins that have no more to wait for, in a team of one. They would
  // pile up where the only waits are for dependences.
  static void close_finished();

 private:
  class StandIn;

  // It takes the mutex.
  bool help_for_a_while();
  size_t change_unfinished(int change);
  void close(ReadyTasks& ready);

  Siblings* siblings_;  // null once it is closed
  std::list<std::shared_ptr<Batch>>::iterator place_;
  std::atomic<size_t> unfinished_ = 0;
  absl::InlinedVector<void*, 1> events_;
};

// While one lives, the thread is in libomp for some of its children only, so no stand-in may keep
// it.
class SelectiveWait {
 public:
  SelectiveWait();
  SelectiveWait(const SelectiveWait&) = delete;
  ~SelectiveWait();
};

// Waits for the tasks that the thread has generated outside parallel regions, as libomp would do
// too late when the thread or the process ends. It does not if a signal handler or a kernel is
// ending them. It needs no lock.
void finish_own_tasks();
// Whether any other thread has generated such tasks, and not ended. It needs no lock.
bool other_threads_have_tasks();

// For the child of a fork, in which libomp has forgotten the stand-ins too. It needs no lock.
void forget_parents_tasks();

}  // namespace gantry
