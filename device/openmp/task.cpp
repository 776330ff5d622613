#include "device/openmp/task.h"

#include "device/libc/heap.h"

namespace gantry::device {

TaskHeader& header_of(Task* task) {
  return reinterpret_cast<TaskHeader*>(task)[-1];
}

Task* allocate_task(uint32_t flags, uint64_t bytes) {
  bytes += sizeof(TaskHeader);
  auto* header = static_cast<TaskHeader*>(allocate_or_fail(bytes));
  *header = {bytes, static_cast<uint16_t>(flags)};
  return reinterpret_cast<Task*>(header + 1);
}

void destroy_task(Task* task) {
  TaskHeader& header = header_of(task);
  if ((header.flags & TaskHeader::kHasDestructors) != 0) {
    task->destroy_privates(0, task);
  }
  release(&header, header.bytes);
}

[[gnu::noinline]] void begin_task(Task* task) {
  const TaskState* parent = existing_task_state();
  TaskState& state = push_task_state();
  state.is_explicit = true;
  state.is_final =
      (header_of(task).flags & TaskHeader::kFinal) != 0 || (parent != nullptr && parent->is_final);
  header_of(task).is_running = true;
}

[[gnu::noinline]] UnfinishedTask* end_task(Task* task) {
  while (header_of(task).has_more_parts) {
    header_of(task).has_more_parts = false;
    task->body(0, task);
  }
  UnfinishedTask* left = existing_task_state()->unfinished;
  pop_task_state();
  return left;
}

}  // namespace gantry::device
