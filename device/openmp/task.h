// An explicit task's record, and the running of its body. Only the thread that made it calls these.
#pragma once

#include "device/openmp/task_state.h"

namespace gantry::device {

struct Task;
using TaskFunction = int32_t (*)(int32_t thread, Task* task);

// How the compiler's record begins. The task's private variables follow.
struct Task {
  void* shared_variables;
  TaskFunction body;
  int32_t part;
  TaskFunction destroy_privates;
};

// Ours, just before the compiler's record.
struct alignas(kGranuleBytes) TaskHeader {
  static constexpr uint16_t kFinal = 0x2;
  static constexpr uint16_t kHasDestructors = 0x8;

  uint32_t bytes;      // of what follows
  uint16_t alignment;  // of what follows
  uint16_t offset;     // of what follows, in its allocation
  uint16_t flags;
  bool is_running;
  bool has_more_parts;
  uint32_t awaits_event;  // any thread may clear it
};

TaskHeader& header_of(Task* task);

Task* allocate_task(uint32_t flags, uint64_t bytes, uint16_t alignment);
void destroy_task(Task* task);

// These two enclose the first part of the body, and the second runs any that remain. It gives the
// descendants that the task leaves unfinished.
void begin_task(Task* task);
UnfinishedTask* end_task(Task* task);

}  // namespace gantry::device
