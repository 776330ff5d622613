// The omp_get_* and omp_set_* routines.
//
// Those whose answer depends on the enclosing region are always inlined. In a kernel, the link
// then knows the region.
#include "device/openmp/task_state.h"
#include "device/openmp/team.h"

namespace gantry::device {
namespace {

constexpr uint32_t kMonotonicModifier = uint32_t{1} << 31;

// The team of the caller's ancestor at `level`, with -1 in both fields if there is no such level.
GANTRY_INLINE inline Team team_at(int32_t level) {
  if (static_cast<uint32_t>(level) > nesting_level()) {
    return {UINT32_MAX, UINT32_MAX};
  }
  return level == 1 ? outermost_team() : Team{0, 1};
}

}  // namespace

extern "C" {

// ---- Threads ----

GANTRY_INLINE int32_t omp_get_thread_num() {
  return current_team().rank;
}

GANTRY_INLINE int32_t omp_get_num_threads() {
  return current_team().size;
}

GANTRY_INLINE int32_t omp_get_level() {
  return nesting_level();
}

GANTRY_INLINE int32_t omp_get_active_level() {
  return nesting_level() > 0 && outermost_team().size > 1 ? 1 : 0;
}

GANTRY_INLINE int32_t omp_in_parallel() {
  return omp_get_active_level();
}

GANTRY_INLINE int32_t omp_get_ancestor_thread_num(int32_t level) {
  return team_at(level).rank;
}

GANTRY_INLINE int32_t omp_get_team_size(int32_t level) {
  return team_at(level).size;
}

GANTRY_INLINE int32_t omp_get_thread_limit() {
  return thread_limit();
}

int32_t omp_get_num_procs() {
  return thread_count();
}

// ---- Controls ----

void omp_set_num_threads(int32_t threads) {
  own_task_state().controls.threads = max(threads, 1);
}

GANTRY_INLINE int32_t omp_get_max_threads() {
  uint32_t threads = current_controls().threads;
  return threads != 0 ? threads : thread_limit();
}

void omp_set_schedule(uint32_t kind, int32_t chunk) {
  auto schedule = static_cast<Schedule>(kind);
  if (schedule < Schedule::kStatic || schedule > Schedule::kAuto) {
    return;
  }
  Controls& controls = own_task_state().controls;
  controls.schedule = schedule;
  controls.monotonic = (kind & kMonotonicModifier) != 0;
  controls.chunk = max(chunk, schedule == Schedule::kStatic ? 0 : 1);
}

GANTRY_INLINE void omp_get_schedule(uint32_t* kind, int32_t* chunk) {
  Controls controls = current_controls();
  *kind = static_cast<uint32_t>(controls.schedule) | (controls.monotonic ? kMonotonicModifier : 0);
  *chunk = controls.chunk;
}

void omp_set_max_active_levels(int32_t levels) {
  if (levels >= 0) {
    own_task_state().controls.may_be_active = levels > 0;
  }
}

GANTRY_INLINE int32_t omp_get_max_active_levels() {
  return current_controls().may_be_active ? 1 : 0;
}

// ---- Tasks ----

GANTRY_INLINE int32_t omp_in_final() {
  const TaskState* state = existing_task_state();
  return state != nullptr && state->is_final ? 1 : 0;
}

GANTRY_INLINE int32_t omp_in_explicit_task() {
  const TaskState* state = existing_task_state();
  return state != nullptr && state->is_explicit ? 1 : 0;
}

// ---- Teams, devices and time ----

int32_t omp_get_team_num() {
  return block_in_grid();
}

int32_t omp_get_num_teams() {
  return grid_blocks();
}

int32_t omp_get_max_teams() {
  return __gantry_device_environment.max_teams;
}

int32_t omp_get_teams_thread_limit() {
  return thread_limit();
}

int32_t omp_get_device_num() {
  return __gantry_device_environment.device_number;
}

int32_t omp_get_default_device() {
  return __gantry_device_environment.device_number;
}

int32_t omp_get_num_devices() {
  return __gantry_device_environment.device_count;
}

int32_t omp_get_initial_device() {
  return __gantry_device_environment.device_count;
}

double omp_get_wtick() {
  return 1.0 / static_cast<double>(__gantry_device_environment.clock_hz);
}

double omp_get_wtime() {
  return static_cast<double>(clock_ticks()) * omp_get_wtick();
}

// ---- What a GPU gives no choice in ----

// clang-format off
int32_t omp_is_initial_device() { return 0; }
int32_t omp_get_supported_active_levels() { return 1; }
int32_t omp_get_dynamic() { return 0; }
int32_t omp_get_nested() { return 0; }
int32_t omp_get_cancellation() { return 0; }
int32_t omp_get_max_task_priority() { return 0; }
int32_t omp_get_proc_bind() { return 0; }
int32_t omp_get_num_places() { return 0; }
int32_t omp_get_place_num() { return -1; }
int32_t omp_get_place_num_procs(int32_t) { return 0; }
int32_t omp_get_partition_num_places() { return 0; }
void omp_get_place_proc_ids(int32_t, int32_t*) {}
void omp_get_partition_place_nums(int32_t*) {}
void omp_set_dynamic(int32_t) {}
void omp_set_nested(int32_t) {}
void omp_set_default_device(int32_t) {}
void omp_set_num_teams(int32_t) {}
void omp_set_teams_thread_limit(int32_t) {}
// clang-format on

}  // extern "C"
}  // namespace gantry::device
