#include "device/task_state.h"

#include "device/heap.h"
#include "device/team.h"

namespace gantry::device {
namespace {

constexpr uint32_t kNoState = 0;

GANTRY_UNINITIALIZED GANTRY_PER_BLOCK bool block_has_task_states;
// Granule numbers plus one: pointers would take twice as much of a scarce memory.
GANTRY_UNINITIALIZED GANTRY_PER_BLOCK uint32_t top_task_states[kMaxBlockThreads];

TaskState* decode_state(uint32_t code) {
  return code == kNoState ? nullptr : static_cast<TaskState*>(granule_address(code - 1));
}

TaskState* top_state() {
  return block_has_task_states ? decode_state(top_task_states[thread_in_block()]) : nullptr;
}

}  // namespace

void reset_task_states() {
  block_has_task_states = false;
  top_task_states[thread_in_block()] = kNoState;
}

bool any_task_states() {
  return block_has_task_states;
}

GANTRY_INLINE const TaskState* inherited_task_state() {
  const TaskState* state = top_state();
  if (state == nullptr && block_has_task_states && is_generic()) {
    return decode_state(top_task_states[main_thread()]);
  }
  return state;
}

GANTRY_INLINE Controls current_controls() {
  const TaskState* state = inherited_task_state();
  return state != nullptr ? state->controls : Controls{};
}

GANTRY_INLINE TaskState* existing_task_state() {
  TaskState* state = top_state();
  return state != nullptr && state->level == nesting_level() ? state : nullptr;
}

GANTRY_INLINE TaskState& own_task_state() {
  TaskState* state = existing_task_state();
  return state != nullptr ? *state : push_task_state();
}

const TaskState* outer_task_state(const TaskState& state) {
  return decode_state(state.outer);
}

// Inlined, so that the optimiser can tell which kernels set the flag.
GANTRY_INLINE TaskState& push_task_state() {
  auto* state = static_cast<TaskState*>(allocate_or_fail(sizeof(TaskState)));
  *state = {.outer = top_task_states[thread_in_block()],
            .level = static_cast<uint16_t>(nesting_level())};
  if (const TaskState* outer = inherited_task_state()) {
    state->controls = outer->controls;
    state->hidden_from_optimizer = outer->hidden_from_optimizer;
  }
  block_has_task_states = true;
  top_task_states[thread_in_block()] = granule_number(state) + 1;
  return *state;
}

GANTRY_INLINE void pop_task_state() {
  TaskState* state = top_state();
  top_task_states[thread_in_block()] = state->outer;
  release(state, sizeof(TaskState));
}

GANTRY_INLINE void end_implicit_task(uint32_t level) {
  const TaskState* state = top_state();
  if (state != nullptr && state->level == level) {
    pop_task_state();
  }
}

}  // namespace gantry::device
