#include "device/openmp/task.h"

#include "device/libc/heap.h"

namespace gantry::device {

TaskHeader& header_of(Task* task) {
  return reinterpret_cast<TaskHeader*>(task)[-1];
}

Task* allocate_task(uint32_t flags, uint64_t bytes, uint16_t alignment) {
  static_assert(sizeof(TaskHeader) == kGranuleBytes);
  auto* start = static_cast<char*>(allocate_or_fail(bytes + alignment));
  uint16_t offset = alignment - (reinterpret_cast<uintptr_t>(start) & (alignment - 1));
  auto* task = reinterpret_cast<Task*>(start + offset);
  header_of(task) = {static_cast<uint32_t>(bytes), alignment, offset, static_cast<uint16_t>(flags)};
  return task;
}

void destroy_task(Task* task) {
  TaskHeader& header = header_of(task);
  if ((header.flags & TaskHeader::kHasDestructors) != 0) {
    task->destroy_privates(0, task);
  }
  release(reinterpret_cast<char*>(task) - header.offset, header.bytes + header.alignment);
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
