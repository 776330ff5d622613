// The flag is read and set inline, where the link can tell which kernels never set it.
#include "device/openmp/task_state.h"

#include "device/libc/heap.h"
#include "device/openmp/team.h"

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
  return decode_state(top_task_states[thread_number()]);
}

[[gnu::noinline]] const TaskState* find_inherited_state() {
  const TaskState* state = top_state();
  return state == nullptr && is_generic() ? decode_state(top_task_states[main_thread()]) : state;
}

[[gnu::noinline]] TaskState* find_own_state() {
  TaskState* state = top_state();
  return state != nullptr && state->level == nesting_level() ? state : nullptr;
}

[[gnu::noinline]] TaskState& find_or_push_state() {
  TaskState* state = find_own_state();
  return state != nullptr ? *state : push_task_state();
}

[[gnu::noinline]] void pop_own_state() {
  if (find_own_state() != nullptr) {
    pop_task_state();
  }
}

}  // namespace

GANTRY_INLINE void reset_task_states() {
  block_has_task_states = false;
  top_task_states[thread_number()] = kNoState;
}

GANTRY_INLINE void allow_task_states() {
  block_has_task_states = true;
}

GANTRY_INLINE bool any_task_states() {
  return block_has_task_states;
}

GANTRY_INLINE const TaskState* inherited_task_state() {
  return any_task_states() ? find_inherited_state() : nullptr;
}

GANTRY_INLINE Controls current_controls() {
  const TaskState* state = inherited_task_state();
  return state != nullptr ? state->controls : Controls{};
}

GANTRY_INLINE TaskState* existing_task_state() {
  return any_task_states() ? find_own_state() : nullptr;
}

GANTRY_INLINE TaskState& own_task_state() {
  allow_task_states();
  return find_or_push_state();
}

const TaskState* outer_task_state(const TaskState& state) {
  return decode_state(state.outer);
}

[[gnu::noinline]] TaskState& push_task_state() {
  auto* state = static_cast<TaskState*>(allocate_or_fail(sizeof(TaskState)));
  *state = {.outer = top_task_states[thread_number()],
            .level = static_cast<uint16_t>(nesting_level())};
  if (const TaskState* outer = find_inherited_state()) {
    state->controls = outer->controls;
  }
  top_task_states[thread_number()] = granule_number(state) + 1;
  return *state;
}

void pop_task_state() {
  TaskState* state = top_state();
  top_task_states[thread_number()] = state->outer;
  release(state, sizeof(TaskState));
}

GANTRY_INLINE void end_implicit_task() {
  if (any_task_states()) {
    pop_own_state();
  }
}

}  // namespace gantry::device
